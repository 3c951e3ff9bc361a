"""tRNA genes in BED, with any further columns, and in UCSC's tables, which have a `bin` column before."""

import re
from collections import defaultdict

from dihydro.formats.annotations.coordinates import Found, Line, Span, spliced, strand_of
from dihydro.formats.annotations.rows import data_rows, is_number
from dihydro.formats.read_summary import counted
from dihydro.formats.text import Source
from dihydro.sequences import Gene

_CHROM, _START, _END, _NAME, _SCORE, _STRAND, _THICK_START, _THICK_END, _COLOUR, _COUNT, _SIZES, _OFFSETS = (
    range(12)
)
_TRNA_NAME = re.compile(r"trn", re.IGNORECASE)
_PSEUDO = re.compile(r"(?i:pseudo(gen|trn))|[Pp]seudo(?![a-z])|PSEUDO(?![A-Z])")  # but not Pseudomonas
# MITOS lists a mitochondrion's proteins, rRNAs and origins of replication beside its tRNAs.
_OTHER_NAME = re.compile(
    r"(cox\d|cob|nad\d|atp\d|rrn|rp[ls]\d|O[HL](\b|_)|giy|lagli|[dr]po|msh1|mttb|intron)"
)


def has_bed_line(text: str) -> bool:
    """Whether any line is BED. An odd id or a column of sequences can make BED look like another format."""
    return any(_fits(cells) or _fits(cells[1:]) for cells in (line.split("\t") for line in text.split("\n")))


def bed_genes(source: Source, remarks: list[str]) -> Found:
    """Read each line as a tRNA gene, unless its name says otherwise. The blocks of BED12 are its exons."""
    halves: dict[tuple[str, Gene], dict[str, list[Span]]] = defaultdict(dict)
    others = 0
    for line, row in data_rows(
        source, lambda cells: _fits(cells) or _fits(cells[1:]), ids_may_be_hashed=True
    ):
        cells = row[1:] if row[0].isdecimal() and not _fits(row) and _fits(row[1:]) else row
        if len(cells) <= _END:
            raise line.fault(
                "a BED line begins with a sequence's id, a start and an end; repair or remove it"
            )
        cells += ["."] * (_STRAND + 1 - len(cells))  # the name, the score and the strand are optional
        if _OTHER_NAME.match(cells[_NAME]) and not _TRNA_NAME.search(cells[_NAME]):
            others += 1
            continue
        exons, strand = _exons(line, cells), line.strand(cells[_STRAND])
        name, part = _name_and_part(cells[_NAME])
        gene = Gene(strand, (), name, pseudogene=bool(_PSEUDO.search(cells[_NAME])))
        if part:
            halves[cells[_CHROM], gene][part] = exons
        else:
            yield cells[_CHROM], gene._replace(exons=spliced(strand, exons).exons)
    for (sequence, gene), parts in halves.items():
        exons = parts.get("1", []) + parts.get("2", [])
        yield sequence, gene._replace(exons=spliced(gene.strand, exons).exons)
    if others:
        remarks.append(f"{source.name}: passed over {counted(others, 'line')} named as other than tRNA.")


def _name_and_part(cell: str) -> tuple[str | None, str]:
    """Split a name from the number of its part: dihydro writes a gene across the origin as two lines."""
    name, part = (cell[: -len(":part1")], cell[-1]) if cell.endswith((":part1", ":part2")) else (cell, "")
    name = name.removesuffix(":pseudogene")
    return None if name in ("", ".") else name, part


def _fits(cells: list[str]) -> bool:
    return (
        len(cells) > _STRAND
        and bool(strand_of(cells[_STRAND]))
        and is_number(cells[_START])
        and is_number(cells[_END])
    )


def _exons(line: Line, cells: list[str]) -> list[Span]:
    start, end = line.span(line.integer(cells[_START]), line.integer(cells[_END]))
    if start > end or not _has_blocks(cells):
        return [(start, end)]
    sizes, offsets = line.integers(cells[_SIZES]), line.integers(cells[_OFFSETS])
    exons = [(start + offset, start + offset + size) for offset, size in zip(offsets, sizes, strict=False)]
    agree = len(sizes) == len(offsets) == line.integer(cells[_COUNT]) and min(sizes) > 0
    if not agree or (exons[0][0], exons[-1][1]) != (start, end):
        raise line.fault("the blocks do not span the gene; correct columns 10 to 12, or remove them")
    return exons


def _has_blocks(cells: list[str]) -> bool:
    """Whether columns 10 to 12 are BED12's, whose first block begins at 0, and not some tool's own."""
    return (
        len(cells) > _OFFSETS
        and bool(re.fullmatch(r"[1-9]\d?([.,]0+)?", cells[_COUNT]))
        and bool(re.fullmatch(r"[\d,. ]+", cells[_SIZES]))
        and bool(re.fullmatch(r"0([,.][\d,. ]*)?", cells[_OFFSETS]))
        and all(cell in ("", ".") or is_number(cell) for cell in cells[_THICK_START:_COUNT])
    )
