"""Refuse a name that is not among the choices, with a hint at what was meant."""

from collections.abc import Collection
from difflib import get_close_matches

from dihydro.errors import UsageError


def suggestion(word: str, choices: Collection[str]) -> str:
    """A hint at the choice that `word` may be a slip for, or nothing."""
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def check_choice(key: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        hint = suggestion(str(value), choices)
        raise UsageError(f"unknown {key} {value!r}{hint}; choose from {', '.join(choices)}")
