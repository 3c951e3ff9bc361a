"""Records that a reader would expect to see drawn, but in which no tRNA was found."""

import numpy as np

from dihydro.prediction.locate import Located

# From the shortest mitochondrial tRNAs to a gene with its intron. The published windows are shorter.
TRNA_SIZES = range(50, 151)
_NAMED = 5


class Unrecognised:
    def __init__(self) -> None:
        self.count = 0
        self.ids: list[str] = []  # of the first few

    def add(self, located: Located) -> None:
        batch = located.batch
        sizes = np.diff(batch.offsets)
        bare = (sizes >= TRNA_SIZES.start) & (sizes < TRNA_SIZES.stop)
        bare[located.cloverleaves.records] = bare[batch.cut_records] = False
        records = np.flatnonzero(bare)
        self.count += len(records)
        self.ids += [batch.ids[record] for record in records[: _NAMED - len(self.ids)].tolist()]
