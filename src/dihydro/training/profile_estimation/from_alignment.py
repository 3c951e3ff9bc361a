"""Estimate one scheme of scores by counting the bases and shapes of tRNAs that MODOMICS has aligned."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dihydro.training.profile_estimation.smoothing import scores_of, smoothed
from dihydro.training.profile_estimation.sources import ALIGNMENT_COLUMNS, AlignedTrna
from dihydro.trna.profile import BASE_TABLES, PAIR_TABLES, SHAPES, Parameters, Scores
from dihydro.trna.shapes import KINDS, Shape
from dihydro.trna.sprinzl import GAP

_INDEX = {label: i for i, label in enumerate(ALIGNMENT_COLUMNS) if label != "e"}
_PART_SPANS = (None, ("8", "26"), ("27", "43"), ("44", "48"), ("49", "65"))
_STEM_PAIRS = [(str(n), str(total - n)) for total, ns in [(73, range(2, 8)), (70, range(27, 30))] for n in ns]

# Pseudocounts, against about 250 distinct standard tRNAs.
_BASE_PSEUDOCOUNT = 3.0
_SHAPE_PSEUDOCOUNT = 0.15
_MUTATED = 0.02  # gene sets hold decayed copies, which sequenced molecules do not show
_ODD_PAIRS = 0.15  # the share of a pair's pseudocounts that goes to all sixteen alike
_NEAR_COPY = 8  # differences: about one base in ten
_FEW = 20  # tRNAs


class Group:
    """Aligned tRNAs, weighted so that a set of near-copies counts once."""

    def __init__(self, trnas: Sequence[AlignedTrna]) -> None:
        self.rows = np.array([trna.columns for trna in trnas]).reshape(-1, len(ALIGNMENT_COLUMNS))
        differences = (self.rows[:, None] != self.rows[None]).sum(axis=2)
        self.weights = 1 / (differences <= _NEAR_COPY).sum(axis=1)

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


def _base_scores(name: str, group: Group, standard: Group) -> Scores:
    labels = name.split(":")
    uniform = np.full(4 ** len(labels), 0.25 ** len(labels))
    expected = uniform
    if len(labels) == 2:
        any_stem = np.sum([standard.counts(*pair) for pair in _STEM_PAIRS], axis=0)
        expected = (1 - _ODD_PAIRS) * smoothed(any_stem, uniform, _BASE_PSEUDOCOUNT) + _ODD_PAIRS * uniform
    elif name not in _INDEX:
        return np.zeros(4, np.int16)  # a base that the alignment has no column for
    if len(group.rows) < _FEW and len(labels) == 1:  # too few to stand alone
        expected = (smoothed(standard.counts(name), uniform, _BASE_PSEUDOCOUNT) + uniform) / 2
    odds = (1 - _MUTATED) * smoothed(group.counts(*labels), expected, _BASE_PSEUDOCOUNT) / uniform + _MUTATED
    return scores_of(odds)


def _shape_priors(shapes: list[Shape], span: tuple[str, str] | None, group: Group) -> Scores:
    seen = group.shapes(*span) if span else Counter()
    if span == ("44", "48"):  # long arms are aligned too loosely to tell more than their length
        same_length = Counter(map(len, shapes))
        counts = [
            (sum(n for other, n in seen.items() if len(other) == len(shape)) + 1) / same_length[len(shape)]
            for shape in shapes
        ]
    else:
        counts = [seen[shape] + _SHAPE_PSEUDOCOUNT for shape in shapes]
    return scores_of(np.divide(counts, sum(counts)))


def estimate_scheme(kind: int, group: Group, standard: Group) -> Parameters:
    """The scores of one scheme, from `group`. Where that is small, `standard` is their prior."""
    bases = [_base_scores(name.split()[0], group, standard) for name in BASE_TABLES]
    pairs = [_base_scores(name, group, standard) for name in PAIR_TABLES]
    priors = np.zeros(len(SHAPES), np.int16)
    parts = zip(list(KINDS.values())[kind], _PART_SPANS, strict=True)
    priors[[shape_kind == kind for shape_kind, _ in SHAPES]] = np.concatenate(
        [_shape_priors(*part, group) for part in parts]
    )
    return Parameters(np.array(bases, np.int16), np.array(pairs, np.int16).reshape(-1, 4, 4), priors)
