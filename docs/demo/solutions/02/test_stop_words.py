import unittest

from stop_words import without_stop_words


class StopWordsTest(unittest.TestCase):
    def test_keeps_order_and_repeats(self):
        self.assertEqual(without_stop_words(["the", "owl", "and", "owl", "bat"]), ["owl", "owl", "bat"])
