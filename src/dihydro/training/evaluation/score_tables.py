"""The cells of a table of scores, as text, from a file or a data frame."""

import os
from collections.abc import Iterable
from typing import Any

import polars as pl

from dihydro.errors import InputError
from dihydro.formats.tables.columns import split_rows
from dihydro.formats.tables.layout import DELIMITERS, MAX_TITLE_ROWS, Row, column_names, split_line
from dihydro.formats.tables.workbook import is_workbook, read_sheets
from dihydro.formats.text import Source, open_source

_NEEDED = ("id", "position", "score")
_LONGEST_HEADER = 5000  # characters; a longer line is no header
_PARQUET = b"PAR1"  # how such a file begins


def score_cells(given: Any, name: str) -> pl.DataFrame:
    """Read the columns `id`, `position`, `score` and any `fold`, and each row's `line` in a text or sheet."""
    if not isinstance(given, str | os.PathLike):
        return _frame_cells(given, name)
    with open_source(given) as source:
        if source.head.startswith(_PARQUET):
            return _frame_cells(_read_parquet(given), source.name)
        header, rows = _sheet(source) if is_workbook(source.head) else _delimited(source)
        return _row_cells(header, rows, source.name)


def _delimited(source: Source) -> tuple[Row, Iterable[Row]]:
    """Split text into rows, and take the one that names most of our columns as the header."""
    lines = source.preview.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]
    readings = (
        ((number, split_line(line[:_LONGEST_HEADER], delimiter)), delimiter)
        for delimiter in DELIMITERS
        for number, line in enumerate(lines, 1)
    )
    header, delimiter = max(readings, key=lambda reading: _columns_named(reading[0]))
    return header, split_rows(source, delimiter)


def _sheet(source: Source) -> tuple[Row, Iterable[Row]]:
    """Find the one sheet of a workbook that has our columns, and give its header and rows."""
    found = {}
    for name, sheet in read_sheets(source).items():
        rows = list(sheet)
        for row in rows[:MAX_TITLE_ROWS]:
            if _columns_named(row) == len(_NEEDED):
                found[name] = row, rows
                break
    if len(found) != 1:
        raise InputError(
            f"scores need one sheet with the columns id, position and score, and this has {len(found)}",
            source.name,
        )
    return found.popitem()[1]


def _columns_named(row: Row) -> int:
    _, cells = row
    return len({*_NEEDED} & {*column_names(cells)})


def _row_cells(header: Row, rows: Iterable[Row], name: str) -> pl.DataFrame:
    header_line, headings = header
    places = _places(headings, name)
    # The header recurs if each fold's file was appended.
    body = [(line, cells) for line, cells in rows if line > header_line and cells != headings]
    # R's write.table starts each row with its name, and gives that column no heading.
    row_names = all(len(cells) == len(headings) + 1 and cells[-1] for _, cells in body)
    columns = {"line": pl.Series([line for line, _ in body], dtype=pl.Int64)}
    for column, place in places.items():
        place += row_names
        texts = [cells[place] if place < len(cells) else "" for _, cells in body]
        columns[column] = pl.Series(texts, dtype=pl.String)
    return pl.DataFrame(columns)


def _read_parquet(path: Any) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"the Parquet file cannot be read: {error}", str(path)) from None


def _frame_cells(given: Any, name: str) -> pl.DataFrame:
    import narwhals.stable.v2 as nw

    frame = nw.from_native(given, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise InputError(f"scores must be a file or a data frame, not a {type(given).__name__}", name)
    index = nw.maybe_get_index(frame)
    if index is not None and (levels := [n for n in index.names if n and n not in frame.columns]):
        frame = nw.from_native(given.reset_index(levels), eager_only=True)
    places = _places([str(column) for column in frame.columns], name)
    cells = {key: _texts(frame[:, place]) for key, place in places.items()}
    return pl.DataFrame(cells, dict.fromkeys(cells, pl.String))


def _texts(column: Any) -> list[str]:
    return ["" if null else str(each) for each, null in zip(column.to_list(), column.is_null(), strict=True)]


def _places(headings: list[str], source: str) -> dict[str, int]:
    """Find the index of each column that we read."""
    names = column_names(headings)
    for needed in _NEEDED:
        if names.count(needed) != 1:
            problem = "more than one" if needed in names else "no"
            raise InputError(
                f"scores need a table with the columns id, position and score, and this has {problem} "
                f"column {needed!r}",
                source,
            )
    return {name: names.index(name) for name in (*_NEEDED, "fold") if name in names}
