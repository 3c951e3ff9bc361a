"""MiTFi's table of mitochondrial tRNA genes."""

from dihydro.formats.annotations.coordinates import Found
from dihydro.formats.annotations.rows import data_rows
from dihydro.formats.text import Source
from dihydro.sequences import Gene

_SEQUENCE, _START, _STOP, _SCORE, _EVALUE, _ANTICODON, _AMINO_ACID, _MODEL, _STRAND = range(9)


def mitfi_genes(source: Source) -> Found:
    for line, cells in data_rows(source, lambda cells: len(cells) > _STRAND):
        if len(cells) <= _STRAND:
            raise line.fault(f"MiTFi writes 9 columns, and this has {len(cells)}; repair or remove the line")
        first, last = sorted(line.integer(cells[column]) for column in (_START, _STOP))
        exon, name = line.span(first - 1, last), f"trn{cells[_AMINO_ACID]}"
        yield "".join(cells[_SEQUENCE].split()[:1]), Gene(line.strand(cells[_STRAND]), (exon,), name)
