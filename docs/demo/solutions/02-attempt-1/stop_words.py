def without_stop_words(words: list[str]) -> list[str]:
    return sorted(set(words) - {"a", "and", "of", "the"})
