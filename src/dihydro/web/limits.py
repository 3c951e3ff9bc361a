"""How much one request may ask for. The server holds a whole job in memory, which the command does not."""

from collections.abc import Iterable
from http import HTTPStatus

import polars as pl
import polars.selectors as cs

from dihydro.errors import DihydroError, LimitError

MAX_BYTES = 20_000_000  # a yeast's genome fits
MAX_REQUEST_BYTES = MAX_BYTES + 500_000  # with room for the form's other fields and the files' names
MAX_FILES = 20  # as many as a summary names
MAX_BASES = 60_000_000  # of all files together, which may each be compressed
MAX_RECORDS = 20_000  # a few seconds' work if each is a tRNA
MAX_ROWS = 250_000  # about 60 MB of JSON
MAX_ID_BYTES_LISTED = 50_000_000  # each row repeats its record's id and its organism's name
MAX_TRNAS_BY_BASE = 3_000  # each gives about 76 rows
MAX_SATURATED_TRNAS = 1_000  # each gives about 250 rows
MAX_COMPARED_BASES = 500_000  # each model scores every uridine
MAX_CHANGE_CHARACTERS = 20_000  # some 1,500 changes; more belong in a VCF
MAX_PATTERN_CHARACTERS = 100
MAX_PATTERN_SECONDS = 5  # an ordinary pattern needs a small part of one

_USE_THE_COMMAND = "use the dihydro command in a terminal, which has no such limit"
OVER_THE_LIMIT = f"larger than the limit of {MAX_BYTES // 10**6} MB; {_USE_THE_COMMAND}."


def status_of(error: DihydroError) -> HTTPStatus:
    return HTTPStatus.REQUEST_ENTITY_TOO_LARGE if isinstance(error, LimitError) else HTTPStatus.BAD_REQUEST


def at_most(count: int, limit: int, what: str, option: str | None = None) -> None:
    """Refuse a count past its limit. `option` names the option that led to so large a count."""
    if count > limit:
        # Only the page compares models, so the command is no way out there.
        way_out = "untick the comparison" if option == "compare" else _USE_THE_COMMAND
        error = LimitError(f"more than the limit of {limit:,} {what}; ask for less at a time, or {way_out}")
        raise error.mended_by(option) if option else error


def whole_table(parts: Iterable[pl.DataFrame], option: str | None = None) -> pl.DataFrame:
    """Join the parts of a table, and refuse them as soon as they pass a limit."""
    tables, rows, id_bytes = [], 0, 0
    for part in parts:
        tables.append(part)
        rows += len(part)
        names = part.select(cs.by_name("sequence_id", "organism", "sample", require_all=False))
        id_bytes += max(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in names)
        at_most(rows, MAX_ROWS, "rows in the result", option)
        at_most(id_bytes, MAX_ID_BYTES_LISTED, "bytes of ids or names in the result", option)
    return pl.concat(tables)
