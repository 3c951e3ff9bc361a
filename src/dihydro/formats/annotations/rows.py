"""The rows of an annotation as cells, whatever separates them and whatever stands above them."""

import itertools
import re
from collections.abc import Callable, Iterator

from dihydro.errors import InputError
from dihydro.formats.annotations.coordinates import Line
from dihydro.formats.tables.layout import split_line
from dihydro.formats.text import AS_WINDOWS, Source

Fits = Callable[[list[str]], bool]

_MAX_TITLES = 100
# Comments, UCSC's settings, and tRNAscan-SE's header, which differs from one joined run to the next.
_NO_DATA = re.compile(r"#|```|(track|browser)( |$)|(Sequence|Name)\W+tRNA\b")
_FASTA_BEGINS = re.compile(r"##FASTA|>[^\t]*$")


def data_rows(
    source: Source, fits: Fits, ids_may_be_hashed: bool = False
) -> Iterator[tuple[Line, list[str]]]:
    """The cells of each line from the first that holds positions, which also shows the delimiter.

    `fits` says whether cells are a sound row of the format. With `ids_may_be_hashed`, a sound row counts
    even if it begins with '#': a record may be called #1, and the id of a comment matches no record.
    """
    delimiter = None
    above: set[str] = set()
    for number, text in source.lines(AS_WINDOWS):
        start = text.lstrip('" ')
        if _FASTA_BEGINS.match(start):
            return
        if _NO_DATA.match(start):
            cells = _cells(text, "\t")
            if ids_may_be_hashed and re.match(r"#[^\s#]+ *\t", start) and fits(cells):
                yield Line(source.name, number), cells
        elif start.strip('\t,; "-\x1a') and text not in above:
            delimiter = delimiter or _delimiter(text)
            if delimiter:
                yield Line(source.name, number), _fitting_cells(text, delimiter, fits)
            elif len(above) < _MAX_TITLES:
                above.add(text)  # a title or a header, which files that were joined repeat
            else:
                raise InputError("no positions found in the first lines; is this an annotation?", source.name)


def is_number(cell: str) -> bool:
    """Whether a cell is meant as a position, if perhaps a faulty one."""
    return bool(re.fullmatch(r"-?\d[\d,.' ]*([Ee]\+\d+)?", cell))


def _fitting_cells(text: str, delimiter: str, fits: Fits) -> list[str]:
    """Split a line at `delimiter`, or at tabs or spaces if that fits better, as files may mix them."""
    cells = _cells(text, delimiter)
    return cells if fits(cells) else next(filter(fits, (_cells(text, mark) for mark in "\t ")), cells)


def _delimiter(text: str) -> str | None:
    marks = [mark for mark in "\t;, " if _holds_positions(_cells(text, mark))]
    return max(marks, key=lambda mark: (mark == "\t", len(_cells(text, mark))), default=None)


def _cells(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return text.split()
    if (text.lstrip().startswith('"') or f'{delimiter}"' in text) and text.count('"') > 1:
        return split_line(text[:100_000], delimiter)
    return [cell.strip() for cell in text.split(delimiter)]


def _holds_positions(cells: list[str]) -> bool:
    """Whether a line is data, if only with a fault, and not a title or a header."""
    numbers = map(is_number, cells[1:8])
    return any(map(all, itertools.pairwise(numbers))) or bool({"+", "-"} & {*cells[5:7]})
