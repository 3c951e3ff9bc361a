"""Each organism at a glance: its genes by isotype, and its sites by position and enzyme."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dihydro.prediction.organism import TrnaSet
from dihydro.report.gathered.tallies import Tallied
from dihydro.report.inputs import InputNames
from dihydro.report.organisms import set_sites
from dihydro.report.searched import Facts
from dihydro.trna.anticodons import AMINO_ACIDS

LEAST_MOLECULES = 10  # fewer are no set, and their cloverleaves say it all

# Every genome should have these, so a zero is worth showing.
_STANDARD = [name for name in AMINO_ACIDS if name not in ("Sec", "Sup")]


class Overview(NamedTuple):
    trnas: TrnaSet
    isotypes: dict[str, int]
    sites: list[list[str]]  # each position, with KO if it is knocked out, and its enzyme
    facts: Facts


def overviews(tallied: Sequence[Tallied], names: InputNames, without: Sequence[str]) -> list[Overview]:
    return [
        Overview(
            each.trnas,
            _isotypes(each),
            list(set_sites(each.trnas, without).values()),
            names.origin(each.organism.name, each.organism.input.source) | {"lineage": each.trnas.lineage},
        )
        for each in tallied
        if each.trnas.trnas >= LEAST_MOLECULES
    ]


def isotype_order(name: str) -> tuple[str, str]:
    """By amino acid, so that iMet and fMet follow Met. The unknown, n/a, come last."""
    return name.lstrip("if"), name


def _isotypes(tallied: Tallied) -> dict[str, int]:
    counts = Counter(dict.fromkeys(_STANDARD, 0))
    for tally in tallied.tallies:
        counts[tally["isotype"] or "n/a"] += tally["molecules"]
    return {name: counts[name] for name in sorted(counts, key=isotype_order)}
