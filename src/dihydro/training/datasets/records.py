"""The records of a file or a data set, for removing the redundant ones."""

from pathlib import Path

import numpy as np
import polars as pl

from dihydro.errors import LimitError
from dihydro.formats.kinds import Kind, identify
from dihydro.formats.read_summary import ReadSummary
from dihydro.formats.reader import read_sequences
from dihydro.formats.tables.columns import read_table
from dihydro.formats.tables.labelled import read_labelled
from dihydro.formats.text import open_source
from dihydro.training.comparing import check_size
from dihydro.training.datasets import DATA_SETS, load_data
from dihydro.training.datasets.export import as_table
from dihydro.training.redundancy import USE_CD_HIT, representatives


def read_records(source: str | Path, summary: ReadSummary) -> pl.DataFrame:
    """`id` and `sequence`, with the labels and other columns of a data set or file that has labels."""
    if source in DATA_SETS:
        return as_table(load_data(source))
    if source != "-" and _has_labels(Path(source)):
        return read_labelled(source, summary.remarks)
    rows, bases = [], 0
    for batch in read_sequences(source if source == "-" else Path(source), summary=summary):
        if batch.part:
            raise LimitError(
                f"{batch.ids[-1]} is too long to compare; give windows, tRNAs or transcripts", str(source)
            )
        check_size(bases := bases + len(batch.bases), USE_CD_HIT)
        rows += [(name, batch.sequence(record)) for record, name in enumerate(batch.ids)]
    return pl.DataFrame(rows, {"id": pl.String, "sequence": pl.String}, orient="row").filter(
        pl.col("sequence") != ""
    )


def kept_for(records: pl.DataFrame, identity: float) -> np.ndarray:
    """The row that is kept in place of each row. A window never stands in for one of the other class."""
    labels = records["label"].to_numpy() if "label" in records.columns else np.zeros(len(records))
    kept = np.arange(len(records))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        kept[rows] = rows[representatives(records["sequence"][rows].to_list(), identity)]
    return kept


def _has_labels(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with open_source(path) as source:
        kind = identify(source)
        if kind is Kind.TABLE:
            return not {"label", "d_positions"}.isdisjoint(read_table(source).columns)
    return kind is Kind.MODOMICS
