"""A data set as the table that `load_data` reads back."""

from collections import Counter

import numpy as np
import polars as pl

from dihydro.formats.tables.labelled import NO_MAP
from dihydro.training.datasets.labelled_sites import NOTES, PARTIAL, Dataset


def as_table(data: Dataset) -> pl.DataFrame:
    """A row for each record, as `read_labelled` gives it. A column that would say nothing is left out."""
    columns = {"id": pl.Series(distinct_ids(data)), "sequence": pl.Series(data.sequences)}
    if data.kind == "windows":
        columns["label"] = pl.Series(data.labels)
    else:
        columns["d_positions"] = pl.Series(data.d_positions(), dtype=pl.List(pl.Int64))
    if (data.maps == PARTIAL).any():
        columns["complete"] = pl.Series(data.maps != PARTIAL)
    for note in NOTES:
        if any(values := getattr(data, note)):
            columns[note] = pl.Series(values, dtype=pl.String)
    if data.held_out is not None:
        columns["held_out"] = pl.Series(np.isin(np.arange(len(data.batch)), data.records[data.held_out]))
    if len(np.unique(data.parts)) > 1:
        columns["data_set"] = pl.Series(data.parts + 1)
    return pl.DataFrame(columns)


def as_cells(table: pl.DataFrame) -> pl.DataFrame:
    """A table of labelled records, with its positions and its yes and no spelled as in a file."""
    if "d_positions" in table.columns:
        listed = pl.col("d_positions").cast(pl.List(pl.String)).list.join(";")
        table = table.with_columns(listed.fill_null(NO_MAP).replace("", None))
    return table.with_columns(pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}))


def distinct_ids(data: Dataset) -> list[str]:
    """The records' ids. One that has occurred before gets `_2`, `_3`..., so that each names one record."""
    ids, seen = list(data.batch.ids), Counter[str]()
    taken = set(ids)
    for record, name in enumerate(ids):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            ids[record] = f"{name}_{seen[name]}"
            taken.add(ids[record])
    return ids
