"""The terms of a cloverleaf's score, worked out from its alignment."""

from functools import cache

import numpy as np

from dihydro.sequences import Bases, Indices, N
from dihydro.trna.profile import TABLE_INDEX, bundled_profile
from dihydro.trna.shapes import REDUCED, terms_of
from dihydro.trna.sprinzl import COLUMN, GAP, LABELS

_PARTS = [("8", "27"), ("27", "44"), ("44", "49"), ("49", "66")]  # first label, and the first of the next


def score_terms(aligned: Bases, schemes: Indices) -> Indices:
    """The score of each unpaired base, and of each pair at its 5′ base, by tRNA and column."""
    scores = np.zeros(aligned.shape, np.int64)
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
        scores[rows, first] = bundled_profile().tables[schemes[rows], tables, codes]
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
