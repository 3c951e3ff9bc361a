"""A variant as the smallest replacement of bases, and the places where a repeat lets it be written."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dihydro.prediction.variants.reference import Reference, other_strand
from dihydro.sequences import MARGIN, Bases, encode


class Replacement(NamedTuple):
    """`start` to `stop`, of a record or of a gene's buffer, is replaced by `bases`."""

    start: int
    stop: int
    bases: Bases

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def is_indel(self) -> bool:
        """Whether it only inserts, or only deletes."""
        return bool(self.size) != bool(len(self.bases))

    def shifted(self, by: int) -> "Replacement":
        """The same indel, written further along its repeat."""
        return Replacement(self.start + by, self.stop + by, np.roll(self.bases, -by))

    def trimmed(self, old: Bases) -> "Replacement":
        """Without the bases at its ends that it leaves as they are, unless that is all of them."""
        before = _shared_start(old, self.bases)
        if before == len(old) == len(self.bases):
            return self
        after = _shared_start(old[before:][::-1], self.bases[before:][::-1])
        bases = self.bases[before : len(self.bases) - after]
        return Replacement(self.start + before, self.stop - after, bases)


def replacement_of(
    reference: Reference, record: int, start: int, length: int, inserted: str, kind: str | None
) -> Replacement:
    """The smallest form of a placed variant."""
    stop, bases = start + length, encode(inserted)
    if kind == "dup":  # a copy that is longer than any gene lies beside all of them, so its start will do
        return Replacement(start, start, reference.stretch(record, start, start + min(length, 2 * MARGIN)))
    if kind == "inv":
        bases = other_strand(reference.stretch(record, start, stop))
    whole = Replacement(start, stop, bases)
    if whole.is_indel or length == len(bases) == 1:
        return whole
    return whole.trimmed(reference.stretch(record, start, stop))


def equivalent_shifts(reference: Reference, record: int, change: Replacement) -> range:
    """How far an indel can move to the left and to the right and give the same sequence, up to `MARGIN`."""
    if not change.is_indel:
        return range(1)
    start, stop, bases = change
    before, after = (partial(side, record, count=MARGIN) for side in (reference.before, reference.after))
    right = _shared_start(after(start), np.append(bases, after(stop)))
    left = _shared_start(before(stop)[::-1], np.append(before(start), bases)[::-1])
    return range(-left, right + 1)


def _shared_start(one: Bases, other: Bases) -> int:
    size = min(len(one), len(other))
    return int(np.argmax(np.append(one[:size] != other[:size], True)))
