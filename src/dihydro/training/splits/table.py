"""The folds as a table, for a model that is trained elsewhere."""

import polars as pl

from dihydro.training.splits.groups import labelled
from dihydro.training.splits.split import NEVER_TESTED, Split


def folds_table(split: Split) -> pl.DataFrame:
    """`id`, `position`, `label` and `fold` of each labelled site. The fold is null where none tests it.

    If any fold withholds a record, `withheld_from` lists those folds, and a molecule with no labelled site
    gets a row too.
    """
    data = split.data
    sites = pl.DataFrame(
        {
            "record": data.records,
            "position": data.batch.positions_of(data.sites, data.records),
            "label": data.labels,
        }
    )
    records = pl.DataFrame({"id": pl.Series(split.ids, dtype=pl.String), "fold": split.folds})
    records = records.with_columns(pl.col("fold").replace(NEVER_TESTED, None), record=pl.int_range(pl.len()))
    if split.withheld:
        marks = [pl.when(pl.Series(mask)).then(pl.lit(str(fold))) for fold, mask in split.withheld.items()]
        listed = pl.concat_str(marks, separator=";", ignore_nulls=True).replace("", None)
        records = records.with_columns(withheld_from=listed)
    shown = labelled(data) | ((split.folds == NEVER_TESTED) & bool(split.withheld))
    table = records.filter(shown).join(sites, "record", "left").sort("record", "position")
    return table.select("id", "position", "label", pl.exclude("id", "position", "label", "record"))
