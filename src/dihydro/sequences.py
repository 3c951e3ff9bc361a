"""Sequences as they travel through dihydro: many records in one buffer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bases = NDArray[np.uint8]
Indices = NDArray[np.int64]

LETTERS = "ACGUN"
A, C, G, U, N = range(5)

# Bases of context on each side of a cut through a long record. It exceeds the widest window and the
# longest tRNA gene, so no result depends on where the cuts fall.
MARGIN = 4096
UNCUT_BASES = 250_000  # a record no longer than this, such as a plastid's genome, always lies in one batch

_CODES = np.full(256, N, np.uint8)
_CODES[list(b"ACGUTacgut")] = (A, C, G, U, U) * 2
_LETTERS = np.frombuffer(LETTERS.encode(), np.uint8)
COMPLEMENT = np.array([U, G, C, A, N], np.uint8)


def encode(text: str) -> Bases:
    """Codes of a sequence that is already clean. Users' text goes through `dihydro.formats` instead."""
    return _CODES[np.frombuffer(text.encode("ascii"), np.uint8)]


def decode(bases: Bases) -> str:
    """RNA letters of base codes."""
    return _LETTERS[bases].tobytes().decode("ascii")


def spans(starts: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Every index of some runs of indices, with the run that each belongs to: (runs, indices)."""
    runs = np.repeat(np.arange(len(starts)), sizes)
    return runs, np.arange(len(runs)) + (starts - np.cumsum(sizes) + sizes)[runs]


class Gene(NamedTuple):
    """An annotated tRNA gene. Exons are 0-based, half-open and in the record's order on either strand.

    They are as annotated, so they may overhang the record. Where a bound is less than the one before it,
    the gene runs across the origin of a circular record: ((770, 46),) or ((770, 800), (0, 46)).
    """

    strand: str  # +, - or . where the annotation gives none
    exons: tuple[tuple[int, int], ...]
    name: str | None = None
    pseudogene: bool = False

    @property
    def crosses_origin(self) -> bool:
        bounds = [bound for exon in self.exons for bound in exon]
        return bounds != sorted(bounds)


class Input(NamedTuple):
    """One file, text or collection of records. Its tRNAs inform each other, and no other input's."""

    number: int  # from 0, in the order of the run
    source: str | None  # a file as the user named it; None for text and objects

    @property
    def name(self) -> str:
        """What a message calls it."""
        return {None: "The input", "-": "Standard input"}.get(self.source) or str(self.source)


@dataclass(frozen=True)
class Batch:
    """Consecutive records: record `i` is `bases[offsets[i]:offsets[i + 1]]`.

    A long record spans several batches, which overlap. The first `head` and the last `tail` bases of the
    buffer are then context only, and a neighbouring batch reports on them. Each is 0 or `MARGIN`.
    """

    bases: Bases
    offsets: Indices
    ids: Sequence[str]
    origin: int = 0  # how many bases of the first record come before the buffer
    head: int = 0
    tail: int = 0
    # tRNA genes that the input itself annotates, by record index, in the whole record's coordinates.
    genes: Mapping[int, Sequence[Gene]] = field(default_factory=dict)
    # What the file says a record is, by record index: a value of the option `lineage`.
    lineages: Mapping[int, str] = field(default_factory=dict)
    # The inputs that the records come from, by the index of each one's first record here. There is a 0.
    inputs: Mapping[int, Input] = field(default_factory=lambda: {0: Input(0, None)})
    records_before: int = 0  # in the whole run, so that the parts of a long record know each other
    # Where a long record ends, so many of its first bases may be put before all else, as part of `head`.
    # A gene across the origin of a circle then lies whole in the buffer.
    opening: int = 0

    @classmethod
    def of(cls, sequences: Sequence[str], ids: Sequence[str] | None = None) -> "Batch":
        """A batch of sequences that are already clean."""
        offsets = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
        names = [str(i + 1) for i in range(len(sequences))] if ids is None else ids
        return cls(encode("".join(sequences)), offsets, names)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def cut_records(self) -> list[int]:
        """The records of which the batch holds only a part."""
        return [record for record, cut in [(0, self.head), (len(self) - 1, self.tail)] if cut]

    @property
    def begins_long_record(self) -> bool:
        """Whether the last record starts here and goes on in the next batch."""
        return bool(self.tail) and not (self.head and len(self) == 1)

    @property
    def own(self) -> slice:
        """The part of the buffer that this batch reports on."""
        return slice(self.head, len(self.bases) - self.tail)

    def sequence(self, record: int) -> str:
        return decode(self.bases[self.offsets[record] : self.offsets[record + 1]])

    def other_strand(self) -> "Batch":
        """The reverse complement of the whole buffer, so the records come in reverse order too."""
        return Batch(COMPLEMENT.take(self.bases[::-1]), len(self.bases) - self.offsets[::-1], self.ids[::-1])

    def owns(self, sites: Indices) -> NDArray[np.bool_]:
        """Which buffer indices this batch reports on."""
        return (sites >= self.head) & (sites < len(self.bases) - self.tail)

    def uridines(self) -> Indices:
        """Buffer indices of the uridines that this batch reports on."""
        return np.flatnonzero(self.bases[self.own] == U) + self.head

    def records_of(self, sites: Indices) -> Indices:
        """The record that holds each buffer index."""
        return np.searchsorted(self.offsets, sites, side="right") - 1

    def inputs_of(self, records: Indices) -> Indices:
        """For each record, the place of its input among the values of `inputs`."""
        return np.searchsorted(list(self.inputs), records, side="right") - 1

    def input_numbers(self, records: Indices) -> Indices:
        """For each record, the number of its input in the run."""
        return np.array([each.number for each in self.inputs.values()], np.int64)[self.inputs_of(records)]

    def input_of(self, record: int) -> Input:
        return self.inputs[max(first for first in self.inputs if first <= record)]

    def positions_of(self, sites: Indices, records: Indices) -> Indices:
        """1-based positions of buffer indices in their whole records."""
        continued = (records == 0) & (sites >= self.opening)
        return sites - self.offsets[records] + 1 + np.where(continued, self.origin, 0)

    def ends(self, record: int) -> bool:
        """Whether the record's last base is in this batch."""
        return not (self.tail and record == len(self) - 1)

    def length(self, record: int) -> int:
        """The record's length, as far as it has been read."""
        return int(self.offsets[record + 1] - self.offsets[record]) + (self.origin if record == 0 else 0)
