"""Each input at a glance: its genes by isotype, and its sites by position and enzyme."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from dihydro.report.searched import enzymes_by_position
from dihydro.trna.anticodons import AMINO_ACIDS
from dihydro.trna.sprinzl import D_POSITIONS

LEAST_MOLECULES = 10  # fewer are no set, and their cloverleaves say it all
MAX_INPUTS = 100  # about 5 kB each

# Every genome should have these, so a zero is worth showing.
_STANDARD = [name for name in AMINO_ACIDS if name not in ("Sec", "Sup")]


class Position(NamedTuple):
    label: str
    enzyme: str | None
    knocked_out: bool
    molecules: int  # that reach it
    uridines: int
    calls: int


class TrnaSet(NamedTuple):
    """The molecules of one lineage in one input."""

    lineage: str
    trnas: int
    fragments: int
    pseudogenes: int
    isotypes: dict[str, int]
    positions: list[Position]
    elsewhere: int


def sets_by_input(tallies: pl.DataFrame, without: Iterable[str]) -> dict[int, list[TrnaSet]]:
    """For each input that has enough molecules, its sets from the largest down."""
    by_input = {}
    for (number,), of_input in tallies.drop_nulls("lineage").group_by("input", maintain_order=True):
        sets = [_set_of(str(lineage), rows, without) for (lineage,), rows in of_input.group_by("lineage")]
        sets.sort(key=lambda each: (-each.trnas - each.fragments, each.lineage))
        if large := [each for each in sets if each.trnas + each.fragments >= LEAST_MOLECULES]:
            by_input[number] = large
    return by_input


def isotype_order(name: str) -> tuple[str, str]:
    """By amino acid, so that iMet and fMet follow Met. The unknown, n/a, come last."""
    return name.lstrip("if"), name


def _set_of(lineage: str, rows: pl.DataFrame, without: Iterable[str]) -> TrnaSet:
    total = rows.select(pl.col(pl.Int64).sum()).row(0, named=True)
    by_isotype = rows.group_by(pl.col("isotype").fill_null("n/a")).agg(
        (pl.col("trnas") + pl.col("fragments")).sum()
    )
    counts = dict.fromkeys(_STANDARD, 0) | {name: count for name, count in by_isotype.rows() if count}
    enzymes = enzymes_by_position(lineage)
    return TrnaSet(
        lineage,
        total["trnas"],
        total["fragments"],
        total["pseudogenes"],
        {name: counts[name] for name in sorted(counts, key=isotype_order)},
        [
            Position(
                label,
                enzymes.get(label),
                enzymes.get(label) in tuple(without),
                total[f"seen{label}"],
                total[f"U{label}"],
                total[f"D{label}"],
            )
            for label in D_POSITIONS
        ],
        total["elsewhere"],
    )
