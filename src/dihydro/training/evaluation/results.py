"""Held-out scores, and the tables that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dihydro.formats.output.writers import round_scores
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.sequences import Indices
from dihydro.training.evaluation.entrants import Entrant
from dihydro.training.evaluation.metrics import METRICS, Floats, bootstrap, interval, measure
from dihydro.training.fitting.selection import IfsCurve
from dihydro.training.splits.split import Split

TOGETHER = ", species together"  # after a recipe's name, for its row with each species as one input


class HeldOut(NamedTuple):
    """What one entrant made of the tested rows, in their order. A way that was not asked for is None."""

    scores: Floats  # from each sequence alone
    scores_given_lineage: Floats | None = None
    scores_together: Floats | None = None  # with each species' tRNAs as one input
    scores_together_given_lineage: Floats | None = None
    ifs_curves: Sequence[IfsCurve] = ()  # one for each fold, if the recipe selects incrementally


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Held-out scores under one split. Each table is computed when it is first asked for."""

    split: Split
    recipes: Sequence[Entrant]
    held_out: Mapping[str, HeldOut]
    seed: int = 0
    lineage_given: bool = False

    @cached_property
    def labels(self) -> np.ndarray:
        return self.split.data.labels[self.split.tested]

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """As they are written, so that every figure can be recomputed from the predictions.

        Outside scores keep all their digits: rounding would tie those of a network that is sure of itself.
        """
        shown, outside = {}, {each.name for each in self.recipes if each.kind == "scores"}
        for name, each in self.held_out.items():
            alone, together = each.scores, each.scores_together
            if self.lineage_given and each.scores_given_lineage is not None:
                alone, together = each.scores_given_lineage, each.scores_together_given_lineage
            shown[name] = alone if name in outside else round_scores(alone)
            if together is not None:
                shown[name + TOGETHER] = round_scores(together)
        return shown

    @cached_property
    def sites(self) -> pl.DataFrame:
        """The tested sites, with what is known of each."""
        split, data = self.split, self.split.data
        records = data.records[split.tested]
        texts = {"sequence_id": split.ids, "species": data.species, "lineage": data.lineage}
        return pl.DataFrame(
            {
                **{name: pl.Series(list(values), dtype=pl.String)[records] for name, values in texts.items()},
                "position": data.batch.positions_of(data.sites[split.tested], records),
                "group": split.groups[records],
                "fold": split.folds[records],
                "resembles_training": split.resembles[records].astype(np.int8),
                "label": self.labels,
            }
        ).select("sequence_id", "position", pl.exclude("sequence_id", "position"))

    @cached_property
    def predictions(self) -> pl.DataFrame:
        """A row for each recipe and tested site."""
        call = pl.when(pl.col("score") >= CALL_THRESHOLD).then(pl.lit("D")).otherwise(pl.lit("U"))
        return pl.concat(
            self.sites.select(pl.lit(name).alias("recipe"), pl.all(), score=scores).with_columns(call=call)
            for name, scores in self.scores.items()
        )

    @cached_property
    def metrics(self) -> pl.DataFrame:
        """A row for each recipe, pooled over the folds."""
        return _table(self._measure(np.arange(len(self.labels)), self._resampled))

    @cached_property
    def differences(self) -> pl.DataFrame:
        """Each metric of each recipe minus that of each later one, with a paired interval."""
        values = {row["recipe"]: row for row in self.metrics.fill_null(np.nan).iter_rows(named=True)}
        rows = [
            (
                first,
                second,
                metric,
                values[first][metric] - values[second][metric],
                *interval(self._resampled[first][metric] - self._resampled[second][metric]),
            )
            for first, second in combinations(self.scores, 2)
            for metric in METRICS
        ]
        schema = dict.fromkeys(["recipe", "versus", "metric"], pl.String)
        numbers = dict.fromkeys(["difference", "low", "high"], pl.Float64)
        return pl.DataFrame(rows, {**schema, **numbers}, orient="row").fill_nan(None)

    @cached_property
    def by_species(self) -> pl.DataFrame:
        return self._by("species")

    @cached_property
    def by_lineage(self) -> pl.DataFrame:
        return self._by("lineage")

    @cached_property
    def by_resemblance(self) -> pl.DataFrame:
        """The sites that resemble their training data (1), apart from those that do not (0)."""
        return self._by("resembles_training")

    @cached_property
    def _resampled(self) -> dict[str, dict[str, Floats]]:
        return self._resample(np.arange(len(self.labels)))

    def _resample(self, rows: Indices) -> dict[str, dict[str, Floats]]:
        scores = {name: values[rows] for name, values in self.scores.items()}
        return bootstrap(self.labels[rows], scores, self.sites["group"].to_numpy()[rows], self.seed)

    def _measure(self, rows: Indices, resampled: Mapping[str, Mapping[str, Floats]]) -> list[dict[str, Any]]:
        return [
            {
                "recipe": name,
                "protocol": self.split.protocol,
                **measure(self.labels[rows], scores[rows]),
                **{
                    f"{metric}_{end}": value
                    for metric in METRICS
                    for end, value in zip(("low", "high"), interval(resampled[name][metric]), strict=True)
                },
                "groups": self.sites["group"][rows].n_unique(),
                "resembling": self.sites["resembles_training"][rows].mean(),
            }
            for name, scores in self.scores.items()
        ]

    def _by(self, column: str) -> pl.DataFrame:
        """The metrics for each value of a column of `sites`, the commonest first. Empty if none is known."""
        parts = self.sites.with_row_index().group_by(column).agg("index")
        if self.sites[column].is_null().all():
            return self.metrics.clear().insert_column(1, self.sites[column].clear())
        rows = []
        for value, index in parts.sort(
            pl.col("index").list.len(), column, descending=[True, False]
        ).iter_rows():
            part = np.array(index)
            whole = len(part) == len(self.labels)
            measured = self._measure(part, self._resampled if whole else self._resample(part))
            rows += [{"recipe": None, column: value} | row for row in measured]
        return _table(rows)


def _table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
