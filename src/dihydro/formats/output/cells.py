"""What the writers of text share: escaping the user's text, and turning a frame into bytes."""

import io
import re
from collections.abc import Callable, Iterable, Iterator

import polars as pl

Frames = Iterator[pl.DataFrame]

FORMULA_START = r"[=+\-@]"  # what makes a spreadsheet run a cell, as a pattern

# These columns never hold the user's text.
_OUR_COLUMNS = ("strand", "sprinzl", "structure", "context", "call", "status")


def public(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop the columns whose names begin with `_`, which only help the writers."""
    return frame.drop(name for name in frame.columns if name.startswith("_"))


def text_of(frame: pl.DataFrame, column: str) -> pl.Expr:
    """A column as text, or nulls if the table has no such column."""
    return pl.col(column).cast(pl.String) if column in frame.columns else pl.lit(None, pl.String)


def user_text(frame: pl.DataFrame) -> list[str]:
    """The columns that may hold any character."""
    textual = (pl.String, pl.Enum, pl.Categorical)
    return [
        name
        for name, dtype in frame.schema.items()
        if dtype.base_type() in textual and name not in _OUR_COLUMNS
    ]


def respell(
    frame: pl.DataFrame, columns: Iterable[str], pattern: str, spell: Callable[[re.Match[str]], str]
) -> pl.DataFrame:
    """Substitute in text columns. Values repeat, so only the distinct ones are looked at."""
    for name in columns:
        values = frame[name].unique().cast(pl.String)
        if changes := {
            text: re.sub(pattern, spell, text) for text in values.filter(values.str.contains(pattern))
        }:
            frame = frame.with_columns(frame[name].cast(pl.String).replace(changes))
    return frame


def on_one_line(frame: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
    """Replace each tab and line break by a space, as they would add cells or rows."""
    return respell(frame, columns, r"[\t\n\r]", lambda _: " ")


def tabbed(frame: pl.DataFrame, header: bool = False, null: str = "") -> memoryview:
    return in_memory(
        frame.write_csv, separator="\t", include_header=header, quote_style="never", null_value=null
    )


def in_memory(write: Callable[..., object], **options: object) -> memoryview:
    """Run a Polars writer in memory. We write the file, so that a full disk or closed pipe is an OSError."""
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getbuffer()
