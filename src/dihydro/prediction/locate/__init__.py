"""The first stage: batches in, genes out.

No later stage knows where a long record was cut into parts, or where a circular one closes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from dihydro.kernels import map_in_order, thread_count
from dihydro.prediction.genes import Genes, Records
from dihydro.prediction.locate.annotation_file import annotate
from dihydro.prediction.locate.cutting_out import cut_out, joined
from dihydro.prediction.locate.regions import Region, regions
from dihydro.prediction.options import Options
from dihydro.sequences import Batch, U
from dihydro.trna.annotated import Annotated, fit_genes
from dihydro.trna.cloverleaves import find_cloverleaves


def locate(batches: Iterable[Batch], options: Options, flank: int, remarks: list[str]) -> Iterator[Genes]:
    """The genes of each batch of whole records, and of each long record, with `flank` bases on each side."""
    if options.annotation is not None:
        batches = annotate(batches, options.annotation, remarks)
    search = partial(_genes_in, options=options, flank=flank)
    parts: list[Genes] = []
    records_before = 0
    for genes, is_complete in map_in_order(search, regions(batches), thread_count(options.threads)):
        parts.append(genes)
        if is_complete:
            whole, parts = joined(parts) if len(parts) > 1 else genes, []
            yield replace(whole, records=replace(whole.records, first_number=records_before))
            records_before += len(whole.records)


def _genes_in(region: Region, options: Options, flank: int) -> tuple[Genes, bool]:
    """The genes that are this region's to report, and whether its last record ends here."""
    both_strands = options.strand == "both" and not options.centre
    found, names, unfitted = _fit(region, options, both_strands)
    rows = np.flatnonzero(region.reports(found.first) & (both_strands | ~found.reverse))
    found, batch = found.take(rows), region.batch
    records = Records(
        first_number=0,
        ids=batch.ids,
        offsets=np.append(batch.offsets[:-1], batch.offsets[-1] + batch.start),
        inputs=batch.inputs,
        lineages=batch.lineages,
        uridines=int(np.count_nonzero(batch.bases[batch.core] == U)),
        batch_count=1,
    )
    sequences, cloverleaves = cut_out(region.searched, found, flank)
    genes = Genes(
        records,
        region.describe(unfitted),
        sequences,
        cloverleaves,
        found.records,
        found.reverse,
        region.positions_of(found.first, found.records),
        [names[row] for row in rows],
    )
    return genes, region.ends_record


def _fit(region: Region, options: Options, both_strands: bool) -> Annotated:
    """Search, unless there is an annotation file. Genes that the input itself annotates add to the search."""
    batch = region.searched
    if options.annotation is not None:
        return fit_genes(batch)
    found = find_cloverleaves(
        batch,
        both_strands=both_strands,
        circular=region.ends_record,
        mitochondrial=options.lineage == "mitochondrion",
    )
    return fit_genes(batch, found) if batch.genes else Annotated(found, [None] * len(found), [])
