"""Number the tRNA genes that the user has annotated, instead of searching for them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dihydro.errors import InputError
from dihydro.sequences import COMPLEMENT, Batch, Gene
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves
from dihydro.trna.sprinzl import columns_of


def fit_genes(batch: Batch, genes: Mapping[int, Sequence[Gene]]) -> tuple[Cloverleaves, int]:
    """The cloverleaves of the genes that lie in the batch, and how many of its own genes have none."""
    records, reverse, paths = [], [], []
    for record, own in genes.items():
        origin = batch.origin if record == 0 else 0
        size = batch.offsets[record + 1] - batch.offsets[record]
        for gene in own:
            if gene.exons[-1][1] > origin + size and not (batch.tail and record == len(batch) - 1):
                raise InputError(
                    f"an annotated tRNA ends at {gene.exons[-1][1]:,}, but {batch.ids[record]!r} has only "
                    f"{origin + size:,} bases; give the annotation of this version of the sequence"
                )
            if origin <= gene.exons[0][0] and gene.exons[-1][1] <= origin + size:
                path = (
                    np.concatenate([np.arange(*exon) for exon in gene.exons]) + batch.offsets[record] - origin
                )
                records.append(record)
                reverse.append(gene.strand == "-")
                paths.append(path[::-1] if gene.strand == "-" else path)

    sizes = [len(path) for path in paths]
    places = np.concatenate([np.empty(0, np.int64), *paths])
    bases = np.where(np.repeat(reverse, sizes), COMPLEMENT[batch.bases[places]], batch.bases[places])
    offsets = np.cumsum([0, *sizes])
    found = find_cloverleaves(Batch(bases, offsets, [""] * len(paths)), both_strands=False)
    unfitted = np.setdiff1d(np.arange(len(paths)), found.records)
    placed = replace(
        found,
        records=np.array(records, np.int64)[found.records],
        reverse=np.array(reverse, np.bool_)[found.records],
        sites=np.where(found.sites >= 0, places[found.sites], -1),
    )
    # A gene that is annotated twice, with other ends, is one gene.
    landmarks = np.column_stack([placed.sites[:, columns_of(["14", "34", "54"])], placed.reverse])
    firsts = np.sort(np.unique(landmarks, axis=0, return_index=True)[1])
    return placed.take(firsts), int(batch.owns(places[offsets[unfitted]]).sum())
