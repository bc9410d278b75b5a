import sys

from ranking import top
from stop_words import without_stop_words
from words import words_in

for word, times in top(without_stop_words(words_in(sys.stdin.read())), 3):
    print(times, word)
