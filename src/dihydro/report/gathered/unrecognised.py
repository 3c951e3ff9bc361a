"""Records that a reader would expect to see drawn, but in which no tRNA was found."""

import numpy as np

from dihydro.prediction.genes import Genes

# From the shortest mitochondrial tRNAs to a gene with its intron. The published windows are shorter.
TRNA_SIZES = range(50, 151)
_NAMED = 5


class Unrecognised:
    def __init__(self) -> None:
        self.count = 0
        self.ids: list[str] = []  # of the first few

    def add(self, genes: Genes) -> None:
        sizes = genes.records.lengths
        bare = (sizes >= TRNA_SIZES.start) & (sizes < TRNA_SIZES.stop)
        bare[genes.record_of] = False
        records = np.flatnonzero(bare)
        self.count += len(records)
        self.ids += [genes.records.ids[record] for record in records[: _NAMED - len(self.ids)].tolist()]
