"""Tables of sequences, delimited or xlsx, as columns of text with the line that each row came from."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dihydro.errors import InputError, LimitError
from dihydro.formats.tables.layout import MAX_CELLS, SEQUENCE, Layout, Row, check_names, find_layout
from dihydro.formats.tables.workbook import is_workbook, read_sheet
from dihydro.formats.text import MAX_DOCUMENT_BYTES, Source


class TextTable(NamedTuple):
    """Text cells by column name, and the line that each row came from."""

    columns: dict[str, list[str]]
    lines: list[int]

    def ids(self) -> list[str]:
        """The `id` column. A row without one is named by its number among the rows."""
        given = self.columns.get("id", [""] * len(self.lines))
        return [" ".join(cell.split()) or f"sequence_{row}" for row, cell in enumerate(given, 1)]


def read_table(source: Source, max_rows: int | None = None) -> TextTable:
    """Read delimited text or an xlsx workbook. The result has a `sequence` column.

    Reading stops at the first row past `max_rows`, which is kept so that the caller can tell.
    """
    source.lower_limit(MAX_DOCUMENT_BYTES)
    if is_workbook(source.head):
        layout, rows = read_sheet(source)
    else:
        found = find_layout(source.preview)
        if found is None:
            raise InputError("no column is called 'sequence'; add a header row that names it", source.name)
        delimiter, layout = found
        rows = split_rows(source, delimiter)
    return _collect(layout, rows, source.name, max_rows)


def split_rows(source: Source, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))  # a cell may hold a chromosome
    lines = (line for block in source.blocks(longest=MAX_DOCUMENT_BYTES) for line in io.StringIO(block))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        # A quote that is never closed would swallow the rows below it.
        if reader.line_num > line and any(
            cell.count("\n") > 1 and _holds_rows(cell, delimiter) for cell in cells
        ):
            raise InputError('a quote (") opens here and is not closed; remove it', source.name, line)
        if any(cells):
            yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _holds_rows(cell: str, delimiter: str) -> bool:
    return any(
        SEQUENCE.fullmatch(part.strip())
        for line in cell.split("\n")[1:]
        if delimiter in line
        for part in line.split(delimiter)
    )


def _collect(layout: Layout, rows: Iterable[Row], name: str, max_rows: int | None) -> TextTable:
    check_names(layout.names, name, layout.line or 1)
    width, sequence = len(layout.names), layout.names.index("sequence")
    header: list[str] = []
    kept: list[list[str]] = []
    lines = []
    for line, cells in rows:
        if line == layout.line:
            header, width = cells, max(width, len(cells))  # the layout saw only the start of a long line
        if line <= layout.line or cells == header or not any(cells):
            continue
        cells += [""] * (width - len(cells))
        if not any(cells[1:]) and _is_remark(cells[0], sequence == 0, titled=not (kept or layout.line)):
            continue
        if any(cells[width:]):
            reason = (
                f"the row has more cells than the table's {width} columns; quote cells that hold a separator"
            )
            raise InputError(reason, name, line)
        if width * len(kept) > MAX_CELLS:
            raise LimitError(
                f"the table has more than {MAX_CELLS:,} cells; remove columns, or use FASTA", name, line
            )
        kept.append(cells)
        lines.append(line)
        if max_rows is not None and len(kept) > max_rows:
            break
    columns = {column: [cells[i] for cells in kept] for i, column in enumerate(layout.names) if column}
    return TextTable(columns, lines)


def _is_remark(cell: str, in_sequence_column: bool, titled: bool) -> bool:
    """Whether a row with only this first cell is a comment, or a title above a table with no header."""
    return cell.startswith(("#", "```")) or (titled and not (in_sequence_column and SEQUENCE.fullmatch(cell)))
