"""The user's tRNA genes: GFF3, GTF, BED, GenBank, EMBL, or the output of tRNAscan-SE, ARAGORN or MiTFi."""

from typing import IO

from dihydro.errors import InputError
from dihydro.formats.annotations.aragorn import aragorn_genes
from dihydro.formats.annotations.bed import bed_genes, has_bed_line
from dihydro.formats.annotations.coordinates import Found, by_sequence, kept_genes
from dihydro.formats.annotations.features import record_genes
from dihydro.formats.annotations.gff import gff_genes
from dihydro.formats.annotations.mitfi import mitfi_genes
from dihydro.formats.annotations.trnascan import structure_genes, table_genes
from dihydro.formats.kinds import Kind, identify
from dihydro.formats.sequences.biopython import embl_records
from dihydro.formats.text import Source, StrPath, open_source
from dihydro.sequences import Gene

_PARSERS = {
    Kind.GFF: gff_genes,
    Kind.TRNASCAN: table_genes,
    Kind.TRNASCAN_STRUCTURES: structure_genes,
    Kind.ARAGORN: aragorn_genes,
    Kind.MITFI: mitfi_genes,
}


def read_annotation(
    file: StrPath | IO[bytes],
    remarks: list[str] | None = None,
    *,
    name: str = "the annotation",
    limit: int | None = None,
) -> dict[str, list[Gene]]:
    """Read the tRNA genes of each sequence, in order. Genes that were left out are named in `remarks`.

    `name` is what messages call an open file. Past `limit` bytes, decompressed, this raises `LimitError`.
    """
    remarks = [] if remarks is None else remarks
    with open_source(file, name=name, limit=limit) as source:
        found = list(_parse(source, remarks))
    if not found:
        reason = "no tRNA gene is annotated here; leave out the annotation to search for them"
        raise InputError(reason, source.name).mended_by("annotation")
    if not kept_genes([gene for _, gene in found], source.name, remarks):
        raise InputError(remarks[-1]).mended_by("annotation")
    return by_sequence(found)


def _parse(source: Source, remarks: list[str]) -> Found:
    kind = identify(source)
    if kind in _PARSERS:
        return _PARSERS[kind](source)
    if kind is Kind.BED or has_bed_line(source.preview):
        return bed_genes(source, remarks)
    if kind in (Kind.GENBANK, Kind.EMBL):
        from dihydro.formats.sequences.genbank import genbank_records  # other formats are spared Biopython

        records = embl_records(source) if kind is Kind.EMBL else (r for r, _, _ in genbank_records(source))
        return ((str(each.id), gene) for each in records for gene in record_genes(each, source.name, remarks))
    formats = "GFF3, BED, GenBank, or the output of tRNAscan-SE, MiTFi or ARAGORN in batch mode"
    raise InputError(f"this is {kind.value}, not an annotation; give {formats}", source.name)
