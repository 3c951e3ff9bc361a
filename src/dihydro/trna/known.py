"""Fit and score sequences that are known to be tRNAs: annotated genes, and mutants."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Bases, Batch, Indices, N
from dihydro.trna.cloverleaves import Cloverleaves, cloverleaves_of
from dihydro.trna.profile import BIT, TABLE_INDEX, bundled_profile
from dihydro.trna.search import Scoring, best_fits, bundled_scoring
from dihydro.trna.search.strands import lay_out
from dihydro.trna.search.thresholds import known_thresholds
from dihydro.trna.shapes import REDUCED, terms_of
from dihydro.trna.sprinzl import COLUMN, GAP, LABELS

_PARTS = [("8", "27"), ("27", "44"), ("44", "49"), ("49", "66")]  # first label, and the first of the next


class Rescored(NamedTuple):
    bits: NDArray[np.float64]
    fits: NDArray[np.bool_]  # the cloverleaf would still pass the threshold of `fit_known`


def fit_known(batch: Batch, scoring: Scoring | None = None) -> Cloverleaves:
    """The best cloverleaf of each record, which is one spliced tRNA from 5′ to 3′. At most one row each."""
    strands = lay_out(batch, both_strands=False, circular=False)
    fits = best_fits(strands, scoring or bundled_scoring(), known_thresholds(), mitochondrial=True)
    return cloverleaves_of(batch, strands, fits[np.unique(fits["target"], return_index=True)[1]])


def rescore(found: Cloverleaves, aligned: Bases) -> Rescored:
    """The score of each cloverleaf if its bases were those of `aligned`, which has the same gaps."""
    before, after = (_scores(bases, found.schemes) for bases in (found.aligned, aligned))
    bits = found.scores + (after - before) / BIT
    # A weak mitochondrial gene, found under a lowered threshold, may be below this one before any change.
    return Rescored(bits, (bits > known_thresholds().whole[0] / BIT) | (after >= before))


def _scores(aligned: Bases, schemes: Indices) -> Indices:
    """Add up the scores of each aligned tRNA's base pairs and unpaired bases."""
    scores = np.zeros(len(aligned), np.int64)
    kinds = np.minimum(schemes, REDUCED)
    # Few of the tRNAs differ in kind or shape, so the terms are listed once for each that do.
    layouts = np.column_stack([kinds.astype(np.uint8), np.packbits(aligned != GAP, axis=1)])
    _, examples, layout_of = np.unique(
        layouts.view(f"V{layouts.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    for layout, example in enumerate(examples):
        rows = np.flatnonzero(layout_of == layout)[:, None]
        columns = np.flatnonzero(aligned[example] != GAP)
        first, second, tables = _terms(int(kinds[example]), tuple(columns.tolist()))
        codes = (N + 1) * aligned[rows, first] + aligned[rows, second]
        scores[rows[:, 0]] = bundled_profile().tables[schemes[rows], tables, codes].sum(axis=1)
    return scores


@cache
def _terms(kind: int, columns: tuple[int, ...]) -> Indices:
    """The two columns and the table of each term of a cloverleaf that has these columns."""
    acceptor = [c for c in columns if COLUMN["1"] <= c < COLUMN["8"] or COLUMN["66"] <= c <= COLUMN["73"]]
    parts = [acceptor] + [[c for c in columns if COLUMN[a] <= c < COLUMN[b]] for a, b in _PARTS]
    terms = [
        (part[term.first], part[term.second], TABLE_INDEX[term.name])
        for part in parts
        for term in terms_of(kind, tuple(LABELS[column] for column in part))
        if term.name in TABLE_INDEX  # a fragment's missing part has every column, and no such terms
    ]
    return np.array(terms, np.int64).T
