"""The first stage: where the tRNAs of a batch are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dihydro.prediction.circles import across_origin
from dihydro.prediction.options import Options
from dihydro.sequences import Batch, U
from dihydro.trna.annotated import Annotated, fit_genes
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves


@dataclass(frozen=True)
class Located:
    """A batch with its tRNAs, fragments and pseudogenes.

    A gene at a cut through a long record is in both batches. Each reports its own bases of it.
    """

    batch: Batch
    cloverleaves: Cloverleaves
    annotated_names: list[str | None]  # of each cloverleaf
    unfitted: list[str]  # annotated genes that hold no cloverleaf
    uridines: int  # how many the batch reports on, on the strand given
    ceded: range  # buffer indices that the batch with the record's end reports on: see `circles.py`

    @property
    def owned(self) -> NDArray[np.bool_]:
        """Which cloverleaves count as this batch's, and not its neighbour's."""
        return self.batch.owns(self.cloverleaves.first)


def locate(batch: Batch, options: Options) -> Located:
    """Search, unless there is an annotation file. Genes that the input itself annotates add to the search."""
    both_strands = options.strand == "both" and not options.centre
    if options.annotation is not None:
        found, names, unfitted = fit_genes(batch)
    else:
        searched = find_cloverleaves(
            batch,
            both_strands=both_strands,
            circular=not batch.cut_records,
            mitochondrial=options.lineage == "mitochondrion",
        )
        if batch.opening:
            searched = searched.join(across_origin(batch, searched))
        unnamed = Annotated(searched, [None] * len(searched), [])
        found, names, unfitted = fit_genes(batch, searched) if batch.genes else unnamed

    across = found.last < found.first
    reported = (found.first < batch.own.stop) & ((found.last >= batch.own.start) | across)
    rows = np.flatnonzero(reported & (both_strands | ~found.reverse))
    uridines = int(np.count_nonzero(batch.bases[batch.own] == U))
    return Located(batch, found.take(rows), [names[row] for row in rows], unfitted, uridines, range(0))
