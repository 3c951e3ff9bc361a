"""Columns of text that several tables share, made without a Python loop over their rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from dihydro.lineages import LINEAGES
from dihydro.prediction.genes import Records
from dihydro.sequences import Indices
from dihydro.trna.sprinzl import INTRON, LABELS


def texts(choices: Sequence[str | None], picks: Indices) -> pl.Series:
    """Make a column of the `choices` at the indices `picks`. The index -1 gives an empty cell."""
    return pl.Series([*choices, None], dtype=pl.String).gather(picks)


def cells(column: pl.Series, picks: Indices) -> pl.Series:
    """Take the cells of a column at the indices `picks`. The index -1 gives an empty cell."""
    return column.extend_constant(None, 1).gather(picks)


def sprinzl_labels(columns: Indices) -> pl.Series:
    return texts([*LABELS, INTRON], columns)


def lineage_names(lineages: Indices) -> pl.Series:
    return texts(LINEAGES, lineages)


def strands(reverse: np.ndarray) -> pl.Series:
    return texts("+-", reverse.astype(np.int64))


def sources(records: Records, picks: Indices) -> pl.Series:
    return texts([each.source for each in records.inputs.values()], records.input_indices(picks))
