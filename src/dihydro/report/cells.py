"""The shaded cells of the heat map and of the tables of organisms."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

_STEPS = 20  # the page's policy allows no style on an element, so each shade is a class in report.css


class Cell(NamedTuple):
    words: str
    classes: str = ""


KNOCKED_OUT, NO_URIDINE, UNSEEN = Cell("KO", "knocked"), Cell("·"), Cell("?")


def shade_class(share: float) -> str:
    return f"s{int(share * _STEPS)}"


def shaded(cells: Iterable[Cell]) -> Markup:
    return Markup("".join(map(_element, cells)))


@lru_cache(1024)
def _element(cell: Cell) -> Markup:
    return Markup('<td class="{1}">{0}' if cell.classes else "<td>{0}").format(*cell)
