"""Which sequences are alike, so that no fold tests a near-copy of what it learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist, cpdist
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dihydro.kernels import thread_count
from dihydro.sequences import Indices
from dihydro.training.comparing import (
    ROUNDING,
    Mask,
    allowed_edits,
    check_size,
    distinct,
    hashed_words,
    in_blocks,
    lengths_of,
)

IDENTITY = 0.8  # the strictest that the published methods use to remove redundancy
_WINDOW_WORDS = (12, 16)  # a shorter word is shared by chance, and a longer one adds no certainty
_MOLECULE_WORD = 64  # a tRNA within its precursor, or isoforms with an exon in common
_START = 64  # bases: RapidFuzz compares several sequences at once only up to this length


class Likeness(NamedTuple):
    """Sequences are alike at this normalised Levenshtein similarity, or if they share a word this long."""

    identity: float
    word: int

    @classmethod
    def of(cls, sequences: Sequence[str], windows: bool) -> "Likeness":
        """Give the default rule. Shifted windows differ by many edits, so a shared word finds those."""
        if not windows:
            return cls(IDENTITY, _MOLECULE_WORD)
        over_half = int(np.median(lengths_of(sequences))) // 2 + 1
        return cls(IDENTITY, int(np.clip(over_half, *_WINDOW_WORDS)))

    def __str__(self) -> str:
        return f"at least {self.identity:.0%} similar, or sharing {self.word} bases in a row"


class _Prepared(NamedTuple):
    """Sequences with their starts, which rule out most pairs far sooner than the whole would.

    Each edit costs the starts of two sequences at most one base of their longest common subsequence.
    """

    whole: NDArray[np.object_]
    starts: NDArray[np.object_]
    least_common: NDArray[np.int8]  # what a start shares with that of a like sequence that is no longer

    @classmethod
    def of(cls, sequences: Sequence[str], identity: float) -> "_Prepared":
        lengths = lengths_of(sequences)
        least = np.maximum(np.minimum(lengths, _START) - allowed_edits(lengths, identity), 0)
        starts = [sequence[:_START] for sequence in sequences]
        return cls(np.array(sequences, object), np.array(starts, object), least.astype(np.int8))

    def take(self, rows: Indices | slice) -> "_Prepared":
        return _Prepared(self.whole[rows], self.starts[rows], self.least_common[rows])


def families(sequences: Sequence[str], windows: bool = False, likeness: Likeness | None = None) -> Indices:
    """The family of each sequence, numbered by first appearance. Any chain of likeness joins a family."""
    likeness = likeness or Likeness.of(sequences, windows)
    check_size(sum(map(len, sequences)))
    unique, copy_of = distinct(sequences)
    words, owners = hashed_words(unique, likeness.word)
    order = np.argsort(words)
    shared = np.flatnonzero(np.diff(words[order]) == 0)
    labels = _join(np.arange(len(unique)), owners[order[shared]], owners[order[shared + 1]])
    prepared = _Prepared.of(unique, likeness.identity)
    for block in in_blocks(np.arange(len(unique))):
        start = block[0]
        apart = labels[block, None] != labels[start:]
        left, right = _alike(
            prepared.take(block), prepared.take(slice(start, None)), likeness.identity, apart
        )
        labels = _join(labels, left + start, right + start)
    return distinct(labels[copy_of].tolist())[1]


def resembling(queries: Sequence[str], references: Sequence[str], likeness: Likeness) -> Mask:
    """Which queries are like some reference, directly and not through a chain."""
    (queries, copy_of), (references, _) = distinct(queries), distinct(references)
    words, owners = hashed_words(queries, likeness.word)
    found = np.zeros(len(queries), np.bool_)
    found[owners[np.isin(words, hashed_words(references, likeness.word)[0])]] = True
    asked, known = (_Prepared.of(side, likeness.identity) for side in (queries, references))
    for block in in_blocks(np.flatnonzero(~found)):
        alike, _ = _alike(asked.take(block), known, likeness.identity)
        found[block[alike]] = True
    return found[copy_of]


def _alike(
    left: _Prepared, right: _Prepared, identity: float, wanted: Mask | bool = True
) -> tuple[Indices, Indices]:
    """The `wanted` pairs that reach `identity`, as indices into `left` and into `right`."""
    workers = thread_count(None)
    common = cdist(left.starts, right.starts, scorer=LCSseq.similarity, dtype=np.int8, workers=workers)
    possible = (common >= np.minimum.outer(left.least_common, right.least_common)) & wanted
    rows, columns = np.nonzero(possible)
    most = 1 - identity + ROUNDING
    distances = cpdist(
        left.whole[rows],
        right.whole[columns],
        scorer=Levenshtein.normalized_distance,
        score_cutoff=most,
        dtype=np.float64,
        workers=workers,
    )
    return rows[distances <= most], columns[distances <= most]


def _join(labels: Indices, left: Indices, right: Indices) -> Indices:
    """The labels after each item of `left` has joined its partner in `right`."""
    links = coo_array((np.ones(len(left), np.bool_), (labels[left], labels[right])), shape=(len(labels),) * 2)
    return connected_components(links, directed=False)[1][labels]
