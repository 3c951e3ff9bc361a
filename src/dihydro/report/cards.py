"""A cloverleaf for each distinct tRNA.

Cloverleaves of like shape have most of their SVG elements in common. So past the first few, a drawing is
kept as the numbers of its elements in one shared list, and the report's script joins them when it is shown.
"""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from dihydro.drawing.cloverleaf_svg import draw_cloverleaf
from dihydro.report.gathered.distinct import Copies
from dihydro.report.inputs import InputNames
from dihydro.report.searched import Facts, scored_facts

WRITTEN_OUT = 50  # these show without the script, at 7 kB each against 1 kB
BETWEEN_ELEMENTS = "><"


class Card(NamedTuple):
    id: str  # of its element
    copies: Copies
    drawing: Markup  # empty if it has `elements` instead
    elements: str
    facts: Facts


def draw_cards(
    groups: Iterable[Copies], names: InputNames, least_searched: float
) -> tuple[list[Card], list[str]]:
    """The cards, and the elements that they share."""
    cards, numbers = [], _Numbers()
    for number, copies in enumerate(groups, 1):
        trna, elements = copies.trna, ""
        drawing = draw_cloverleaf(trna, with_key=False)
        if number > WRITTEN_OUT:
            drawing, elements = "", " ".join(map(numbers.__getitem__, drawing.split(BETWEEN_ELEMENTS)))
        facts = scored_facts(trna, least_searched) | names.origin(trna.organism, trna.source)
        cards.append(Card(f"trna-{number}", copies, Markup(drawing), elements, facts))
    return cards, list(numbers)


class _Numbers(dict[str, str]):
    """Numbers its keys in the order in which they are first asked for."""

    def __missing__(self, key: str) -> str:
        return self.setdefault(key, str(len(self)))
