from counting import count


def top(words: list[str], n: int) -> list[tuple[str, int]]:
    return sorted(count(words).items(), key=lambda pair: (-pair[1], pair[0]))[:n]
