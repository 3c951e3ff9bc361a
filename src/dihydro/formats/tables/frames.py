"""Data frames and series of pandas, Polars, Arrow and the like, as the table that a file would give."""

import math
import os
from collections.abc import Iterable
from typing import Any

from dihydro.errors import InputError
from dihydro.formats.tables.columns import TextTable
from dihydro.formats.tables.layout import check_names, column_names

FRAME = "the data frame"  # in messages, where its rows count as lines, from 1


def frame_table(given: object) -> TextTable | None:
    """The cells of a frame or series as text, or None for any other object.

    Ids come from an id column, else from a pandas index that is more than row numbers.
    """
    if type(given).__module__.partition(".")[0] in ("builtins", "_io", "Bio"):
        return None  # the usual sources are spared the import
    import narwhals.stable.v2 as nw

    try:
        frame: Any = nw.from_native(given, pass_through=True, allow_series=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError("two columns have the same name; rename or drop one", FRAME) from error
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.Series):
        if len(frame) and _is_a_source(frame[0]):
            return None
        series: dict[str, Any] = {"sequence": frame}
    elif isinstance(frame, nw.DataFrame):
        names = column_names([str(name) for name in frame.columns]) if frame.shape[1] != 1 else ["sequence"]
        check_names(names, FRAME, None)
        series = {name: column for name, column in zip(names, frame.iter_columns(), strict=True) if name}
    else:
        return None
    if "sequence" not in series:
        shown = ", ".join(map(str, frame.columns))[:200]
        raise InputError(f"no column is called 'sequence'; rename one of {shown}", FRAME)
    columns = {name: _cells(column) for name, column in series.items()}
    index = nw.maybe_get_index(frame)
    if "id" not in columns and index is not None and not _numbers_rows(index):
        columns["id"] = list(map(_text, index))
    return TextTable(columns, list(range(1, len(frame) + 1)))


def _numbers_rows(index: Any) -> bool:
    """Whether a pandas index is 0, 1, 2 and so on, or what joining several of those leaves."""
    unnamed_numbers = index.name is None and index.dtype.kind in "iu"
    return unnamed_numbers and (index.has_duplicates or list(index) == list(range(len(index))))


def _is_a_source(value: object) -> bool:
    """Whether a series that begins with this is a list of files or of Biopython records."""
    is_file = isinstance(value, str) and os.path.isfile(value)  # noqa: PTH113
    return is_file or isinstance(value, os.PathLike) or hasattr(value, "features")


def _cells(column: Any) -> list[str]:
    return [
        "" if null else _text(value) for value, null in zip(column.to_list(), column.is_null(), strict=True)
    ]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, float):  # pandas makes floats of whole numbers that have a gap among them
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if hasattr(value, "reverse_complement"):
        return str(getattr(value, "seq", value))
    return ";".join(map(_text, value)) if isinstance(value, Iterable) else str(value)
