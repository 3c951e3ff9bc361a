"""What was read, and what about it the user should know."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dihydro.sequences import Batch, Indices, Input, N

MAX_IDS_COMPARED = 4_000_000  # 8 bytes each, so that memory stays flat on any number of reads


@dataclass
class ReadSummary:
    """Counts over all the inputs that were read with it. They are final once the last batch is out."""

    records: int = 0
    bases: int = 0
    empty_records: int = 0
    unknown_bases: int = 0
    inputs: list[Input] = field(default_factory=list)
    skipped: dict[Input, str] = field(default_factory=dict)  # the bad files among them, with the reasons
    remarks: list[str] = field(default_factory=list)
    _id_hashes: list[Indices] = field(default_factory=list, repr=False, compare=False)

    def add(self, batch: Batch) -> None:
        ids, bases = batch.new_ids, batch.bases[batch.core]
        if compared := ids[: max(MAX_IDS_COMPARED - self.records, 0)]:
            self._id_hashes.append(np.fromiter(map(hash, compared), np.int64, len(compared)))
        self.records += len(ids)
        self.bases += len(bases)
        self.empty_records += int(np.count_nonzero(np.diff(batch.offsets) == 0))
        self.unknown_bases += int(np.count_nonzero(bases == N))

    @property
    def repeated_ids(self) -> int:
        """How many records have the id of an earlier one."""
        hashes = np.concatenate([np.empty(0, np.int64), *self._id_hashes])
        hashes.sort()
        return int(np.count_nonzero(hashes[1:] == hashes[:-1]))

    def notes(self) -> list[str]:
        """A sentence for each oddity of the input, and none for a clean one."""
        return self._sentences(self.repeated_ids, self.unknown_bases)

    def warnings(self) -> list[str]:
        """The notes that a caller should act on. Genomes often have unknown bases, or each other's ids."""
        return self._sentences(self.repeated_ids if len(self.inputs) == 1 else 0, unknown_bases=0)

    def _sentences(self, repeated_ids: int, unknown_bases: int) -> list[str]:
        among = f" among the first {MAX_IDS_COMPARED:,} records" if self.records > MAX_IDS_COMPARED else ""
        counts = [
            (self.empty_records, "empty record", ""),
            (repeated_ids, "repeated id", f"{among}; each record was read on its own"),
            (unknown_bases, "unknown base", " (N or another ambiguity code)"),
        ]
        return [f"{counted(count, noun)}{more}." for count, noun, more in counts if count] + self.remarks


def counted(count: int, noun: str) -> str:
    """For example `1 record` or `1,200 records`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], most: int = 6) -> str:
    """For example `a, b and c`, or past `most` of them `a, b and 7 more`."""
    *others, last = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(others)} and {last}" if others else last
