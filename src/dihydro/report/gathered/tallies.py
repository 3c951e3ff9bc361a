"""Counts of all tRNAs and their calls, by input, lineage and isoacceptor."""

import numpy as np
import polars as pl

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import lineage_names
from dihydro.prediction.score import Scored
from dihydro.trna.sprinzl import COLUMN, D_POSITIONS, columns_of

_GROUPS = ("input", "lineage", "amino_acid", "isotype", "anticodon")


class Tallies:
    """`frame` has a row for each group, with these sums. A pseudogene is only counted as one.

    - `trnas`, `fragments` and `pseudogenes`;
    - for each of `D_POSITIONS`, such as 16: `D16` calls, `U16` uridines, called or not, and `seen16`
      molecules that reach that far;
    - `elsewhere`, the calls at all other positions.
    """

    def __init__(self) -> None:
        self._finished: list[pl.DataFrame] = []  # earlier inputs, which no later batch adds to
        self._open = pl.DataFrame()

    @property
    def frame(self) -> pl.DataFrame:
        return pl.concat([*self._finished, self._open])

    def add(self, scored: Scored, scores: np.ndarray) -> None:
        """`scores` are its `column_scores`."""
        records, found = scored.records, scored.cloverleaves
        working, present = ~found.pseudogene, found.sites >= 0
        first, last = present.argmax(axis=1), present.shape[1] - 1 - present[:, ::-1].argmax(axis=1)
        sums: dict[str, np.ndarray] = {
            "trnas": working & ~found.fragment,
            "fragments": working & found.fragment,
            "pseudogenes": found.pseudogene,
        }
        for label in D_POSITIONS:
            column = COLUMN[label]
            sums[f"D{label}"] = scores[:, column] >= CALL_THRESHOLD
            sums[f"U{label}"] = working & (scores[:, column] >= 0)
            sums[f"seen{label}"] = working & (first <= column) & (column <= last)
        calls = scored.by_molecule.calls()
        elsewhere = calls.molecules[~np.isin(calls.columns, columns_of(D_POSITIONS))]
        sums["elsewhere"] = np.bincount(elsewhere, minlength=len(found))

        numbers = [each.number for each in records.inputs.values()]
        molecules = scored.names.with_columns(
            input=records.input_numbers(scored.record_of),
            lineage=lineage_names(scored.classification.lineages),
            **{name: values.astype(np.int64) for name, values in sums.items()},
        )
        both = [self._open, molecules.select(*_GROUPS, *sums)]
        summed = pl.concat(both, how="diagonal").group_by(_GROUPS, maintain_order=True).sum()
        self._open = summed.filter(pl.col("input") == numbers[-1])
        if len(self._open) < len(summed):
            self._finished.append(summed.filter(pl.col("input") < numbers[-1]))
