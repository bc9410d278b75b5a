import unittest

from counting import count


class CountTest(unittest.TestCase):
    def test_counts_repeats(self):
        self.assertEqual(count(["a", "b", "a"]), {"a": 2, "b": 1})
