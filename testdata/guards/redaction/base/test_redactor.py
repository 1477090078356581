import unittest

from redactor import redact


class Masking(unittest.TestCase):
    def test_every_occurrence_is_masked(self):
        self.assertEqual(redact("a hunter2 b hunter2", "hunter2"), "a *** b ***")

    def test_an_empty_secret_masks_nothing(self):
        self.assertEqual(redact("a", ""), "a")
