def without_stop_words(words: list[str]) -> list[str]:
    return [word for word in words if word not in {"a", "and", "of", "the"}]
