"""A model's metadata as lines for people, whatever the model's kind."""

from collections.abc import Iterator
from typing import Any

_ITEMS_SHOWN = 12
_MAX_INDENT = 8


def describe(metadata: dict[str, Any], indent: int = 0) -> Iterator[str]:
    """One line for each entry, nested entries indented. Long lists and tables are cut short, and say so."""
    margin = "  " * min(indent, _MAX_INDENT)
    for key, value in metadata.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            if len(value) > _ITEMS_SHOWN:
                value = f"{len(value):,} entries"
            else:
                value = value[0] if len(value) == 1 else {str(n): item for n, item in enumerate(value, 1)}
        if isinstance(value, dict) and any(isinstance(item, dict | list | str) for item in value.values()):
            yield f"{margin}{printable(key)}:"
            yield from describe(value, indent + 1)
        elif value not in (None, "", [], {}):
            yield f"{margin}{printable(key)}: {printable(_inline(value))}"


def printable(text: object) -> str:
    """Text from a file, with the characters that would steer a terminal written as escapes."""
    return "".join(symbol if symbol.isprintable() else ascii(symbol)[1:-1] for symbol in str(text))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key} {_inline(item)}" for key, item in value.items()]
    if isinstance(value, list):
        more = [f"... ({len(value):,} in all)"] if len(value) > _ITEMS_SHOWN else []
        return ", ".join([*map(_inline, value[:_ITEMS_SHOWN]), *more])
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
