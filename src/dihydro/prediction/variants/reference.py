"""The reference's bases and names, kept so that any variant can be found in it and checked against it."""

import difflib
import re
import tempfile
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from dihydro.errors import InputError
from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.loci import Loci
from dihydro.sequences import COMPLEMENT, Bases, Batch, Indices
from dihydro.trna.sprinzl import INTRON

MITOCHONDRION = "m."  # the `chrom` of a change that names the mitochondrial genome only by this prefix
LONGEST_TRANSCRIPT = 200  # a record up to this long is taken for one tRNA, and not for a part of a genome

_IN_MEMORY = 32_000_000  # bases; a longer reference goes to a nameless temporary file
_READ_AT_ONCE = 1 << 22  # bases
_IDS_SHOWN = 3
_IDS_SUGGESTED_FROM = 1000  # comparing spellings is slow, and a reference may have millions of records
_MITOCHONDRIAL_GENES = 10  # so many mitochondrial tRNAs in one record make it a mitochondrial genome
_MITOCHONDRIAL_NAMES = ("m", "mt", "mito", "mtdna")  # UCSC's and Ensembl's
# The human reference sequence: its accessions, its names, and its number in PLINK.
_HUMAN_NAMES, _HUMAN_LENGTH = ("nc_012920", "j01415", "rcrs", "rsrs", "26"), 16_569
_GENE_LETTERS = {
    "Ala": "A", "Arg": "R", "Asn": "N", "Asp": "D", "Cys": "C", "Gln": "Q", "Glu": "E", "Gly": "G",
    "His": "H", "Ile": "I", "Lys": "K", "Met": "M", "Phe": "F", "Pro": "P", "Thr": "T", "Trp": "W",
    "Tyr": "Y", "Val": "V", "Leu-UAA": "L1", "Leu-UAG": "L2", "Ser-UGA": "S1", "Ser-GCU": "S2",
}  # fmt: skip


class Reference:
    """All records end to end in a file, so that a genome of any size takes no memory.

    A place is an index into that run of bases. A start or a stop counts from 0 within a record, and goes on
    past its length across the origin.
    """

    def __init__(self) -> None:
        self._file, self._lock = tempfile.SpooledTemporaryFile(_IN_MEMORY), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.ids: list[str] = []
        self._starts: list[int] = []
        self._size = 0
        self._mitochondrial_genes = Counter[int]()  # by record, for each that has a tRNA
        self._closed_by_gene: set[int] = set()  # records with a gene across the origin

    def keeping(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass the batches on, and keep their bases."""
        for batch in batches:
            self.ids += batch.new_ids
            self._starts += (batch.offsets[: len(batch.new_ids)] + self._size).tolist()
            self._size += self._file.write(batch.bases[batch.core].data)
            yield batch

    def add_genes(self, loci: Loci) -> None:
        for record, trna in zip(loci.records.tolist(), loci.trnas, strict=True):
            self._mitochondrial_genes[record] += trna.lineage == "mitochondrion"
            if trna.start > trna.end:
                self._closed_by_gene.add(record)

    @cached_property
    def offsets(self) -> Indices:
        """The place where each record starts, and last where they end."""
        return np.array([*self._starts, self._size], np.int64)

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    def bases_at(self, places: Indices) -> Bases:
        """The bases at any places. Those that lie in one block of the file share one read."""
        bases = np.empty(len(places), np.uint8)
        blocks = places // _READ_AT_ONCE
        order = np.argsort(blocks, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
            if len(rows):
                low, high = int(places[rows].min()), int(places[rows].max())
                bases[rows] = self._read(low, high - low + 1)[places[rows] - low]
        return bases

    def stretch(self, record: int, start: int, stop: int) -> Bases:
        """At most one turn of a record's bases, across its origin if need be."""
        offset, length = int(self.offsets[record]), int(self.lengths[record])
        start, size = start % max(length, 1), min(stop - start, length)
        to_end = self._read(offset + start, min(size, length - start))
        return to_end if len(to_end) == size else np.append(to_end, self._read(offset, size - len(to_end)))

    def before(self, record: int, start: int, count: int) -> Bases:
        """The bases before `start`: fewer than `count` where a linear record begins."""
        return self.stretch(record, start - (count if self.is_circular(record) else min(count, start)), start)

    def after(self, record: int, stop: int, count: int) -> Bases:
        """The bases from `stop` on: fewer than `count` where a linear record ends."""
        left = self.lengths[record] - stop  # below 0 after a range across the origin
        count = count if self.is_circular(record) else min(count, abs(left))
        return self.stretch(record, stop, stop + count)

    def _read(self, place: int, size: int) -> Bases:
        with self._lock:
            self._file.seek(place)
            return np.frombuffer(self._file.read(size), np.uint8)

    def is_circular(self, record: int) -> bool:
        return record in self._closed_by_gene or self._is_mitochondrial_genome(record)

    def may_wrap(self, record: int, length: int) -> bool:
        """Whether a range of this length may cross the origin. On most records a long one is a slip."""
        return self.is_circular(record) or self.lengths[record] > max(2 * length, LONGEST_TRANSCRIPT)

    def _is_mitochondrial_genome(self, record: int) -> bool:
        return self._mitochondrial_genes[record] >= _MITOCHONDRIAL_GENES

    def names_of(self, record: int) -> list[str]:
        """What a variant may call the record, as `_plain` spells it."""
        name = _plain(self.ids[record])
        names = [name, _unversioned(name)]
        is_named = names[1] in (*_MITOCHONDRIAL_NAMES, *_HUMAN_NAMES[:-1])
        if is_named or self._is_mitochondrial_genome(record):
            names += _MITOCHONDRIAL_NAMES
            # The length tells another animal's genome, or hg19's chrM. A part of a genome shows nothing.
            if self.lengths[record] == _HUMAN_LENGTH or not self._is_mitochondrial_genome(record):
                names += _HUMAN_NAMES
        return list(dict.fromkeys(names))

    def record_named(self, name: str | None) -> int | None:
        """The one record that a variant's chromosome can mean, or None if there is no such record."""
        if name is None or (name == MITOCHONDRION and self._may_be_mitochondrial()):
            records = list(range(len(self.ids)))
        else:
            plain = "m" if name == MITOCHONDRION else _plain(name)
            key = _unversioned(plain) if _unversioned(plain) in _HUMAN_NAMES else plain
            alike = self._by_name.get(key, [])
            records = (
                [record for record in alike if self.ids[record] == name]
                or [record for record in alike if _plain(self.ids[record]) == plain and name != MITOCHONDRION]
                or alike
            )
        if len(records) <= 1:
            return records[0] if records else None
        some = ", ".join(repr(self.ids[record]) for record in records[:_IDS_SHOWN])
        some += " and others" * (len(records) > _IDS_SHOWN)
        if name is None or name == MITOCHONDRION:
            remedy = "put the record's id before it, as in chr6:123A>G"
            raise InputError(f"a change could lie in {some}; {remedy}").mended_by("change")
        raise InputError(f"{name!r} could mean {some}; give each record an id of its own, and use that")

    def _may_be_mitochondrial(self) -> bool:
        """Whether the reference is one record, whose tRNAs do not show it to be another kind of DNA."""
        return len(self.ids) == 1 and (
            self._mitochondrial_genes.get(0) != 0 or self.lengths[0] <= LONGEST_TRANSCRIPT
        )

    def no_such_record(self, name: str) -> str:
        if name == MITOCHONDRION:
            return "no record of the reference is mitochondrial DNA"
        if _unversioned(_plain(name)) in _HUMAN_NAMES and (others := self._by_name.get("m")):
            other = f"{self.ids[others[0]]!r} is another, of {self.lengths[others[0]]:,}"
            return f"{name[:60]!r} is the human mitochondrial genome of {_HUMAN_LENGTH:,} bases, and {other}"
        nearest = difflib.get_close_matches(name, self.ids[:_IDS_SUGGESTED_FROM], n=1, cutoff=0)[0]
        return f"the reference has no record {name[:60]!r}; the nearest id is {nearest!r}"

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        records = defaultdict(list)
        for record in range(len(self.ids)):
            for name in self.names_of(record):
                records[name].append(record)
        return records


def other_strand(bases: Bases) -> Bases:
    return COMPLEMENT[bases[::-1]]


def gene_names(trna: Trna) -> list[str]:
    """The gene's name, and for a mitochondrial one its symbols as in humans: MT-TL1, MTTL1 and TRNL1."""
    by_anticodon = _GENE_LETTERS.get(f"{trna.amino_acid}-{trna.anticodon}")
    letter = _GENE_LETTERS.get(trna.amino_acid or "", by_anticodon)
    prefixes = ("MT-T", "MTT", "TRN") if letter and trna.lineage == "mitochondrion" else ()
    return [trna.gene or trna.id, *(f"{prefix}{letter}" for prefix in prefixes)]


def transcript_positions(trna: Trna, record_length: int) -> list[int]:
    """Where each base of the spliced tRNA lies in its record, from 5′ to 3′."""
    five_prime, direction = (trna.end, -1) if trna.strand == "-" else (trna.start, 1)
    steps = np.flatnonzero(np.array(trna.sprinzl) != INTRON)
    return list(map(int, (five_prime - 1 + direction * steps) % record_length + 1))


def _plain(name: str) -> str:
    """What the usual spellings of a chromosome share: chr6 is 6, and gi|1|ref|NC_012920.1| is nc_012920.1."""
    return re.sub(r"^chr(?:omosome_?)?|^gi\|\d+\|\w+\|([^|]+)\|$", r"\1", name.lower())


def _unversioned(name: str) -> str:
    return re.sub(r"(?<=\d{5})\.\d+$", "", name)
