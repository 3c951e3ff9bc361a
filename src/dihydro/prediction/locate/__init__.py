"""The first stage: batches in, genes out.

No later stage knows where a long record was cut into parts, or where a circular one closes.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from dihydro.dus.evidence import Evidence
from dihydro.formats.read_summary import ReadSummary
from dihydro.kernels import map_in_order, thread_count
from dihydro.models.protocol import LineageModel
from dihydro.prediction.genes import Genes, Records
from dihydro.prediction.locate.annotation_file import AnnotationFile
from dihydro.prediction.locate.cutting_out import cut_out, joined
from dihydro.prediction.locate.dus_genes import dus_evidence
from dihydro.prediction.locate.regions import Region, regions
from dihydro.prediction.options import Options
from dihydro.sequences import Batch, U
from dihydro.trna.annotated import Annotated, fit_genes
from dihydro.trna.cloverleaves import find_cloverleaves


def locate(
    batches: Iterable[Batch],
    options: Options,
    summary: ReadSummary,
    flank: int,
    dus_model: LineageModel | None,
) -> Iterator[Genes]:
    """The genes of each batch of whole records, and of each long record, with `flank` bases on each side.

    Dus genes are sought too if there is a `dus_model`, which tells whose DNA need not be searched.
    """
    annotation = None if options.annotation is None else AnnotationFile(options.annotation, summary)
    batches = annotation.apply(batches) if annotation else batches
    search = partial(_genes_in, options=options, annotation=annotation, flank=flank, dus_model=dus_model)
    parts: list[Genes] = []
    records_before = 0
    for genes, is_complete in map_in_order(search, regions(batches), thread_count(options.threads)):
        parts.append(genes)
        if is_complete:
            whole, parts = joined(parts) if len(parts) > 1 else genes, []
            yield replace(whole, records=replace(whole.records, first_number=records_before))
            records_before += len(whole.records)


def _genes_in(
    region: Region,
    options: Options,
    annotation: AnnotationFile | None,
    flank: int,
    dus_model: LineageModel | None,
) -> tuple[Genes, bool]:
    """The genes that are this region's to report, and whether its last record ends here."""
    both_strands = options.strand == "both" and not options.centre
    found, names, unfitted = _fit(region, options, annotation, both_strands)
    rows = np.flatnonzero(region.reports(found.first) & (both_strands | ~found.reverse))
    found, batch = found.take(rows), region.batch
    records = Records(
        first_number=0,
        ids=batch.ids,
        offsets=np.append(batch.offsets[:-1], batch.offsets[-1] + batch.start),
        inputs=batch.inputs,
        lineages=batch.lineages,
        organisms=batch.organisms,
        uridines=int(np.count_nonzero(batch.bases[batch.core] == U)),
        batch_count=1,
    )
    sequences, cloverleaves = cut_out(region.searched, found, flank)
    genes = Genes(
        records,
        region.describe(unfitted),
        dus_evidence(region, found, dus_model, options.lineage) if dus_model else Evidence(),
        sequences,
        cloverleaves,
        found.records,
        found.reverse,
        region.positions_of(found.first, found.records),
        [names[row] for row in rows],
    )
    return genes, region.ends_record


def _fit(
    region: Region, options: Options, annotation: AnnotationFile | None, both_strands: bool
) -> Annotated:
    """Search what no annotation file covers. Genes that the input itself annotates add to the search."""
    batch = region.searched
    covered = annotation.covers(region.batch) if annotation else np.zeros(len(batch), np.bool_)
    if covered.all():
        return fit_genes(batch)
    found = find_cloverleaves(
        batch,
        both_strands=both_strands,
        circular=region.ends_record,
        mitochondrial=options.lineage == "mitochondrion",
    )
    found = found.take(~covered[found.records]) if annotation else found
    return fit_genes(batch, found) if batch.genes else Annotated(found, [None] * len(found), [])
