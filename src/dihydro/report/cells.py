"""Shaded cells of the heat map and of the comparison of organisms."""

from typing import NamedTuple

_STEPS = 20  # the page's policy allows no style on an element, so each shade is a class in report.css


class Cell(NamedTuple):
    words: str
    classes: str = ""


def shade_class(share: float) -> str:
    return f"s{int(share * _STEPS)}"
