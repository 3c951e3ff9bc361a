"""Counts by isoacceptor, which an `Organism` does not keep, for the first organisms of a run."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.columns import lineage_names
from dihydro.prediction.organism import Organism, TrnaSet
from dihydro.prediction.score import Scored
from dihydro.trna.sprinzl import COLUMN, D_POSITIONS

MAX_TALLIED = 100  # organisms, whose overviews take about 3 kB each
_GROUPS = ("organism", "lineage", "isotype", "anticodon")

# An isoacceptor's `isotype`, `anticodon` and number of `molecules`. For each of D_POSITIONS, such as 16,
# also `D16` calls, `U16` uridines, called or not, and `seen16` molecules that reach that far.
Tally = Mapping[str, Any]


class Tallied(NamedTuple):
    organism: Organism
    trnas: TrnaSet
    tallies: Sequence[Tally]


class Tallies:
    def __init__(self) -> None:
        self._sums = pl.DataFrame(schema=dict.fromkeys(_GROUPS, pl.Null))

    def add(self, scored: Scored, scores: np.ndarray) -> None:
        """`scores` are its `column_scores`."""
        rows = np.flatnonzero(~scored.cloverleaves.pseudogene & (scored.organism_of < MAX_TALLIED))
        if not len(rows):
            return
        present = scored.cloverleaves.sites[rows] >= 0
        counts: dict[str, Any] = {"molecules": np.ones(len(rows))}
        for label in D_POSITIONS:
            column = COLUMN[label]
            counts[f"D{label}"] = scores[rows, column] >= CALL_THRESHOLD
            counts[f"U{label}"] = scores[rows, column] >= 0
            counts[f"seen{label}"] = present[:, : column + 1].any(axis=1) & present[:, column:].any(axis=1)
        molecules = scored.names[rows, ["isotype", "anticodon"]].with_columns(
            organism=scored.organism_of[rows],
            lineage=lineage_names(scored.classification.lineages[rows]),
            **{name: values.astype(np.int64) for name, values in counts.items()},
        )
        self._sums = pl.concat([self._sums, molecules], how="diagonal_relaxed").group_by(_GROUPS).sum()

    def by_set(self, organisms: Sequence[Organism]) -> list[Tallied]:
        """The sets of tRNAs that were tallied, given all the organisms of the run."""
        tallies = self._sums.rows_by_key(["organism", "lineage"], named=True)
        numbered = enumerate(organism for organism in organisms if not organism.problem)
        return [
            Tallied(organism, each, tallies[number, each.lineage])
            for number, organism in numbered
            for each in organism.sets
            if each.lineage and number < MAX_TALLIED
        ]
