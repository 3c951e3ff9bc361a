"""What the records of a batch show of a genome: its Dus genes, and what tells whether it is all there."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.dus.genes import DusGene, genes_at
from dihydro.dus.profiles import MARKERS, SUBFAMILIES, Profiles, bundled_profiles
from dihydro.dus.screen import find_matches, lacks_genes
from dihydro.kernels import kernel
from dihydro.sequences import UNCUT_BASES, Bases, Batch, Indices, N

MIN_RECORD_BASES = 500  # reads and tRNAs are shorter, and are not searched
_SAMPLED_TRIPLETS = 20_000  # of a record, at least, for its composition
_TRIPLETS = N**3

# A long record has a row for each of its parts.
RECORD = np.dtype(
    [
        ("record", np.int64),
        ("length", np.int64),
        ("has_trna", np.bool_),
        ("markers", np.bool_, len(MARKERS)),
        ("composition", np.float16, _TRIPLETS),  # the share of each triplet on both strands
    ]
)


class Evidence(NamedTuple):
    """The Dus genes, and a row for each searched record that holds a Dus gene, a marker gene or a tRNA."""

    records: NDArray[Any] = np.empty(0, RECORD)
    genes: tuple[DusGene, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        records = np.concatenate([part.records for part in (cls(), *parts)])
        return cls(records, tuple(gene for part in parts for gene in part.genes))

    def shifted(self, records_before: int) -> "Evidence":
        """The same, with records numbered from `records_before` instead of 0."""
        records = self.records.copy()
        records["record"] += records_before
        genes = tuple(gene._replace(record=gene.record + records_before) for gene in self.genes)
        return Evidence(records, genes)

    def take(self, rows: Indices | NDArray[np.bool_]) -> "Evidence":
        """Some rows of `records`, with their genes."""
        records = self.records[rows]
        kept = set(records["record"].tolist())
        return Evidence(records, tuple(gene for gene in self.genes if gene.record in kept))


def find_evidence(batch: Batch, trna_records: Indices, profiles: Profiles | None = None) -> Evidence:
    """Search a batch, whose `trna_records` hold tRNAs. Each record is taken for whole, and maybe a circle."""
    lengths = np.diff(batch.offsets)
    searched = lengths >= MIN_RECORD_BASES
    if not searched.any():
        return Evidence()
    if len(lengths) == 1 and lengths[0] >= UNCUT_BASES and not len(trna_records) and lacks_genes(batch.bases):
        return Evidence()  # such as most parts of an animal's chromosome
    profiles = profiles or bundled_profiles()
    rows = np.zeros(len(lengths), RECORD)
    rows["record"], rows["length"] = np.arange(len(lengths)), lengths

    dus_matches = []
    for reverse in (False, True):
        matches = find_matches(batch, reverse, profiles.screen)
        markers = matches.profiles - len(SUBFAMILIES)
        rows["markers"][matches.records[markers >= 0], markers[markers >= 0]] = True
        dus_matches.append(matches.take((markers < 0) & searched[matches.records]))
    genes = genes_at(batch, dus_matches, profiles)

    rows["has_trna"][trna_records] = True
    telling = rows["has_trna"] | rows["markers"].any(axis=1)
    telling[[gene.record for gene in genes]] = True
    rows = rows[telling & searched]
    rows["composition"] = _compositions(batch.bases, batch.offsets[rows["record"]], lengths[rows["record"]])
    return Evidence(rows, tuple(genes))


def _compositions(bases: Bases, starts: Indices, lengths: Indices) -> NDArray[np.float64]:
    counts = _count_triplets(bases, starts, lengths)[:, :N, :N, :N]
    both_strands = counts + counts[:, ::-1, ::-1, ::-1].transpose(0, 3, 2, 1)
    counts = both_strands.reshape(len(starts), _TRIPLETS)
    return counts / counts.sum(axis=1, keepdims=True)


@kernel
def _count_triplets(bases: Bases, starts: Indices, lengths: Indices) -> Indices:
    counts = np.zeros((len(starts), N + 1, N + 1, N + 1), np.int64)
    for row in range(len(starts)):
        step = lengths[row] // _SAMPLED_TRIPLETS // 3 * 3 + 1  # so that it visits all three frames of a gene
        for site in range(starts[row], starts[row] + lengths[row] - 2, step):
            counts[row, bases[site], bases[site + 1], bases[site + 2]] += 1
    return counts
