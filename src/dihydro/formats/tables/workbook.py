"""The sheets of an xlsx workbook, and the one that holds sequences."""

import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from dihydro.errors import InputError, LimitError
from dihydro.formats.tables.layout import MAX_CELLS, MAX_TITLE_ROWS, Layout, Row, layout_of
from dihydro.formats.text import MAX_DOCUMENT_BYTES, Source

MAX_SHEET_COLUMNS = 2000

_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
# The column and row of a cell such as <c r="B7" s="1">, and its next bytes if they show that it is empty.
_PLACED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Za-z]+)(\d+)[^<>/]*(/>|>\s*</)?""")


def is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and b"xl/" in head


def read_sheets(source: Source) -> dict[str, Iterator[Row]]:
    """The rows of each sheet, by its name."""
    import fastexcel

    limit = source.lower_limit(MAX_DOCUMENT_BYTES)
    data = b"".join(source.chunks())
    try:
        _check_workbook_size(data, limit, source.name)
        book = fastexcel.read_excel(data)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # zip and XML fail in many ways, and a Rust panic is no Exception
        raise InputError("the workbook is damaged; save it again as xlsx or CSV", source.name) from error
    return {name: _rows(sheet) for name, sheet in sheets.items()}


def read_sheet(source: Source) -> tuple[Layout, Iterator[Row]]:
    """The one sheet of a workbook that holds sequences."""
    found: dict[str, tuple[Layout, Iterator[Row]]] = {}
    for name, rows in read_sheets(source).items():
        top = list(itertools.islice(rows, MAX_TITLE_ROWS))
        if layout := layout_of(top):
            found[name] = layout, itertools.chain(top, rows)
    if not found:
        raise InputError(
            "no sheet has a column called 'sequence'; add a header row that names it", source.name
        )
    if len(found) > 1:
        reason = (
            f"the sheets {', '.join(map(repr, found))} all hold sequences; save the one you mean on its own"
        )
        raise InputError(reason, source.name)
    return found.popitem()[1]


def _rows(sheet: Any) -> Iterator[Row]:
    for line, cells in enumerate(sheet.iter_rows(), 1):
        yield line, [(cell or "").strip() for cell in cells]


def _check_workbook_size(data: bytes, limit: int, name: str) -> None:
    """Refuse a workbook that unpacks to too many bytes, or whose values span too large a grid."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise LimitError(f"larger than the limit of {limit:,} bytes, unpacked; save it as CSV", name)
        for member in archive.namelist():
            width, height = _extent(archive.read(member))
            if width > MAX_SHEET_COLUMNS or width * height > MAX_CELLS:
                reason = f"a sheet spans more than {MAX_SHEET_COLUMNS:,} columns or {MAX_CELLS:,} cells"
                raise LimitError(f"{reason}; save it as CSV", name)


def _extent(xml: bytes) -> tuple[int, int]:
    """At most how many columns and rows a sheet's values span. A cell that is only formatted is no value."""
    cells = _PLACED_CELL.findall(xml)
    if len(cells) == len(_CELL.findall(xml)):
        columns = {column for column, _, empty in cells if not empty}
        height = max((int(row) for _, row, empty in cells if not empty), default=0)
        return max(map(_column_number, columns), default=0), height
    # A cell that does not say where it is follows the one before it, even an empty one.
    widths = [len(_CELL.findall(row)) for row in xml.split(b"row>")]
    rows = re.findall(rb"""\sr\s*=\s*["'][A-Za-z]*(\d+)""", xml)
    last_placed = max(map(_column_number, {column for column, _, _ in cells}), default=0)
    return last_placed + max(widths), max(map(int, rows), default=0) + len(widths) // 2


def _column_number(letters: bytes) -> int:
    """Turn a column's letters into its number: 1 for A, and 27 for AA."""
    return sum((letter & 31) * 26**power for power, letter in enumerate(letters[:9][::-1]))
