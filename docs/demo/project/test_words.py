import unittest

from words import words_in


class WordsTest(unittest.TestCase):
    def test_drops_case_and_punctuation(self):
        self.assertEqual(words_in("Good night, Moon!"), ["good", "night", "moon"])
