"""What the annotation formats share: rows of cells, their positions and strands, and genes made of spans."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dihydro.errors import InputError
from dihydro.formats.tables.columns import split_line
from dihydro.formats.text import Source
from dihydro.sequences import MARGIN, Gene

Span = tuple[int, int]  # 0-based and half-open
Found = Iterator[tuple[str, Gene | None]]  # sequence ids and genes; None is a gene that is not in one piece


class Line(NamedTuple):
    """A line of an annotation. It reads its own cells, so that a fault in one names the line."""

    name: str
    number: int

    def fault(self, reason: str) -> InputError:
        return InputError(reason, self.name, self.number)

    def integer(self, cell: str) -> int:
        """A position, also as a spreadsheet formats it: 1,234 or 1 234 or 1234.0."""
        # R writes 1e+05 only where that is exact. A spreadsheet's E form is rounded, unless all digits show.
        power = re.fullmatch(r"[0-9](?:\.([0-9]+))?([eE])\+(0[0-9])", cell)
        if power and (power[2] == "e" or len(power[1] or "") >= int(power[3])):
            return round(float(cell))
        if not re.fullmatch(r"[0-9]{1,12}([.,]00?)?|[1-9][0-9]{0,2}([,. '][0-9]{3}){1,3}", cell):
            raise self.fault(f"{cell[:40]!r} is no position; write a whole number, with all its digits")
        return int(re.sub(r"[.,]00?$|\D", "", cell))

    def integers(self, cell: str) -> list[int]:
        return [self.integer(part.strip()) for part in cell.rstrip(",").split(",")]

    def span(self, start: int, end: int) -> Span:
        if not 0 <= start < end:
            raise self.fault("the start lies before the sequence or after the end; correct the positions")
        return start, end

    def strand(self, cell: str) -> str:
        strand = cell.lstrip("'").replace("−", "-").replace("–", "-")
        if strand not in ("+", "-"):
            raise self.fault(f"the strand is {cell[:40]!r}; a tRNA gene needs + or -")
        return strand

    def exons(self, gene: Span, introns: Iterable[Span]) -> list[Span]:
        bounds = [gene[0], *itertools.chain(*sorted(set(introns))), gene[1]]
        if bounds != sorted(set(bounds)):
            raise self.fault("an intron does not lie inside its gene; correct the positions")
        return list(zip(bounds[::2], bounds[1::2], strict=True))


def spliced(strand: str, exons: Iterable[Span]) -> Gene | None:
    """The gene of these exons, or None if they are out of order or too far apart to be one transcript."""
    exons = tuple(exons)
    bounds = list(itertools.chain(*exons))
    if bounds != sorted(bounds) or (len(exons) > 1 and bounds[-1] - bounds[0] > MARGIN):
        return None
    return Gene(strand, exons)


def remark_left_out(count: int, name: str, remarks: list[str]) -> None:
    if count:
        remarks.append(
            f"{name}: left out {count:,} annotated tRNA{'s' * (count > 1)} across the origin or in separate "
            "pieces; give the spliced sequence as a record of its own."
        )


def data_rows(source: Source) -> Iterator[tuple[Line, list[str]]]:
    """The cells of each line from the first that holds positions, which also shows the delimiter."""
    delimiter = None
    above: set[str] = set()
    for number, text in source.lines():
        start = text.lstrip('" ')
        if start.startswith(("##FASTA", ">")):
            return
        if (
            start.startswith(("#", "```", "track ", "browser "))
            or not start.strip('\t,; "-\x1a')
            or text in above
        ):
            continue
        delimiter = delimiter or _delimiter(text)
        if delimiter:
            yield Line(source.name, number), _cells(text, delimiter)
        elif len(above) < 100:
            above.add(text)  # a title or a header, which files that were joined repeat
        else:
            raise InputError("no positions found in the first lines; is this an annotation?", source.name)


def _delimiter(text: str) -> str | None:
    marks = [mark for mark in "\t;, " if _holds_positions(_cells(text, mark))]
    return max(marks, key=lambda mark: (mark == "\t", len(_cells(text, mark))), default=None)


def _cells(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.split()
    if text.lstrip().startswith('"') or f'{delimiter}"' in text:
        return split_line(text[:100_000], delimiter)
    return [cell.strip() for cell in text.split(delimiter)]


def _holds_positions(cells: list[str]) -> bool:
    """Whether a line is data, if only with a fault, and not a title or a header."""
    numbers = [bool(re.fullmatch(r"-?\d[\d,.' ]*([Ee]\+\d+)?", cell)) for cell in cells[1:8]]
    return any(map(all, itertools.pairwise(numbers))) or bool({"+", "-"} & {*cells[5:7]})
