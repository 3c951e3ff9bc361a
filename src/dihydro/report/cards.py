"""A cloverleaf for each distinct tRNA."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from markupsafe import Markup

from dihydro.drawing.cloverleaf_svg import draw_cloverleaf
from dihydro.report.gathered.distinct import Copies
from dihydro.report.inputs import InputNames
from dihydro.report.searched import sites_of, trna_facts, uncalled_in


class Card(NamedTuple):
    id: str  # of its element
    copies: Copies
    drawing: Markup
    facts: dict[str, Any]


def cards_by_file(
    groups: Iterable[Copies], names: InputNames, least_searched: float
) -> dict[str, list[Card]]:
    cards: dict[str, list[Card]] = {}
    for number, copies in enumerate(groups, 1):
        trna, file = copies.trna, names.of(copies.trna.source)
        drawing = Markup(draw_cloverleaf(trna, with_key=False))
        facts = trna_facts(trna, sites_of(trna, least_searched))
        facts |= {"files": [file], "uncalled": uncalled_in(trna)}
        cards.setdefault(file, []).append(Card(f"trna-{number}", copies, drawing, facts))
    return cards
