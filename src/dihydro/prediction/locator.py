"""Where the tRNAs of each batch are: as annotated, or else as found."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dihydro.errors import InputError
from dihydro.formats.read_summary import counted
from dihydro.prediction.options import Options
from dihydro.sequences import Batch
from dihydro.trna.annotated import fit_genes
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves

_IDS_REMEMBERED = 1000  # to show the nearest spelling of an id that matches none


class Located(NamedTuple):
    cloverleaves: Cloverleaves
    unfitted: int  # annotated genes that hold no cloverleaf


def annotate(batches: Iterable[Batch], options: Options, remarks: list[str]) -> Iterator[Batch]:
    """Give each record the genes of the annotation file, if there is one, in place of its own."""
    if options.annotation is None:
        yield from batches
        return
    from dihydro.formats.annotations.genes import read_annotation

    genes = read_annotation(options.annotation, remarks)
    unmatched = dict.fromkeys(genes)
    seen: list[str] = []
    for batch in batches:
        seen += batch.ids[: _IDS_REMEMBERED - len(seen)]
        own = {record: genes[name] for record, name in enumerate(batch.ids) if name in genes}
        for record in own:
            unmatched.pop(batch.ids[record], None)
        yield replace(batch, genes=own)
    if unmatched:
        name = next(iter(unmatched))
        nearest = difflib.get_close_matches(name, [each for each in seen if each not in genes] or seen, 1, 0)[
            0
        ]
        more = f" (and {counted(len(unmatched) - 1, 'more id')})" if len(unmatched) > 1 else ""
        raise InputError(
            f"no record has the id {name!r}{more}; the nearest in the input is {nearest!r}. "
            "Spell the ids alike in both files, or annotate only the records given",
            str(options.annotation),
        )


def locate(batch: Batch, options: Options) -> Located:
    both_strands = options.strand == "both" and not options.centre
    annotated, unfitted = fit_genes(batch, batch.genes) if batch.genes or options.annotation else (None, 0)
    if annotated is not None and (options.annotation or len(batch.genes) == len(batch)):
        found = annotated
    else:
        found = find_cloverleaves(
            batch, both_strands=both_strands, mitochondrial=options.lineage == "mitochondrion"
        )
        if annotated is not None:
            found = found.take(~np.isin(found.records, list(batch.genes))).join(annotated)
    return Located(found if both_strands else found.take(~found.reverse), unfitted)
