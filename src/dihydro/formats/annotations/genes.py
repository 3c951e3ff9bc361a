"""The user's own tRNA genes: GFF3, BED, tRNAscan-SE's table or structures, or a GenBank file."""

import re
from collections import defaultdict

from dihydro.errors import InputError
from dihydro.formats.annotations.coordinates import Found, data_rows, remark_left_out, spliced
from dihydro.formats.annotations.gff import gff_genes
from dihydro.formats.annotations.trnascan import structure_genes, table_genes
from dihydro.formats.kinds import Kind, identify
from dihydro.formats.sequences.genbank import genbank_pieces
from dihydro.formats.text import Source, StrPath, open_source
from dihydro.sequences import Gene


def read_annotation(path: StrPath, remarks: list[str] | None = None) -> dict[str, list[Gene]]:
    """The tRNA genes of each sequence, in order. Any that were left out get a line in `remarks`."""
    remarks = [] if remarks is None else remarks
    with open_source(path) as source:
        kind = identify(source)
        parsers = {
            Kind.GFF: gff_genes,
            Kind.BED: _bed_genes,
            Kind.TRNASCAN: table_genes,
            Kind.TRNASCAN_STRUCTURES: structure_genes,
        }
        if kind is Kind.GENBANK:
            pieces = genbank_pieces(source, remarks)
            found: list[tuple[str, Gene | None]] = [
                (piece.ids[0], gene) for piece in pieces for gene in piece.genes.get(0, [])
            ]
        elif kind in parsers:
            found = list(parsers[kind](source))
        else:
            reason = f"this is {kind.value}, not an annotation; give GFF3, BED or tRNAscan-SE's output"
            raise InputError(reason, source.name)
    remark_left_out(sum(gene is None for _, gene in found), source.name, remarks)
    if found and not any(gene for _, gene in found):
        raise InputError(remarks[-1])
    genes = defaultdict(set)
    for name, gene in found:
        if gene:
            genes[name].add(gene)
    if not genes:
        raise InputError(
            "no tRNA gene is annotated here; leave out --annotation to search for them", source.name
        )
    return {name: sorted(own, key=lambda gene: (gene.exons, gene.strand)) for name, own in genes.items()}


def _bed_genes(source: Source) -> Found:
    """Every line is a tRNA gene. The blocks of BED12 are its exons."""
    for line, cells in data_rows(source):
        if len(cells) < 6:
            raise line.fault("the line has no strand; give BED with at least 6 columns, the sixth + or -")
        start, end = line.span(line.integer(cells[1]), line.integer(cells[2]))
        exons = [(start, end)]
        if any(cells[10:12]) and re.fullmatch(r"\d+([.,]0+)?", cells[9]):
            sizes, offsets = line.integers(cells[10]), line.integers("".join(cells[11:12]))
            exons = [
                (start + offset, start + offset + size) for offset, size in zip(offsets, sizes, strict=False)
            ]
            agree = len(sizes) == len(offsets) == line.integer(cells[9]) and all(sizes)
            if not agree or (exons[0][0], exons[-1][1]) != (start, end):
                raise line.fault("the blocks do not span the gene; correct columns 10 to 12, or remove them")
        yield cells[0], spliced(line.strand(cells[5]), exons)
