"""Lay out the texts to be searched in one buffer, and find the places in them that are worth a closer look.

A text is one strand of a record, or of its seam: its end joined to its start, as in a circle.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel
from dihydro.sequences import UNCUT_BASES, Bases, Batch, Indices, N
from dihydro.trna.profile import BIT, Scores, Table

PADDING = 112  # unknown bases on each side of a text, so that a fit may overhang it by most of a tRNA

TEXT = np.dtype(
    [
        ("start", "i8"),  # in the buffer
        ("end", "i8"),
        ("record", "i8"),
        ("size", "i8"),  # of the record
        ("reverse", "?"),
        ("seam", "?"),
    ],
    align=True,
)
ANCHOR = np.dtype([("text", "i8"), ("at", "i8"), ("score", "i8")])

# Any record longer than an organelle's genome counts as this long, so it scores as each of its parts does.
_ENDLESS = 2**40

# Hardly any circle is small, and a read of two genes in tandem must not pass for one. So crossing the origin
# costs this, divided by the record's size: a bit in a mitochondrial genome, and 20 bits at 800 bases.
_SEAM_COST = 16_000 * BIT
_SMALLEST_CIRCLE = 250  # below this, no gene could pay
# A seam reaches a sixteenth of the way into the record: at least as far as a gene with a short intron does,
# and at most as far as one with a long intron.
_SEAM_SHARE, _SHORTEST_REACH, _LONGEST_REACH = 16, 160, 3200


class Strands(NamedTuple):
    """The buffer's second half is the reverse complement of its first, so index `i` faces index `-1 - i`."""

    bases: Bases
    texts: Table  # of TEXT, in the order of the buffer


def lay_out(batch: Batch, both_strands: bool, circular: bool) -> Strands:
    lengths = np.diff(batch.offsets)
    sizes = np.where(lengths > UNCUT_BASES, _ENDLESS, lengths)
    circles = np.flatnonzero((sizes >= _SMALLEST_CIRCLE) & circular)
    reaches = np.clip(sizes[circles] // _SEAM_SHARE, _SHORTEST_REACH, _LONGEST_REACH)
    lengths = np.append(lengths, 2 * reaches)

    forward = np.zeros(len(lengths), TEXT)
    forward["end"] = np.cumsum(lengths + PADDING)
    forward["start"] = forward["end"] - lengths
    forward["record"] = np.append(np.arange(len(batch)), circles)
    forward["size"] = sizes[forward["record"]]
    forward["seam"][len(batch) :] = True
    bases = np.full(2 * (int(lengths.sum()) + PADDING * (len(lengths) + 1)), N, np.uint8)
    _copy(batch.bases, batch.offsets, forward, bases)
    if not both_strands:
        return Strands(bases, forward)
    texts = np.tile(forward, 2)
    reverse = texts[: len(forward) - 1 : -1]
    reverse[:] = forward
    reverse["start"], reverse["end"] = len(bases) - forward["end"], len(bases) - forward["start"]
    reverse["reverse"] = True
    return Strands(bases, texts)


@kernel
def _copy(source: Bases, offsets: Indices, texts: Table, bases: Bases) -> None:
    for text in texts:
        record = source[offsets[text["record"]] : offsets[text["record"] + 1]]
        own = bases[text["start"] : text["end"]]
        from_end = len(own) // 2 if text["seam"] else 0
        for i in range(from_end):
            own[i] = record[len(record) - from_end + i]
        rest, facing = own[from_end:], bases[len(bases) - text["end"] : len(bases) - text["start"]]
        for i in range(len(rest)):
            rest[i] = record[i]
        for i in range(len(own)):
            base = own[np.uint64(len(own) - 1 - i)]
            facing[i] = 3 - base if base < N else N


def joined(tables: Sequence[Table]) -> Table:
    """Tables of one kind as one. Naming the kind spares NumPy a slow comparison of their fields."""
    return np.concatenate(tables, dtype=tables[0].dtype)


def seam_costs(texts: Table) -> Indices:
    return np.asarray(texts["seam"] * (_SEAM_COST // np.maximum(texts["size"], 1)))


def in_record(texts: Table, places: Indices) -> Indices:
    """Places in the buffer as 0-based ones on their records' plus strands.

    Those in a seam's first half come out negative, counted back from the record's end.
    """
    along = np.where(texts["reverse"], texts["end"] - 1 - places, places - texts["start"])
    return np.asarray(along - texts["seam"] * ((texts["end"] - texts["start"]) // 2))


class Words(NamedTuple):
    """The score of every word of some length, as a quick sign of an arm."""

    scores: Scores  # by the word's bases, two bits each. An unknown base is read as A
    length: int
    to_anchor: int  # from the word's last base to the place that a search starts from


def find_anchors(strands: Strands, words: Words, first: Indices, end: Indices, least: Indices) -> Table:
    """The anchors from `first` up to `end` whose words score at least `least`. Each of these is by text."""
    if not (first < end).any():
        return np.empty(0, ANCHOR)
    # A column of a table would make Numba compile the scan once more.
    first, end, least = (np.ascontiguousarray(by_text) for by_text in (first, end, least))
    room = len(strands.bases) // 16 + 1
    while True:
        anchors = np.empty(room, ANCHOR)
        found = _scan(strands.bases, words, first, end, least, anchors)
        if found <= room:
            return anchors[:found]
        room = found


@kernel
def _scan(bases: Bases, words: Words, first: Indices, end: Indices, least: Indices, anchors: Table) -> int:
    """Fill `anchors` as far as there is room, and count all."""
    scores, mask, found = words.scores, len(words.scores) - 1, 0
    for text in range(len(first)):
        start, bar, word = first[text], least[text], 0
        if start >= end[text]:
            continue
        for at in range(start - words.length + 1, end[text]):
            # Unsigned indices spare Numba's check for negative ones.
            word = (word << 2 | bases[np.uint64(at - words.to_anchor)] & 3) & mask
            score = scores[np.uint64(word)]
            if score >= bar and at >= start:
                if found < len(anchors):
                    anchor = anchors[found]
                    anchor["text"], anchor["at"], anchor["score"] = text, at, score
                found += 1
    return found


def within(strands: Strands, fits: Table, places: Indices) -> NDArray[np.bool_]:
    """Which places lie inside one of the fits, on either strand."""
    starts = np.concatenate([[0], fits["start"], len(strands.bases) - fits["end"]])
    ends = np.concatenate([[0], fits["end"], len(strands.bases) - fits["start"]])
    order = np.argsort(starts)
    reached = np.maximum.accumulate(ends[order])
    return np.asarray(places < reached[np.searchsorted(starts[order], places, side="right") - 1])
