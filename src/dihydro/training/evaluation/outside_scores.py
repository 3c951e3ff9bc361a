"""Scores that were made elsewhere, checked site by site against those that the folds test."""

import os
from typing import Any

import polars as pl

from dihydro.errors import InputError
from dihydro.formats.tables.columns import split_rows
from dihydro.formats.tables.layout import DELIMITERS, MAX_TITLE_ROWS, column_names, split_line
from dihydro.formats.text import open_source
from dihydro.training.evaluation.entrants import OutsideScores
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.splits.split import NEVER_TESTED, Split

_NEEDED = ("id", "position", "score")
_LONGEST_HEADER = 5000  # characters; a longer line is no header
_SITE = ["id", "position"]
_SAME_OPTIONS = "give the same data, protocol, number of folds and seed as when the folds were written"


def read_scores(entrant: OutsideScores, split: Split) -> Floats:
    """The score of each tested site, in order. Rows for sites that only teach are passed over."""
    is_file = isinstance(entrant.source, str | os.PathLike)
    name = str(entrant.source) if is_file else entrant.name
    cells = _file_cells(entrant.source) if is_file else _frame_cells(entrant.source, name)
    sites = _sites(split)
    given = _numbers(cells, sites["id"]).join(sites, _SITE, "left", maintain_order="left")

    def refuse(faulty: pl.DataFrame, fault: str) -> None:
        """`fault` may name the first faulty row's columns in braces."""
        if faulty.height:
            row = faulty.row(0, named=True)
            others = f" (and {faulty.height - 1:,} more)" if faulty.height > 1 else ""
            position = row["position_cell"] if "position_cell" in row else int(row["position"])
            site = f"{row['id']}, position {position}{others}"
            raise InputError(f"{site}: {fault.format(**row)}", name, row.get("line"))

    unknown = given.filter(pl.col("tested_in").is_null())
    refuse(unknown, "the data have no such site; use the ids and positions of the table of folds")
    refuse(given.filter(~pl.struct(_SITE).is_first_distinct()), "it is scored twice; keep its held-out score")
    given = given.filter(pl.col("tested_in") != NEVER_TESTED)
    tested = sites.filter(pl.col("tested_in") != NEVER_TESTED)
    missing = tested.join(given, _SITE, "anti", maintain_order="left")
    refuse(missing, "it has no score; every site that a fold tests needs one")
    out_of_range = given.filter(~pl.col("score").is_between(0, 1).fill_null(False))
    refuse(out_of_range, "the score {score_cell!r} is no number from 0 to 1; give probabilities of D")
    if "fold" in given.columns and split.protocol != "test" and not _same_folds(given):
        moved = given.filter(pl.col("fold") != pl.col("tested_in"))
        refuse(moved, "it is in fold {tested_in} here, but was scored in fold {fold:g}; " + _SAME_OPTIONS)
    return tested.join(given, _SITE, "left", maintain_order="left")["score"].to_numpy()


def _sites(split: Split) -> pl.DataFrame:
    """Every site that a file may name. Test data may use the ids of the training data, so those are not."""
    data = split.data
    sites = pl.DataFrame(
        {
            "id": pl.Series(split.ids, dtype=pl.String)[data.records],
            "position": data.batch.positions_of(data.sites, data.records).astype(float),
            "tested_in": split.folds[data.records],
        }
    )
    return sites[split.tested] if split.protocol == "test" else sites


def _numbers(cells: pl.DataFrame, known_ids: pl.Series) -> pl.DataFrame:
    """Cells that hold no number become null. Positions are floats, as pandas may write 16 as 16.0."""
    numeric = pl.col(name for name in ("position", "score", "fold") if name in cells.columns)
    # Our own CSV puts an apostrophe before an id that a spreadsheet would run as a formula.
    is_known = pl.col("id").is_in(known_ids.unique().implode())
    return cells.with_columns(
        numeric.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
        id=pl.when(is_known).then("id").otherwise(pl.col("id").str.strip_prefix("'")),
        position_cell="position",
        score_cell="score",
    ).filter((pl.col("position_cell") != "") | (pl.col("score_cell") != ""))  # molecules with no map


def _same_folds(given: pl.DataFrame) -> bool:
    """Whether the file divides the sites as we do, however it numbers the folds."""
    return given.n_unique(["fold", "tested_in"]) == given["fold"].n_unique() == given["tested_in"].n_unique()


def _file_cells(path: Any) -> pl.DataFrame:
    with open_source(path) as source:
        if source.head.startswith(b"PAR1"):
            return _frame_cells(_read_parquet(path), source.name)
        header_line, delimiter, header = _header(source.preview)
        places = _places(header, source.name)
        table = [
            (line, *(cells[place] if place < len(cells) else "" for place in places.values()))
            for line, cells in split_rows(source, delimiter)
            if line > header_line and cells != header  # which recurs if each fold's file was appended
        ]
    return pl.DataFrame(table, {"line": pl.Int64, **dict.fromkeys(places, pl.String)}, orient="row")


def _read_parquet(path: Any) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"the Parquet file cannot be read: {error}", str(path)) from None


def _header(start: str) -> tuple[int, str, list[str]]:
    """The line, delimiter and cells of the row that names most of our columns. Titles may precede it."""
    lines = start.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]
    readings = (
        (number, delimiter, split_line(line[:_LONGEST_HEADER], delimiter))
        for delimiter in DELIMITERS
        for number, line in enumerate(lines, 1)
    )
    return max(readings, key=lambda reading: len({*_NEEDED} & {*column_names(reading[-1])}))


def _frame_cells(given: Any, name: str) -> pl.DataFrame:
    import narwhals.stable.v2 as nw

    frame = nw.from_native(given, pass_through=True, eager_only=True)
    if not isinstance(frame, nw.DataFrame):
        raise InputError(f"scores must be a file or a data frame, not a {type(given).__name__}", name)
    places = _places([str(column) for column in frame.columns], name)
    columns = {key: frame[:, place] for key, place in places.items()}
    cells = {
        key: ["" if null else str(value) for value, null in zip(each.to_list(), each.is_null(), strict=True)]
        for key, each in columns.items()
    }
    return pl.DataFrame(cells, dict.fromkeys(cells, pl.String))


def _places(header: list[str], source: str) -> dict[str, int]:
    """Where the columns that we read stand."""
    names = column_names(header)
    for needed in _NEEDED:
        if names.count(needed) != 1:
            problem = "more than one" if needed in names else "no"
            raise InputError(
                f"scores need a TSV, CSV or Parquet file with the columns id, position and score, and this "
                f"has {problem} column {needed!r}",
                source,
            )
    return {name: names.index(name) for name in (*_NEEDED, "fold") if name in names}
