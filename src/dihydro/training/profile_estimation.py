"""Estimate the cloverleaf's scores from the parent bases of MODOMICS's aligned tRNAs."""

import csv
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import LETTERS, N
from dihydro.training.datasets.downloads import fetch
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.profile import BIT, PARAMETERS_FILE, KindParameters, Parameters, terms_of
from dihydro.trna.shapes import KINDS, Shape
from dihydro.trna.sprinzl import run

_ARM = ("e",) * 19
ALIGNMENT_COLUMNS = ("-1", *run(1, 17), "17a", *run(18, 20), "20a", "20b", *run(21, 45), *_ARM, *run(46, 76))
_INDEX = {label: i for i, label in enumerate(ALIGNMENT_COLUMNS) if label != "e"}
_PART_SPANS = (None, ("8", "26"), ("27", "43"), ("44", "48"), ("49", "65"))
_STEM_PAIRS = [(str(n), str(total - n)) for total, ns in [(73, range(2, 8)), (70, range(27, 30))] for n in ns]
# The animals whose mitochondrial tRNAs the alignment holds.
_ANIMALS = (
    "Aedes", "Ascaris", "Asterias", "Bos", "Didelphis", "Gallus", "Halocynthia", "Homo", "Loligo",
    "Mesocricetus", "Rattus",
)  # fmt: skip

# Pseudocounts, against about 250 distinct standard tRNAs and 60 from animal mitochondria.
_BASE_PSEUDOCOUNT = 3.0
_SHAPE_PSEUDOCOUNT = 0.15
_MUTATED = 0.02  # gene sets hold decayed copies, which sequenced molecules do not show


class AlignedTrna(NamedTuple):
    group: str  # "standard", "selenocysteine" or "reduced"
    columns: NDArray[np.uint8]

    @property
    def sequence(self) -> str:
        return "".join(LETTERS[code] for code in self.columns if code != GAP)


def read_alignment() -> list[AlignedTrna]:
    """The aligned tRNAs with each modification symbol replaced by its parent base."""
    with fetch("modomics-aligned/modifications").open(encoding="utf-8") as rows:
        parents = {
            row[3]: row[2].replace("preQ0base", "G")
            for row in csv.reader(rows, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    codes = {symbol: LETTERS.index(parent) for symbol, parent in parents.items() if parent in tuple("ACGU")}
    codes["-"] = GAP
    lines = fetch("modomics-aligned/modomics").read_text(encoding="utf-8").split("\n")
    lines = [line for line in lines if line]
    trnas = []
    for header, symbols in zip(lines[::2], lines[1::2], strict=True):
        _, amino_acid, *_, species, compartment = (field.strip() for field in header.split("|"))
        reduced = compartment == "mitochondrial" and species.split()[0] in _ANIMALS
        group = "selenocysteine" if amino_acid == "Sec" else "reduced" if reduced else "standard"
        trnas.append(AlignedTrna(group, np.array([codes.get(symbol, N) for symbol in symbols], np.uint8)))
    return trnas


class _Group:
    """Aligned tRNAs, weighted so that a set of near-copies counts once."""

    def __init__(self, trnas: Sequence[AlignedTrna], name: str) -> None:
        self.rows = np.array([trna.columns for trna in trnas if trna.group == name]).reshape(
            -1, len(ALIGNMENT_COLUMNS)
        )
        differences = (self.rows[:, None] != self.rows[None]).sum(axis=2)
        self.weights = 1 / (differences <= 8).sum(axis=1)

    def counts(self, *labels: str) -> NDArray[np.float64]:
        """Weighted counts of the bases at one label, or of the pairs at two."""
        counts = np.zeros((GAP + 1,) * len(labels))
        if all(label in _INDEX for label in labels):
            np.add.at(counts, tuple(self.rows[:, _INDEX[label]] for label in labels), self.weights)
        return counts[(slice(4),) * len(labels)].ravel()

    def shapes(self, first: str, last: str) -> Counter[Shape]:
        span = range(_INDEX[first], _INDEX[last] + 1)
        seen: Counter[Shape] = Counter()
        for row, weight in zip(self.rows, self.weights, strict=True):
            seen[tuple(ALIGNMENT_COLUMNS[i] for i in span if row[i] != GAP)] += weight
        return seen


def _frequencies(counts: NDArray[np.float64], expected: NDArray[np.float64]) -> NDArray[np.float64]:
    return (counts + _BASE_PSEUDOCOUNT * expected) / (counts.sum() + _BASE_PSEUDOCOUNT)


def _base_scores(name: str, group: _Group, standard: _Group) -> list[int] | None:
    labels = name.split(":")
    uniform = np.full(4 ** len(labels), 0.25 ** len(labels))
    expected = uniform
    if len(labels) == 2:
        any_stem = np.sum([standard.counts(*pair) for pair in _STEM_PAIRS], axis=0)
        expected = 0.85 * _frequencies(any_stem, uniform) + 0.15 * uniform
    elif name not in _INDEX:
        return None
    if len(group.rows) < 20 and len(labels) == 1:  # too few to stand alone
        expected = (_frequencies(standard.counts(name), uniform) + uniform) / 2
    odds = (1 - _MUTATED) * _frequencies(group.counts(*labels), expected) / uniform + _MUTATED
    return np.rint(BIT * np.log2(odds)).astype(int).tolist()


def _shape_priors(shapes: list[Shape], span: tuple[str, str] | None, group: _Group) -> list[int]:
    seen = group.shapes(*span) if span else Counter()
    if span == ("44", "48"):  # long arms are aligned too loosely to tell more than their length
        rivals = Counter(map(len, shapes))
        counts = [
            (sum(n for other, n in seen.items() if len(other) == len(shape)) + 1) / rivals[len(shape)]
            for shape in shapes
        ]
    else:
        counts = [seen[shape] + _SHAPE_PSEUDOCOUNT for shape in shapes]
    return np.rint(BIT * np.log2(np.divide(counts, sum(counts)))).astype(int).tolist()


def estimate_parameters(trnas: Sequence[AlignedTrna]) -> Parameters:
    standard = _Group(trnas, "standard")
    parameters = {}
    for kind, parts in KINDS.items():
        group = standard if kind in ("standard", "irregular") else _Group(trnas, kind.split("-")[0])
        names = dict.fromkeys(name for part in parts for shape in part for *_, name in terms_of(kind, shape))
        parameters[kind] = KindParameters(
            bases={name: scores for name in names if (scores := _base_scores(name, group, standard))},
            shapes=[_shape_priors(part, span, group) for part, span in zip(parts, _PART_SPANS, strict=True)],
        )
    return parameters


def parameters_as_json(parameters: Parameters) -> str:
    """One line for each table, so that a change shows in a diff."""
    return json.dumps(parameters).replace('], "', '],\n"') + "\n"


def rebuild_parameters() -> Path:
    """Estimate the parameters that the package ships, and write them in their place."""
    PARAMETERS_FILE.write_text(parameters_as_json(estimate_parameters(read_alignment())))
    return PARAMETERS_FILE
