from collections import Counter


def count(words: list[str]) -> dict[str, int]:
    return dict(Counter(words))
