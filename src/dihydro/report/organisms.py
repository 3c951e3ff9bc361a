"""The table of `dihydro organisms` as a picture: organisms by enzymes and positions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dihydro.drawing.svg import shorten
from dihydro.lineages import LINEAGES
from dihydro.prediction.enzymes import BACTERIAL_ENZYMES, enzymes_by_position, lost_positions
from dihydro.prediction.organism import Organism, TrnaSet
from dihydro.report.cells import KNOCKED_OUT, NO_URIDINE, Cell, shade_class
from dihydro.report.inputs import InputNames
from dihydro.report.searched import Facts

MAX_ORGANISMS = 2_000  # about 1 kB each, with its verdict in the summary
_LONGEST_REASON = 120  # the summary has the whole of it

# Each has a sign of its own, so that they differ in grey too. Rows are sorted in this order.
STATUSES = {
    "found": Cell("+", "found"),
    "damaged": Cell("×", "damaged"),
    "absent": Cell("−", "absent"),
    "unknown": Cell("?", "unknown"),
}
_BASES = {"stated": "enzymes stated", "incomplete": "incomplete genome", "trnas": "no Dus genes read"}


class Row(NamedTuple):
    lineage: str
    trnas: str
    statuses: Sequence[str]  # of each of BACTERIAL_ENZYMES, or none
    cells: list[Cell]  # for each position, or none
    remark: str
    facts: Facts


def organism_rows(organisms: Sequence[Organism], names: InputNames, without: Sequence[str]) -> list[Row]:
    """A row for each organism and lineage. Those with the same lineage and enzymes stand together."""
    rows = [row for organism in organisms[:MAX_ORGANISMS] for row in _rows(organism, names, without)]
    lineages, statuses = [*LINEAGES, ""], list(STATUSES)
    return sorted(rows, key=lambda row: (lineages.index(row.lineage), [*map(statuses.index, row.statuses)]))


def set_sites(trnas: TrnaSet, without: Sequence[str]) -> dict[str, list[str]]:
    """By position, the facts of a site there that is called or knocked out."""
    enzymes, lost = enzymes_by_position(trnas.makers), lost_positions(trnas.makers, without)
    return {label: [label, "KO" if label in lost else "D", enzymes.get(label, "")] for label in trnas.calls}


def _rows(organism: Organism, names: InputNames, without: Sequence[str]) -> Iterator[Row]:
    origin = names.origin(organism.name, organism.input.source)
    if organism.problem:
        remark = f"skipped: {shorten(organism.problem, _LONGEST_REASON)}"
        yield Row("", "", [], [], remark, origin | {"kinds": ["skipped"]})
    elif not organism.sets:
        yield Row("", "0", [], [], "no tRNA was found", origin)
    for each in organism.sets:
        statuses = [each.enzymes.statuses[name] for name in BACTERIAL_ENZYMES] if each.enzymes else []
        sites, remark = set_sites(each, without), ", ".join(_remarks(each))
        cells = [_cell(each, label, state) for label, state, _ in sites.values()]
        facts = origin | {
            "kinds": [remark],
            "lineage": each.lineage,
            "sites": [
                site
                for (label, site), cell in zip(sites.items(), cells, strict=True)
                if each.calls[label] or cell == KNOCKED_OUT
            ],
            "uncalled": " ".join(label for label in sites if each.uridines[label] > each.calls[label]),
        }
        yield Row(each.lineage or "", f"{each.trnas:,}", statuses, cells, remark, facts)


def _remarks(trnas: TrnaSet) -> Iterator[str]:
    """The gist of its note."""
    enzymes = trnas.enzymes
    if trnas.mixed or (enzymes and enzymes.basis == "mixture"):
        yield "mixture"
    elif enzymes and enzymes.basis == "trnas" and not enzymes.archaeal:
        yield "enzymes guessed"
    elif enzymes and enzymes.basis in _BASES:
        yield _BASES[enzymes.basis]
    if enzymes and enzymes.archaeal and enzymes.genes:
        yield "has a Dus: D likely, positions unknown"
    elif enzymes and any(gene.subfamily is None for gene in enzymes.genes):
        yield "a Dus of no clear subfamily"


def _cell(trnas: TrnaSet, label: str, state: str) -> Cell:
    calls, uridines = trnas.calls[label], trnas.uridines[label]
    if not uridines:
        return NO_URIDINE
    if state == "KO" and not calls:
        return KNOCKED_OUT
    return Cell(f"{calls:,}/{uridines:,}", shade_class(calls / uridines))
