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
# The standard genetic code, with codons in A, C, G, U order.
GENETIC_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"

# Bases of context on each side of a cut through a long record. It exceeds the widest window and the
# longest tRNA gene, so no result depends on where the cuts fall.
MARGIN = 4096
# A record up to this long, such as a plastid's genome, is never cut, and each part of one that is cut is
# longer. So the search treats a part as it would the whole record.
UNCUT_BASES = 250_000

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
    def start(self) -> int:
        """Its first base that lies in the record."""
        return max(self.exons[0][0], 0)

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


class Part(NamedTuple):
    """Where a batch lies in a record that is too long for one. Neighbouring parts overlap."""

    start: int  # how many bases of the record come before the batch's first
    last: bool


@dataclass(frozen=True)
class Batch:
    """Consecutive whole records, or one `part` of a long record.

    Record `i` is `bases[offsets[i]:offsets[i + 1]]`.
    """

    bases: Bases
    offsets: Indices
    ids: Sequence[str]
    # tRNA genes that the input itself annotates, by record index, in the whole record's coordinates.
    genes: Mapping[int, Sequence[Gene]] = field(default_factory=dict)
    # What the file says a record is, by record index: a value of the option `lineage`.
    lineages: Mapping[int, str] = field(default_factory=dict)
    # The name of the organism that a record is from, by record index, where the input gives one.
    organisms: Mapping[int, str] = field(default_factory=dict)
    # The inputs that the records come from, by the index of each one's first record here. There is a 0.
    inputs: Mapping[int, Input] = field(default_factory=lambda: {0: Input(0, None)})
    part: Part | None = None

    @classmethod
    def of(cls, sequences: Sequence[str], ids: Sequence[str] | None = None) -> "Batch":
        """A batch of sequences that are already clean."""
        offsets = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
        names = [str(i + 1) for i in range(len(sequences))] if ids is None else ids
        return cls(encode("".join(sequences)), offsets, names)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def start(self) -> int:
        """How many bases of the first record come before the buffer."""
        return self.part.start if self.part else 0

    @property
    def new_ids(self) -> Sequence[str]:
        """The ids of the records that begin in this batch."""
        return [] if self.start else self.ids

    @property
    def core(self) -> slice:
        """The buffer without its margins. Every base of the input is in the core of exactly one batch."""
        goes_on = self.part is not None and not self.part.last
        return slice(MARGIN if self.start else 0, len(self.bases) - MARGIN * goes_on)

    def sequence(self, record: int) -> str:
        return decode(self.bases[self.offsets[record] : self.offsets[record + 1]])

    def uridines(self) -> Indices:
        """Buffer indices of the uridines in the core."""
        return np.flatnonzero(self.bases[self.core] == U) + self.core.start

    def records_of(self, sites: Indices) -> Indices:
        """The record that holds each buffer index."""
        return np.searchsorted(self.offsets, sites, side="right") - 1

    def positions_of(self, sites: Indices, records: Indices) -> Indices:
        """1-based positions of buffer indices in their whole records."""
        return sites - self.offsets[records] + 1 + self.start
