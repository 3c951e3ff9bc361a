"""Several inputs side by side: organism by isoacceptor by position."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from dihydro.lineages import LINEAGES
from dihydro.report.cells import Cell, shade_class
from dihydro.report.inputs import InputNames
from dihydro.report.overview import LEAST_MOLECULES, isotype_order
from dihydro.report.searched import site_facts
from dihydro.trna.sprinzl import D_POSITIONS

MAX_ORGANISMS = 48  # about 6 kB each
_IN_A_TABLE = 4  # as many as fit across a laptop's screen, or a printed page
_ORGANELLES = ("mitochondrion", "plastid")
_UNSEEN = Cell("?")

Tally = Mapping[str, Any]  # a row of `Tallies.frame`


class Organism(NamedTuple):
    """A file's nuclear and mitochondrial tRNAs are two of these, since different enzymes act on them."""

    number: int  # of the input
    lineage: str


class Row(NamedTuple):
    isoacceptor: str
    cells: list[list[Cell]]  # for each organism: how many molecules, and then each position
    differing: list[str]  # positions
    facts: dict[str, Any]


class Comparison(NamedTuple):
    organisms: list[Organism]
    rows: list[Row]

    @property
    def has_unseen(self) -> bool:
        return any(_UNSEEN in cells for row in self.rows for cells in row.cells)


def compare(tallies: pl.DataFrame, names: InputNames) -> tuple[list[Comparison], int]:
    """The tables, none unless two inputs hold tRNAs, and how many organisms there was no room for."""
    known = tallies.drop_nulls(["lineage", "isotype", "anticodon"]).filter(
        pl.col("trnas") + pl.col("fragments") > 0
    )
    if known["input"].n_unique() < 2:
        return [], 0
    tallied: dict[Organism, dict[str, Tally]] = {}
    for tally in known.iter_rows(named=True):
        by_name = tallied.setdefault(Organism(tally["input"], tally["lineage"]), {})
        by_name[f"{tally['isotype']}-{tally['anticodon']}"] = tally
    # Whole sets come before stray tRNAs, and like stands beside like.
    organisms = sorted(
        tallied,
        key=lambda each: (len(tallied[each]) < LEAST_MOLECULES, LINEAGES.index(each.lineage), each.number),
    )[:MAX_ORGANISMS]
    tables = []
    for shown in _tables(organisms):
        isoacceptors = sorted({name for each in shown for name in tallied[each]}, key=isotype_order)
        rows = [_row(name, [tallied[each].get(name) for each in shown], names) for name in isoacceptors]
        tables.append(Comparison(shown, rows))
    return tables, len(tallied) - len(organisms)


def _tables(organisms: list[Organism]) -> Iterator[list[Organism]]:
    """Organelles that share a file with other tRNAs stand apart, or all would differ from their own cell."""
    in_file = Counter(each.number for each in organisms)
    apart = {each.lineage for each in organisms if each.lineage in _ORGANELLES and in_file[each.number] > 1}
    groups: dict[str, list[Organism]] = {}
    for each in organisms:
        groups.setdefault(each.lineage if each.lineage in apart else "", []).append(each)
    for group in sorted(groups.values(), key=lambda group: len(group) == 1):  # with none to compare, last
        # In even shares, so that a fifth organism does not stand alone.
        for tables_left in range(math.ceil(len(group) / _IN_A_TABLE), 0, -1):
            size = math.ceil(len(group) / tables_left)
            yield group[:size]
            group = group[size:]


def _row(isoacceptor: str, tallies: Sequence[Tally | None], names: InputNames) -> Row:
    present = [tally for tally in tallies if tally]
    sites = {
        tuple(site_facts(label, True, tally["lineage"]))
        for tally in present
        for label in D_POSITIONS
        if tally[f"D{label}"]
    }
    differing = [label for label in D_POSITIONS if _differ(present, label)]
    plain_name = f"{present[0]['amino_acid']}-{present[0]['anticodon']}"
    facts = {
        "kinds": [f"tRNA-{isoacceptor}", f"tRNA-{plain_name}", *["differ"] * bool(differing)],
        "lineages": [tally["lineage"] for tally in present],
        "files": [names.all[tally["input"]] for tally in present],
        "sites": sorted(sites),
        "uncalled": [at for at in D_POSITIONS if any(tally[f"U{at}"] > tally[f"D{at}"] for tally in present)],
    }
    return Row(isoacceptor, [_cells(tally) for tally in tallies], differing, facts)


def _differ(tallies: Sequence[Tally], label: str) -> bool:
    """Whether most molecules have D there in some of the organisms, but not in all."""
    seen = [tally for tally in tallies if tally[f"seen{label}"]]
    return len({2 * tally[f"D{label}"] > tally[f"seen{label}"] for tally in seen}) > 1


def _cells(tally: Tally | None) -> list[Cell]:
    if tally is None:
        return [Cell("0", "count"), *(Cell("") for _ in D_POSITIONS)]
    count = Cell(f"{tally['trnas'] + tally['fragments']:,}", "count")
    return [
        count,
        *(_cell(*(tally[f"{what}{label}"] for what in ("D", "U", "seen"))) for label in D_POSITIONS),
    ]


def _cell(calls: int, uridines: int, molecules: int) -> Cell:
    if not uridines:
        return Cell("·") if molecules else _UNSEEN
    if not calls:
        return Cell("U", shade_class(0))
    if calls == molecules:
        return Cell("D", f"{shade_class(1)} called")
    percent = min(max(round(100 * calls / molecules), 1), 99)  # never all or none, by rounding
    return Cell(f"{percent}%", shade_class(calls / molecules))
