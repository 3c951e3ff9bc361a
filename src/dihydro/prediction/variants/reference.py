"""The reference's bases, kept so that any variant can be found in it and checked against it."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO

import numpy as np

from dihydro.errors import InputError
from dihydro.prediction.variants.changes import MITOCHONDRION
from dihydro.sequences import Bases, Batch, Indices

_READ_AT_ONCE = 1 << 22  # bases
_IDS_SHOWN = 3
_IDS_SUGGESTED_FROM = 1000  # comparing spellings is slow, and a reference may have millions of records
# UCSC's and Ensembl's names, and the accessions of the human reference sequence.
_MITOCHONDRIAL_NAMES = {"m", "mt", "mito", "mtdna", "nc_012920", "j01415", MITOCHONDRION}


class Reference:
    """All records end to end, in `file`, so that a genome of any size takes no memory.

    A place is an index into that run of bases.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.ids: list[str] = []
        self._starts: list[int] = []
        self._size = 0
        self.mitochondrial: set[int] = set()  # the records that their tRNAs show to be mitochondrial DNA

    def keeping(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass the batches on, and keep their bases."""
        for batch in batches:
            self.ids += batch.new_ids
            self._starts += (batch.offsets[: len(batch.new_ids)] + self._size).tolist()
            self._size += self._file.write(batch.bases[batch.core].data)
            yield batch

    @cached_property
    def offsets(self) -> Indices:
        """The place where each record starts, and last where they end."""
        return np.array([*self._starts, self._size], np.int64)

    def bases_at(self, places: Indices) -> Bases:
        """Places that lie in one block of the file share one read."""
        bases = np.empty(len(places), np.uint8)
        blocks = places // _READ_AT_ONCE
        order = np.argsort(blocks, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
            if len(rows):
                low, high = int(places[rows].min()), int(places[rows].max())
                self._file.seek(low)
                stretch = np.frombuffer(self._file.read(high - low + 1), np.uint8)
                bases[rows] = stretch[places[rows] - low]
        return bases

    def record_named(self, name: str | None) -> int | None:
        """The one record that a variant's chromosome can mean, or None if there is no such record."""
        if name is None or (name == MITOCHONDRION and len(self.ids) == 1):
            records = list(range(len(self.ids)))
        else:
            alike = self._by_plain_name.get(_plain(name), [])
            records = [record for record in alike if self.ids[record] == name] or alike
            if not records and _plain(name) == MITOCHONDRION:
                records = sorted(self.mitochondrial)
        if len(records) <= 1:
            return records[0] if records else None
        some = ", ".join(repr(self.ids[record]) for record in records[:_IDS_SHOWN])
        if len(records) > _IDS_SHOWN:
            some += " and others"
        if name is None or name == MITOCHONDRION:
            raise InputError(
                f"a change could lie in {some}; put the record's id before it, as in chr6:123A>G"
            ).mended_by("change")
        raise InputError(f"{name!r} could mean {some}; give each record an id of its own, and use that")

    def no_such_record(self, name: str) -> str:
        if name == MITOCHONDRION:
            return "no record of the reference is mitochondrial DNA"
        nearest = difflib.get_close_matches(name, self.ids[:_IDS_SUGGESTED_FROM], n=1, cutoff=0)[0]
        return f"the reference has no record {name[:60]!r}; the nearest id is {nearest!r}"

    @cached_property
    def _by_plain_name(self) -> dict[str, list[int]]:
        records = defaultdict(list)
        for record, name in enumerate(self.ids):
            records[_plain(name)].append(record)
        return records


def _plain(name: str) -> str:
    """What the usual spellings of a chromosome share: chr6 is 6, and chrM is MT."""
    name = re.sub("^chr(?:omosome_?)?", "", name.lower())
    return MITOCHONDRION if re.sub(r"\.\d+$", "", name) in _MITOCHONDRIAL_NAMES else name
