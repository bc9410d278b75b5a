import subprocess
import sys
import unittest


class CliTest(unittest.TestCase):
    def test_prints_the_most_frequent_words(self):
        printed = subprocess.check_output([sys.executable, "cli.py"], input="The owl and the Owl sleep.", text=True)
        self.assertEqual(printed, "2 owl\n1 sleep\n")
