import unittest

from matcher import matches


class Matching(unittest.TestCase):
    def test_wildcards(self):
        self.assertTrue(matches("a*.p?", "abc.py"))
        self.assertFalse(matches("a?", "a"))

    def test_sets(self):
        self.assertTrue(matches("[abc]", "b"))
        self.assertTrue(matches("[abc]", "[abc]", literal_brackets=True))
