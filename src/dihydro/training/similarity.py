"""Which sequences are alike: families for honest folds, and redundancy removal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dihydro.errors import LimitError, UsageError
from dihydro.kernels import kernel, thread_count
from dihydro.sequences import Bases, Batch, Indices, N

Mask = NDArray[np.bool_]

IDENTITY = 0.8
MAX_BASES = 10_000_000  # at worst every pair is compared, so time grows with the square of this
_WINDOW_WORDS = (12, 16)  # a shorter word is shared by chance, and a longer one adds no certainty
_MOLECULE_WORD = 64  # a tRNA within its precursor, or isoforms with an exon in common
_BLOCK = 256  # sequences compared with all others at once
_SEED_WORDS = (6, 10)  # a shorter seed is found everywhere, and a longer one needs too large a table
_RARE = 0.05  # seed matches per sequence, above which comparing all pairs is quicker


class Likeness(NamedTuple):
    """Sequences are alike at this normalised Levenshtein similarity, or if they share a word this long."""

    identity: float
    word: int

    @classmethod
    def of(cls, sequences: Sequence[str], windows: bool) -> "Likeness":
        """The standard rule. A shift costs two edits a base, so it is the word that finds shifted windows."""
        if not windows:
            return cls(IDENTITY, _MOLECULE_WORD)
        over_half = int(np.median([len(sequence) for sequence in sequences])) // 2 + 1
        return cls(IDENTITY, int(np.clip(over_half, *_WINDOW_WORDS)))

    def __str__(self) -> str:
        return f"at least {self.identity:.0%} similar, or sharing {self.word} bases in a row"


def families(sequences: Sequence[str], windows: bool = False, likeness: Likeness | None = None) -> Indices:
    """The family of each sequence, numbered by first appearance. Any chain of likeness joins a family."""
    likeness = likeness or Likeness.of(sequences, windows)
    check_size(sum(map(len, sequences)))
    distinct, copies = _distinct(sequences)
    words, owners = _words(distinct, likeness.word)
    order = np.argsort(words)
    shared = np.flatnonzero(np.diff(words[order]) == 0)
    labels = _join(np.arange(len(distinct)), owners[order[shared]], owners[order[shared + 1]])
    for start in range(0, len(distinct), _BLOCK):
        apart = labels[start : start + _BLOCK, None] != labels[start:]
        left, right = _alike(distinct[start : start + _BLOCK], distinct[start:], likeness.identity, apart)
        labels = _join(labels, left + start, right + start)
    return _distinct(labels[copies].tolist())[1]


def resembling(queries: Sequence[str], references: Sequence[str], likeness: Likeness) -> Mask:
    """Which queries are like some reference, directly and not through a chain."""
    (queries, copies), (references, _) = _distinct(queries), _distinct(references)
    words, owners = _words(queries, likeness.word)
    found = np.zeros(len(queries), np.bool_)
    found[owners[np.isin(words, _words(references, likeness.word)[0])]] = True
    for block in _blocks(np.flatnonzero(~found)):
        found[block[_alike([queries[i] for i in block], references, likeness.identity)[0]]] = True
    return found[copies]


def dedupe(sequences: Sequence[str], identity: float) -> Indices:
    """Ascending indices of the sequences that remain once redundant ones are removed."""
    return np.unique(representatives(sequences, identity))


def representatives(sequences: Sequence[str], identity: float) -> Indices:
    """For each sequence, the index of the one that is kept in its place, which may be itself.

    As in CD-HIT, sequences are taken longest first, and each is dropped if it reaches `identity` with one
    already kept. Identity is 1 - edits / length, for the shorter sequence at its best place in the longer.
    """
    if not 0.5 <= identity <= 1:
        raise UsageError(f"identity must be from 0.5 to 1, such as 0.9 for 90%, not {identity:g}")
    check_size(sum(map(len, sequences)))
    distinct, copies = _distinct(sequences)
    order = np.argsort([-len(sequence) for sequence in distinct], kind="stable")
    distinct = [distinct[i] for i in order.tolist()]
    batch = Batch.of(distinct)
    lengths = np.diff(batch.offsets)
    allowed = _edits(lengths, identity)
    seeds, share = _index(batch, allowed)
    chosen, kept = np.arange(len(distinct)), np.empty(0, np.int64)
    column, tried = np.empty(lengths.max(initial=N) + 1, np.int64), np.full(len(distinct), -1)
    for block in _blocks(np.arange(len(distinct))):
        others = np.concatenate([kept, block])
        if share[block].mean() < _RARE:
            _choose_by_seeds(batch.bases, batch.offsets, allowed, block, seeds, tried, chosen, column)
        else:
            common = _common([distinct[i] for i in block], [distinct[i] for i in others])
            close = common >= (lengths - allowed).astype(common.dtype)[block, None]
            _choose(batch.bases, batch.offsets, allowed, block, others, close, chosen, column)
        kept = others[chosen[others] == others]
    return np.unique(copies, return_index=True)[1][order[chosen[np.argsort(order)[copies]]]]


def check_size(bases: int) -> None:
    if bases > MAX_BASES:
        raise LimitError(
            f"comparing sequences is limited to {MAX_BASES:,} bases in all; give fewer or shorter ones"
        )


class _Seeds(NamedTuple):
    """The word at each base. Word w has the `places` from starts[w] to starts[w + 1]."""

    words: NDArray[np.int32]
    starts: Indices
    places: NDArray[np.int32]  # rows of sequence, bases before the word, bases from it on


def _index(batch: Batch, allowed: Indices) -> tuple[_Seeds, NDArray[np.float64]]:
    """The index, and each sequence's seed matches per sequence: infinite if its pieces are too short.

    Of e + 1 pieces, e edits leave one unchanged. A seed is the first word of a piece. Words that hold an
    unknown base or run past a sequence's end only add candidates, which are all verified.
    """
    pieces = np.diff(batch.offsets) // (allowed + 1)
    length = int(np.clip(np.quantile(pieces, 0.1) if len(pieces) else 0, *_SEED_WORDS))
    usable = pieces >= length
    words = np.zeros(len(batch.bases) if usable.any() else 0, np.int32)
    for shift in range(length if usable.any() else 0):
        words <<= 2
        words[: len(words) - shift] |= batch.bases[shift:] & 3
    counts = np.bincount(words, minlength=4**length)
    starts, places = np.concatenate([[0], np.cumsum(counts)]), np.empty((len(words), 3), np.int32)
    _sort_places(words, batch.offsets, starts.copy(), places)
    seeded = np.repeat(np.arange(len(pieces)), (allowed + 1) * usable)
    number = np.arange(len(seeded)) - np.searchsorted(seeded, seeded)
    matches = counts[words[batch.offsets[seeded] + number * pieces[seeded]]] - 1
    share = np.bincount(seeded, matches, len(pieces)) / len(pieces)
    return _Seeds(words, starts, places), np.where(usable, share, np.inf)


def _distinct(items: Sequence) -> tuple[list, Indices]:
    """The distinct items in order of appearance, and which of them each item is."""
    numbers: dict[object, int] = {}
    copies = np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int64)
    return list(numbers), copies


def _blocks(indices: Indices) -> Iterator[Indices]:
    return (indices[start:end] for start, end in pairwise(range(0, len(indices) + _BLOCK, _BLOCK)))


def _edits(lengths: Indices, identity: float) -> Indices:
    """The most edits that leave sequences of these lengths at `identity`."""
    return (lengths * (1 - identity) + 1e-9).astype(np.int64)


def _common(left: Sequence[str], right: Sequence[str]) -> NDArray[np.int32]:
    """Longest common subsequences. They rule out most pairs, in a fifth of the time of an edit distance."""
    return cdist(left, right, scorer=LCSseq.similarity, dtype=np.int32, workers=thread_count(None))


def _alike(
    left: Sequence[str], right: Sequence[str], identity: float, wanted: Mask | bool = True
) -> tuple[Indices, Indices]:
    """The `wanted` pairs that reach `identity`, as indices into `left` and into `right`."""
    lengths = np.array([len(sequence) for sequence in left])
    close = _common(left, right) >= (lengths - _edits(lengths, identity)).astype(np.int32)[:, None]
    close &= wanted
    rows, columns = np.flatnonzero(close.any(axis=1)), np.flatnonzero(close.any(axis=0))
    left, right = [left[i] for i in rows.tolist()], [right[i] for i in columns.tolist()]
    distances = cdist(left, right, scorer=Levenshtein.distance, dtype=np.int32, workers=thread_count(None))
    allowed = (_edits(np.array([len(each) for each in side]), identity) for side in (left, right))
    pairs = np.nonzero((distances <= np.maximum.outer(*allowed)) & close[rows][:, columns])
    return rows[pairs[0]], columns[pairs[1]]


def _words(sequences: Sequence[str], length: int) -> tuple[NDArray[np.uint64], Indices]:
    """A 64-bit hash of every word of known bases, and the sequence that holds it."""
    batch = Batch.of([sequence + "N" for sequence in sequences])
    count = max(len(batch.bases) - length + 1, 0)
    hashes, unknown = np.zeros(count, np.uint64), np.zeros(count, np.bool_)
    for shift in range(length):
        bases = batch.bases[shift : shift + count]
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += bases
        unknown |= bases == N
    starts = np.flatnonzero(~unknown)
    return hashes[starts], batch.records_of(starts)


def _join(labels: Indices, left: Indices, right: Indices) -> Indices:
    """The labels after each item of `left` has joined its partner in `right`."""
    links = coo_array((np.ones(len(left), np.bool_), (labels[left], labels[right])), shape=(len(labels),) * 2)
    return connected_components(links, directed=False)[1][labels]


@kernel
def _choose(
    bases: Bases,
    offsets: Indices,
    allowed: Indices,
    block: Indices,
    others: Indices,
    close: Mask,
    chosen: Indices,
    column: Indices,
) -> None:
    """Point each sequence of `block`, which ends `others`, at the first kept one before it that holds it."""
    for row, query in enumerate(block):
        short = bases[offsets[query] : offsets[query + 1]]
        for index in range(len(others) - len(block) + row):
            if not close[row, index]:
                continue
            other = others[index]
            long = bases[offsets[other] : offsets[other + 1]]
            if chosen[other] == other and _fits(short, long, allowed[query], column):
                chosen[query] = other
                break


@kernel
def _sort_places(
    words: NDArray[np.int32], offsets: Indices, free: Indices, places: NDArray[np.int32]
) -> None:
    """A counting sort, several times quicker than a stable argsort."""
    owner = 0
    for place, word in enumerate(words):
        while place >= offsets[owner + 1]:
            owner += 1
        row = free[word]
        places[row, 0] = owner
        places[row, 1], places[row, 2] = place - offsets[owner], offsets[owner + 1] - place
        free[word] += 1


@kernel
def _choose_by_seeds(
    bases: Bases,
    offsets: Indices,
    allowed: Indices,
    block: Indices,
    seeds: _Seeds,
    tried: Indices,
    chosen: Indices,
    column: Indices,
) -> None:
    """As `_choose`, trying only the sequences that hold a seed with enough room on both sides of it."""
    words, starts, places = seeds
    for query in block:
        short, edits = bases[offsets[query] : offsets[query + 1]], allowed[query]
        for piece in range(edits + 1):
            at = piece * (len(short) // (edits + 1))
            word = words[offsets[query] + at]
            for entry in range(starts[word], starts[word + 1]):
                other, before, after = places[entry, 0], places[entry, 1], places[entry, 2]
                if other >= chosen[query]:
                    break
                # Some unchanged piece has at most `piece` edits before it and `edits - piece` after it.
                if before < at - piece or after < len(short) - at - (edits - piece):
                    continue
                if chosen[other] == other and tried[other] != query:
                    tried[other] = query
                    if _fits(short, bases[offsets[other] : offsets[other + 1]], edits, column):
                        chosen[query] = other


@kernel
def _fits(short: Bases, long: Bases, allowed: int, column: Indices) -> bool:
    """Whether `short` occurs in `long` with so few edits (Sellers's algorithm, with Ukkonen's cut-off)."""
    if 0 < len(short) <= 62:  # so that no sum overflows
        return _fits_in_bits(short, long, allowed, column)
    for i in range(len(short) + 1):
        column[i] = i
    reach = allowed  # the longest prefix of `short` that still fits
    for base in long:
        if reach >= len(short):
            break
        diagonal = 0
        reach += 1
        for i in range(1, reach + 1):
            cost = min(diagonal + (short[i - 1] != base), column[i] + 1, column[i - 1] + 1)
            diagonal, column[i] = column[i], cost
        while column[reach] > allowed:
            reach -= 1
    return reach >= len(short)


@kernel
def _fits_in_bits(short: Bases, long: Bases, allowed: int, masks: Indices) -> bool:
    """As `_fits`, with a column's rises and falls held as bits (Myers's algorithm)."""
    for base in range(N + 1):
        masks[base] = 0
    for i in range(len(short)):
        masks[short[i]] |= 1 << i
    ones = (1 << len(short)) - 1
    rises, falls, edits, last = ones, 0, len(short), len(short) - 1
    for base in long:
        same = masks[base] | falls
        same |= ((same & rises) + rises) ^ rises
        more, fewer = falls | ~(same | rises), rises & same
        edits += (more >> last & 1) - (fewer >> last & 1)
        if edits <= allowed:
            return True
        rises, falls = (fewer << 1 | ~(same | more << 1)) & ones, more << 1 & same
    return False
