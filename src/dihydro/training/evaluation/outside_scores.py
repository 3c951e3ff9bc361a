"""Scores that were made elsewhere, checked site by site against those that the folds test."""

import polars as pl

from dihydro.errors import InputError
from dihydro.training.evaluation.entrants import OutsideScores
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.evaluation.score_tables import score_cells
from dihydro.training.splits.split import NEVER_TESTED, Split

_SITE = ["id", "position"]
_SAME_OPTIONS = "give the same data, protocol, number of folds and seed as when the folds were written"


def read_scores(entrant: OutsideScores, split: Split) -> Floats:
    """The score of each tested site, in order. Rows for sites that only teach are passed over."""
    name = str(entrant.source) if entrant.is_file else entrant.name
    cells = score_cells(entrant.source, name)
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
    if "fold" in given.columns and split.protocol != "test":
        moved = _in_other_folds(given.filter(pl.col("fold") != ""))
        refuse(moved, "it is in fold {tested_in} here, but was scored in fold {fold}; " + _SAME_OPTIONS)
    return tested.join(given, _SITE, "left", maintain_order="left")["score"].to_numpy()


def _sites(split: Split) -> pl.DataFrame:
    """List the sites that a file may name. Test data may reuse training ids, so then only theirs count."""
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
    """Parse the numbers, with null for other text. Positions are floats, as pandas may write 16.0."""
    numeric = pl.col("position", "score")
    # Our own CSV puts an apostrophe before an id that a spreadsheet would run as a formula.
    is_known = pl.col("id").is_in(known_ids.unique().implode())
    return cells.with_columns(
        numeric.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
        id=pl.when(is_known).then("id").otherwise(pl.col("id").str.strip_prefix("'")),
        position_cell="position",
        score_cell="score",
    ).filter((pl.col("position_cell") != "") | (pl.col("score_cell") != ""))  # molecules with no map


def _in_other_folds(given: pl.DataFrame) -> pl.DataFrame:
    """Find the rows that were scored in another fold than ours. Folds that are only renamed pass."""
    if given.n_unique(["fold", "tested_in"]) == given["fold"].n_unique() == given["tested_in"].n_unique():
        return given.clear()
    return given.filter(pl.col("fold").cast(pl.Float64, strict=False).ne_missing(pl.col("tested_in")))
