"""Options that take several values after one flag, as in `--recipe trna irnad`."""

from collections.abc import Collection

LIST_FLAGS = ("--recipe", "--scores", "--also")


def spread(words: list[str], flags: Collection[str]) -> list[str]:
    """The command line with one of `flags` repeated before each of its values, as the parser needs."""
    spread_out: list[str] = []
    flag = None
    for index, word in enumerate(words):
        if word == "--":
            return spread_out + words[index:]
        if word.startswith("-") and word != "-":
            name = word.partition("=")[0]
            flag = name if name in flags else None
        elif flag and words[index - 1] != flag:
            spread_out.append(flag)
        spread_out.append(word)
    return spread_out
