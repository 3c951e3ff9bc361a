"""What `locate` gives to the later stages: genes, each with its own bases and its place in a whole record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dihydro.dus.evidence import Evidence
from dihydro.sequences import Batch, Indices, Input
from dihydro.trna.cloverleaves import Cloverleaves

_FEW_GENES = 200


@dataclass(frozen=True)
class Records:
    """Consecutive whole records, without their bases.

    A place is an index into the bases of all these records, laid end to end.
    """

    first_number: int  # in the run
    ids: Sequence[str]
    offsets: Indices  # the place where each starts, and last where they end
    inputs: Mapping[int, Input]  # by the index of each one's first record here
    lineages: Mapping[int, str]  # what the file says of a record
    organisms: Mapping[int, str]  # the name that it gives a record's organism
    uridines: int  # on the strand given
    batch_count: int  # how many batches they were read in

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    def holding(self, places: Indices) -> Indices:
        """The record that holds each place."""
        return np.searchsorted(self.offsets, places, side="right") - 1

    def positions_of(self, places: Indices, records: Indices) -> Indices:
        """Places as 1-based positions in their records."""
        return places - self.offsets[records] + 1

    def input_indices(self, records: Indices) -> Indices:
        """For each record, which of the values of `inputs` it is from."""
        return np.searchsorted(list(self.inputs), records, side="right") - 1

    def input_numbers(self, records: Indices) -> Indices:
        """For each record, the number of its input in the run."""
        return np.array([each.number for each in self.inputs.values()], np.int64)[self.input_indices(records)]

    def input_of(self, record: int) -> Input:
        return self.inputs[max(first for first in self.inputs if first <= record)]


@dataclass(frozen=True)
class Genes:
    """All the tRNAs, fragments and pseudogenes of some records, by record and then by start."""

    records: Records
    unfitted: list[str]  # annotated genes that hold no cloverleaf, as a note names them
    evidence: Evidence  # their Dus genes, and what shows whether a genome is complete
    # Each of the rest has an entry for each gene.
    sequences: Batch  # its bases from 5′ to 3′, with introns and whatever flanks were asked for
    cloverleaves: Cloverleaves  # as they lie in `sequences`
    record_of: Indices
    reverse: NDArray[np.bool_]  # whether it lies on the record's minus strand
    starts: Indices  # the 1-based position of its leftmost base
    annotated_names: list[str | None]

    def __len__(self) -> int:
        return len(self.record_of)

    @property
    def ends(self) -> Indices:
        """The position of each one's rightmost base. Across the origin of a circle it is below the start."""
        rightmost = np.where(self.reverse, self.cloverleaves.five_prime, self.cloverleaves.three_prime)
        return self.positions_of(rightmost, np.arange(len(self)))

    def positions_of(self, sites: Indices, genes: Indices) -> Indices:
        """Where these indices of `sequences`, in these genes, lie in their records, from 1."""
        five_prime, three_prime = self.cloverleaves.five_prime[genes], self.cloverleaves.three_prime[genes]
        from_left = np.where(self.reverse[genes], three_prime - sites, sites - five_prime)
        return (self.starts[genes] - 1 + from_left) % self.records.lengths[self.record_of][genes] + 1

    def places_of(self, sites: Indices, genes: Indices) -> Indices:
        """The same as places among `records`."""
        return self.records.offsets[self.record_of][genes] + self.positions_of(sites, genes) - 1


def are_few(genes: Genes) -> bool:
    """Whether the work on these genes is mostly Python's own steps, and so gains nothing from threads."""
    return len(genes) < _FEW_GENES
