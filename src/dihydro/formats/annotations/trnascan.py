"""The two outputs of tRNAscan-SE: its table of genes (.out) and its file of structures (.ss)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dihydro.formats.annotations.coordinates import Found, Line, Span, data_rows, spliced
from dihydro.formats.text import Source

_HEADER = re.compile(r"((\S+)\.trna?\d+)\s+\((\d+)-(\d+)\)")
_INTRON = re.compile(r"Possible intron:.*?(\d+)-(\d+)")


class Structure(NamedTuple):
    """One gene's paragraph in the file of structures."""

    header: re.Match[str]
    line: Line
    rest: list[str]

    @property
    def id(self) -> str:
        return self.header[1]

    @property
    def sequence(self) -> str:
        return next((text.removeprefix("Seq:") for text in self.rest if text.startswith("Seq:")), "")


def table_genes(source: Source) -> Found:
    for line, cells in data_rows(source):
        if len(cells) < 8:
            raise line.fault(
                f"tRNAscan-SE writes 9 columns or more, and this has {len(cells)}; repair the line"
            )
        begin, end = line.integer(cells[2]), line.integer(cells[3])
        begins, ends = (
            _intron_bounds(line, cells[6], max(begin, end)),
            _intron_bounds(line, cells[7], max(begin, end)),
        )
        if len(begins) != len(ends):
            raise line.fault("an intron lacks its begin or its end; correct the positions")
        introns = [_span(line, *bounds) for bounds in zip(begins, ends, strict=True) if any(bounds)]
        yield cells[0], spliced("+" if begin <= end else "-", line.exons(_span(line, begin, end), introns))


def structure_genes(source: Source) -> Found:
    for header, line, rest in read_structures(source):
        begin, end = line.integer(header[3]), line.integer(header[4])
        step = 1 if begin <= end else -1
        # An intron's first pair of numbers counts from the gene's 5′ end.
        introns = [
            _span(line, *(begin + step * (line.integer(bound) - 1) for bound in intron.groups()))
            for intron in filter(None, map(_INTRON.match, rest))
        ]
        yield header[2], spliced("+" if step == 1 else "-", line.exons(_span(line, begin, end), introns))


def read_structures(source: Source) -> Iterator[Structure]:
    structure = None
    for number, text in source.lines():
        if header := _HEADER.match(text[:2000].strip()):
            if structure:
                yield structure
            structure = Structure(header, Line(source.name, number), [])
        elif structure and text.lstrip().startswith(("Seq:", "Possible intron:")):
            structure.rest.append(text.strip())
    if structure:
        yield structure


def _intron_bounds(line: Line, cell: str, gene_end: int) -> list[int]:
    """Commas part several introns, unless a spreadsheet put them between the thousands of one."""
    if re.fullmatch(r"\d{1,3}(,\d{3})+", cell) and gene_end >= 10 ** (cell.count(",") * 3):
        return [line.integer(cell)]
    return line.integers(cell)


def _span(line: Line, begin: int, end: int) -> Span:
    return line.span(min(begin, end) - 1, max(begin, end))
