def stem(word: str) -> str:
    return word.removesuffix("s").removesuffix("ning")
