"""The rows of a table that a report has room for."""

import polars as pl

MAX_ROWS = 5_000  # a browser still sorts and searches so many at once


class BestRows:
    """Keeps the rows with the highest `merit`, in their order. Of equals, the first."""

    def __init__(self, merit: pl.Expr) -> None:
        self._merit = merit
        self._kept = pl.DataFrame()
        self.seen = 0

    def add(self, part: pl.DataFrame) -> None:
        ranked = part.with_columns(_merit=self._merit).with_row_index("_row", self.seen)
        self.seen += len(part)
        if len(self._kept) == MAX_ROWS:
            ranked = ranked.filter(pl.col("_merit") > self._kept["_merit"].min())
        self._kept = pl.concat([self._kept, ranked], how="diagonal")
        if len(self._kept) > MAX_ROWS:
            self._kept = self._kept.top_k(MAX_ROWS, by=["_merit", "_row"], reverse=[False, True]).sort("_row")

    @property
    def frame(self) -> pl.DataFrame:
        return self._kept.drop("_merit", "_row", strict=False)
