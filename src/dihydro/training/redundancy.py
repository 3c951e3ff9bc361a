"""Remove redundant sequences, as CD-HIT does, but missing no pair."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from dihydro.errors import LimitError, UsageError
from dihydro.kernels import kernel, thread_count
from dihydro.sequences import Bases, Batch, Indices
from dihydro.training.comparing import (
    Mask,
    allowed_edits,
    check_size,
    distinct,
    hashed_words,
    in_blocks,
    lengths_of,
)

USE_CD_HIT = "give fewer, or use cd-hit-est, which is made for large sets and for transcripts"

# A pair is slow to compare if its longer sequence is long, or so much the longer that it holds the other's
# bases in order by chance: little may then be ruled out.
_LONG = 200
_MUCH_LONGER = 1.5
_MAX_SLOW_CELLS = 5e11  # their lengths multiplied, and summed: a million bases of transcripts, or a minute

# Unrelated transcripts share few words of this length, and at this identity related ones keep a fifth.
_WORD, _WORDS_FROM_IDENTITY = 8, 0.9


def dedupe(sequences: Sequence[str], identity: float) -> Indices:
    """Ascending indices of the sequences that remain once redundant ones are removed."""
    return np.unique(representatives(sequences, identity))


def representatives(sequences: Sequence[str], identity: float) -> Indices:
    """For each sequence, the index of the one that is kept in its place, which may be itself.

    Sequences are taken longest first, and each is dropped if it reaches `identity` with one already kept.
    Identity is 1 - edits / length, for the shorter sequence at its best place in the longer.
    """
    if not 0.5 <= identity <= 1:
        raise UsageError(f"identity must be from 0.5 to 1, such as 0.9 for 90%, not {identity:g}")
    check_size(sum(map(len, sequences)), USE_CD_HIT)
    longest_first = np.argsort(-lengths_of(sequences), kind="stable")
    unique, copy_of = distinct([sequences[index] for index in longest_first])
    first_copy = longest_first[np.unique(copy_of, return_index=True)[1]]
    kept = np.empty(len(sequences), np.int64)
    kept[longest_first] = first_copy[_choose(unique, identity)[copy_of]]
    return kept


def _choose(sequences: Sequence[str], identity: float) -> Indices:
    """Choose the representatives of distinct sequences that come longest first."""
    batch, lengths = Batch.of(sequences), lengths_of(sequences)
    _check_work(lengths)
    allowed = allowed_edits(lengths, identity)
    chosen, kept = np.arange(len(sequences)), np.empty(0, np.int64)
    column = np.empty(lengths.max(initial=0) + 1, np.int64)
    for block in in_blocks(np.arange(len(sequences))):
        others = np.concatenate([kept, block])
        by_words = lengths[block[0]] > _LONG and identity >= _WORDS_FROM_IDENTITY
        candidates = _sharing_words if by_words else _sharing_subsequence
        close = candidates([sequences[i] for i in block], [sequences[i] for i in others], identity)
        _choose_in_block(batch.bases, batch.offsets, allowed, block, others, close, chosen, column)
        kept = others[chosen[others] == others]
    return chosen


def _sharing_subsequence(queries: Sequence[str], others: Sequence[str], identity: float) -> Mask:
    """Mark each query and other sequence whose longest common subsequence covers `identity` of the query.

    That rules out most pairs, in a fifth of the time of an edit distance.
    """
    lengths = lengths_of(queries)
    needed = (lengths - allowed_edits(lengths, identity)).astype(np.int32)
    common = cdist(queries, others, scorer=LCSseq.similarity, dtype=np.int32, workers=thread_count(None))
    return common >= needed[:, None]


def _sharing_words(queries: Sequence[str], others: Sequence[str], identity: float) -> Mask:
    """Mark each query and other sequence that share enough words to lie within the allowed edits."""
    words, owners = hashed_words([*queries, *others], _WORD)
    kinds, columns = np.unique(words, return_inverse=True)
    shape = len(queries) + len(others), len(kinds)
    counts = csr_array((np.ones(len(words), np.int32), (owners, columns)), shape)
    of_queries, present = counts[: len(queries)], counts[len(queries) :] > 0
    needed = of_queries.sum(axis=1) - _WORD * allowed_edits(lengths_of(queries), identity)
    return (of_queries @ present.T).toarray() >= needed[:, None]


def _check_work(descending: Indices) -> None:
    bases_before = np.concatenate([[0.0], np.cumsum(descending)])
    slow_partners = np.searchsorted(-descending, -np.minimum(_MUCH_LONGER * descending, _LONG))
    earlier = np.minimum(slow_partners, np.arange(len(descending)))
    if descending @ bases_before[earlier] > _MAX_SLOW_CELLS:
        raise LimitError(
            f"these {len(descending):,} sequences, of up to {descending[0]:,} bases, would take too long to "
            f"compare: for long or very uneven ones the limit is about a million bases in all; {USE_CD_HIT}"
        )


@kernel
def _choose_in_block(
    bases: Bases,
    offsets: Indices,
    allowed: Indices,
    block: Indices,
    others: Indices,
    close: Mask,
    chosen: Indices,
    column: Indices,
) -> None:
    """For each sequence of `block`, choose the first kept one before it in which it occurs."""
    for row, query in enumerate(block):
        short = bases[offsets[query] : offsets[query + 1]]
        for index, other in enumerate(others):
            if other == query:
                break
            if close[row, index] and chosen[other] == other:
                long = bases[offsets[other] : offsets[other + 1]]
                if _occurs(short, long, allowed[query], column):
                    chosen[query] = other
                    break


@kernel
def _occurs(short: Bases, long: Bases, allowed: int, column: Indices) -> bool:
    """Whether `short` occurs in `long` with so few edits (Sellers's algorithm, with Ukkonen's cut-off)."""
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
