import unittest

from table import pad


class Padding(unittest.TestCase):
    def test_short_text_is_padded(self):
        self.assertEqual(pad("ab", 4), "ab  ")

    def test_long_text_is_kept(self):
        self.assertEqual(pad("abcde", 4), "abcde")
