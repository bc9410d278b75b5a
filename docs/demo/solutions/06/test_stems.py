import unittest

from stems import stem


class StemTest(unittest.TestCase):
    def test_finds_stems(self):
        self.assertEqual([stem(word) for word in ("nights", "running", "slept")], ["night", "run", "sleep"])
