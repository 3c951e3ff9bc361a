"""tRNAs by the Sprinzl positions where D is made."""

from collections.abc import Sequence
from typing import NamedTuple

from dihydro.drawing import svg
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna
from dihydro.report.cards import Card
from dihydro.report.cells import KNOCKED_OUT, UNSEEN, Cell, shade_class
from dihydro.trna.sprinzl import COLUMN, D_POSITIONS


class Row(NamedTuple):
    card: Card
    cells: list[Cell]
    elsewhere: list[str]  # the calls that have no column


def heat_rows(cards: Sequence[Card]) -> list[Row]:
    """A pseudogene has no scores, and so no row."""
    return [_row(card, card.copies.trna) for card in cards if not card.copies.trna.pseudogene]


def _row(card: Card, trna: Trna) -> Row:
    elsewhere = dict.fromkeys(svg.call_name(label) for label in trna.calls if label not in D_POSITIONS)
    return Row(card, [_cell(trna, label) for label in D_POSITIONS], list(elsewhere))


def _cell(trna: Trna, label: str) -> Cell:
    """A uridine is a shaded box with its score. Anything else has no box."""
    if label not in trna.sprinzl:
        seen = COLUMN[trna.sprinzl[0]] < COLUMN[label] < COLUMN[trna.sprinzl[-1]]
        return Cell("–") if seen else UNSEEN
    at = trna.sprinzl.index(label)
    score = trna.scores[at]
    if score is None:
        return Cell(trna.sequence[at])
    if label in trna.knocked_out:
        return KNOCKED_OUT
    return Cell(svg.brief(score), shade_class(score) + " called" * (score >= CALL_THRESHOLD))
