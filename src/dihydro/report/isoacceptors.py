"""A few organisms side by side: isoacceptor by organism and position."""

from collections.abc import Sequence
from typing import NamedTuple

from dihydro.report.cells import KNOCKED_OUT, NO_URIDINE, UNSEEN, Cell, shade_class
from dihydro.report.gathered.tallies import Tallied, Tally
from dihydro.report.inputs import InputNames
from dihydro.report.organisms import set_sites
from dihydro.report.overview import isotype_order
from dihydro.report.searched import Facts
from dihydro.trna.sprinzl import D_POSITIONS

MAX_COMPARED = 4  # as many organisms as fit across a laptop's screen, or a printed page


class _Column(NamedTuple):
    """One organism's tRNAs of one lineage."""

    facts: Facts
    sites: dict[str, list[str]]  # by position
    tallies: dict[str, Tally]  # by isoacceptor


class Row(NamedTuple):
    isoacceptor: str
    cells: list[Cell]  # for each organism: how many molecules, and then each position
    differing: list[str]  # positions
    facts: list[Facts]  # for each organism that has it


class Comparison(NamedTuple):
    headings: list[Facts]
    rows: list[Row]

    @property
    def has_unseen(self) -> bool:
        return any(UNSEEN in row.cells for row in self.rows)


def compare(tallied: Sequence[Tallied], names: InputNames, without: Sequence[str]) -> list[Comparison]:
    """A table of each organism's largest set of tRNAs, and one for each further lineage that they share."""
    largest = [each for each in tallied if each.trnas is each.organism.sets[0]]
    if len(largest) > MAX_COMPARED:
        return []
    further = dict.fromkeys(other.lineage for each in largest for other in each.organism.sets[1:])
    tables = []
    for sets in [largest, *([each for each in tallied if each.trnas.lineage == name] for name in further)]:
        columns = [_column(each, names, without) for each in sets]
        isoacceptors = sorted({name for column in columns for name in column.tallies}, key=isotype_order)
        if len(columns) > 1 and isoacceptors:
            rows = [_row(name, columns) for name in isoacceptors]
            tables.append(Comparison([column.facts for column in columns], rows))
    return tables


def _column(tallied: Tallied, names: InputNames, without: Sequence[str]) -> _Column:
    organism, trnas, tallies = tallied
    return _Column(
        names.origin(organism.name, organism.input.source) | {"lineage": trnas.lineage},
        {label: [label, "D"] for label in D_POSITIONS} | set_sites(trnas, without),
        {f"{tally['isotype']}-{tally['anticodon']}": tally for tally in tallies if tally["isotype"]},
    )


def _row(isoacceptor: str, columns: Sequence[_Column]) -> Row:
    present = [column.tallies[isoacceptor] for column in columns if isoacceptor in column.tallies]
    differing = [label for label in D_POSITIONS if _differ(present, label)]
    cells, facts = [], []
    for column in columns:
        if (tally := column.tallies.get(isoacceptor)) is None:
            cells += [Cell("0", "count"), *(Cell("") for _ in D_POSITIONS)]
            continue
        at = {label: _cell(tally, label, "KO" in column.sites[label]) for label in D_POSITIONS}
        cells += [Cell(f"{tally['molecules']:,}", "count"), *at.values()]
        cell_facts = {
            "kinds": [isoacceptor, *["differ"] * bool(differing)],
            "isotype": tally["isotype"],
            "anticodon": tally["anticodon"],
            "sites": [column.sites[label] for label in at if tally[f"D{label}"] or at[label] == KNOCKED_OUT],
            "uncalled": " ".join(label for label in at if tally[f"U{label}"] > tally[f"D{label}"]),
        }
        facts.append(column.facts | cell_facts)
    return Row(isoacceptor, cells, differing, facts)


def _differ(tallies: Sequence[Tally], label: str) -> bool:
    """Whether most molecules have D there in some of the organisms, but not in all."""
    seen = [tally for tally in tallies if tally[f"seen{label}"]]
    return len({2 * tally[f"D{label}"] > tally[f"seen{label}"] for tally in seen}) > 1


def _cell(tally: Tally, label: str, knocked_out: bool) -> Cell:
    calls, uridines, molecules = (tally[f"{what}{label}"] for what in ("D", "U", "seen"))
    if not uridines:
        return NO_URIDINE if molecules else UNSEEN
    if not calls:
        return KNOCKED_OUT if knocked_out else Cell("U", shade_class(0))
    if calls == molecules:
        return Cell("D", f"{shade_class(1)} called")
    percent = min(max(round(100 * calls / molecules), 1), 99)  # never all or none, by rounding
    return Cell(f"{percent}%", shade_class(calls / molecules))
