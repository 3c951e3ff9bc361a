"""The two outputs of tRNAscan-SE: its table of genes (.out) and its file of structures (.ss)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dihydro.formats.annotations.coordinates import Found, Line, Span, spliced
from dihydro.formats.annotations.rows import data_rows, is_number
from dihydro.formats.text import AS_WINDOWS, Source
from dihydro.sequences import Gene

_SEQUENCE, _NUMBER, _BEGIN, _END, _TYPE, _ANTICODON, _INTRON_BEGINS, _INTRON_ENDS = range(8)
_HEADER = re.compile(r"(?P<id>(?P<sequence>\S+)\.trna?\d+)\s+\((?P<begin>-?\d+)-(?P<end>-?\d+)\)")
_INTRON = re.compile(r"Possible intron:.*?(\d+)-(\d+)")
_PSEUDO = re.compile(r"\bpseudo", re.IGNORECASE)  # in the note; version 1 has it as the type


class Structure(NamedTuple):
    """One gene's paragraph in the file of structures."""

    header: re.Match[str]
    line: Line
    rest: list[str]

    @property
    def id(self) -> str:
        return self.header["id"]

    @property
    def sequence(self) -> str:
        return next((text.removeprefix("Seq:").strip() for text in self.rest if text.startswith("Seq:")), "")

    @property
    def pseudogene(self) -> bool:
        return any(map(_PSEUDO.search, self.rest))

    def alone(self) -> Gene:
        """The gene with its positions counted in `sequence`, not in the genome."""
        gene = self.between(1, len(self.sequence))
        return gene if gene.exons else gene._replace(exons=((0, len(self.sequence)),))

    def between(self, begin: int, end: int) -> Gene:
        """The gene with its 5′ and 3′ ends at these positions."""
        line, step = self.line, 1 if begin <= end else -1
        # An intron's first pair of numbers counts from the gene's 5′ end.
        introns = [
            _span(line, *(begin + step * (line.integer(bound) - 1) for bound in intron.groups()))
            for intron in filter(None, map(_INTRON.match, self.rest))
        ]
        return _gene(line, begin, end, introns)._replace(name=self.id, pseudogene=self.pseudogene)


def table_genes(source: Source) -> Found:
    for line, cells in data_rows(source, _fits, ids_may_be_hashed=True):
        if len(cells) <= _INTRON_ENDS:
            raise line.fault(
                f"tRNAscan-SE writes 9 columns or more, and this has {len(cells)}; repair the line"
            )
        begin, end = line.integer(cells[_BEGIN]), line.integer(cells[_END])
        begins, ends = line.integers(cells[_INTRON_BEGINS]), line.integers(cells[_INTRON_ENDS])
        if len(begins) != len(ends):
            raise line.fault("an intron lacks its begin or its end; correct the positions")
        introns = [_span(line, *bounds) for bounds in zip(begins, ends, strict=True) if any(bounds)]
        name = f"{cells[_SEQUENCE]}.trna{line.integer(cells[_NUMBER])}"  # as its other outputs call the gene
        pseudogene = any(map(_PSEUDO.search, cells[_TYPE:]))
        yield cells[_SEQUENCE], _gene(line, begin, end, introns)._replace(name=name, pseudogene=pseudogene)


def structure_genes(source: Source) -> Found:
    for structure in read_structures(source):
        begin, end = map(structure.line.integer, structure.header.group("begin", "end"))
        yield structure.header["sequence"], structure.between(begin, end)


def read_structures(source: Source) -> Iterator[Structure]:
    structure = None
    for number, text in source.lines(AS_WINDOWS):
        if header := _HEADER.match(text[:2000].strip()):
            if structure:
                yield structure
            structure = Structure(header, Line(source.name, number), [])
        elif structure and text.lstrip().startswith(("Seq:", "Possible", "Type:")):
            structure.rest.append(text.strip())
    if structure:
        yield structure


def _fits(cells: list[str]) -> bool:
    positions = [*cells[_NUMBER:_TYPE], *cells[_INTRON_BEGINS : _INTRON_ENDS + 1]]
    return len(cells) > _INTRON_ENDS and all(map(is_number, positions))


def _gene(line: Line, begin: int, end: int, introns: list[Span]) -> Gene:
    return spliced("+" if begin <= end else "-", line.exons(_span(line, begin, end), introns))


def _span(line: Line, begin: int, end: int) -> Span:
    return line.span(min(begin, end) - 1, max(begin, end))
