import unittest

from ranking import top


class TopTest(unittest.TestCase):
    def test_breaks_ties_by_the_alphabet(self):
        self.assertEqual(top(["c", "b", "c", "a"], 2), [("c", 2), ("a", 1)])
