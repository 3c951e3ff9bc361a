"""Score recipes on sites that they did not learn from, and tabulate how they did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dihydro.errors import TrainingError, UsageError
from dihydro.formats.output.writers import round_scores
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.sequences import Indices
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation.metrics import METRICS, Floats, bootstrap, interval, measure
from dihydro.training.evaluation.parallel import Progress, run_all
from dihydro.training.fitting import Learner, make_learner, require_both_classes
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.training.splits import Split, check_protocol, cross_validation, independent_test

AnyData = Dataset | str | Path
AnyRecipe = Recipe | str | Path
IfsCurve = list[dict[str, float]]

_MOST_TASKS = 100  # a jackknife's folds travel to the workers in this many bundles


class HeldOut(NamedTuple):
    """What one recipe made of the tested rows, in their order."""

    scores: Floats  # from the sequence alone
    scores_given_lineage: Floats | None = None
    ifs_curves: Sequence[IfsCurve] = ()  # one for each fold, if the recipe selects incrementally


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Held-out scores under one split, and the tables that follow from them."""

    split: Split
    recipes: Sequence[Recipe]
    held_out: Mapping[str, HeldOut]
    seed: int = 0
    lineage_given: bool = False

    @cached_property
    def labels(self) -> np.ndarray:
        return self.split.data.labels[self.split.tested]

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """Rounded as they are written, so that every figure can be recomputed from the predictions."""
        return {
            name: round_scores(given if self.lineage_given and given is not None else alone)
            for name, (alone, given, _) in self.held_out.items()
        }

    @cached_property
    def sites(self) -> pl.DataFrame:
        """The tested sites, with what is known of each."""
        split, data = self.split, self.split.data
        records = data.records[split.tested]
        texts = {"sequence_id": data.batch.ids, "species": data.species, "lineage": data.lineage}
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


def evaluate(
    data: AnyData,
    recipes: AnyRecipe | Sequence[AnyRecipe],
    protocol: str | None = None,
    *,
    test: AnyData | None = None,
    folds: int | None = None,
    seed: int = 0,
    lineage_given: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate recipes on `data` (by family, unless told otherwise), or train on it and score `test`.

    Everything that a recipe learns is learned anew in each fold. It is told the lineage of the sequences
    that it scores only if `lineage_given`.
    """
    loaded = load_recipes(recipes)
    if test is None:
        check_protocol(protocol or "family", folds)
    elif protocol not in (None, "test") or folds is not None:
        raise UsageError("test data take the place of cross-validation; leave out the protocol and the folds")
    data = load_data(data)
    require_both_classes(data.labels)
    if test is None:
        split = cross_validation(data, protocol or "family", folds, seed)
    else:
        split = independent_test(data, load_data(test))
    if lineage_given and not any(split.data.lineage[record] for record in split.data.records[split.tested]):
        raise TrainingError(
            "the lineage cannot be given, as no tested record has one; add a column 'lineage'"
        )
    return evaluate_split(split, loaded, seed, lineage_given, threads, progress)


def load_recipes(recipes: AnyRecipe | Sequence[AnyRecipe]) -> list[Recipe]:
    """Recipes with distinct names. One that is asked for twice is kept once."""
    named: dict[str, Recipe] = {}
    for recipe in map(load_recipe, [recipes] if isinstance(recipes, AnyRecipe) else recipes):
        if named.setdefault(recipe.name, recipe) != recipe:
            raise UsageError(
                f'two different recipes are named {recipe.name!r}; give one another, as name = "mine"'
            )
    if not named:
        raise UsageError("name at least one recipe")
    return list(named.values())


def evaluate_split(
    split: Split,
    recipes: Sequence[Recipe],
    seed: int = 0,
    lineage_given: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Like `evaluate`, for a split that is already made."""
    _check_folds(split)
    bundles = np.array_split(np.arange(len(split)), min(len(split), _MOST_TASKS))
    learners = {recipe.name: make_learner(recipe, split.data) for recipe in recipes}
    tasks = [
        (name, learner, split, bundle, seed, lineage_given)
        for name, learner in learners.items()
        for bundle in bundles
    ]
    scores = {name: np.full((2, len(split.data)), np.nan) for name in learners}
    curves: dict[str, list[IfsCurve]] = {name: [] for name in learners}
    for bundle in run_all(_run_folds, tasks, threads, progress):
        for name, rows, fold_scores, curve in bundle:
            scores[name][:, rows] = fold_scores
            curves[name] += [curve] if curve else []
    held_out = {
        name: HeldOut(alone[split.tested], given[split.tested] if lineage_given else None, curves[name])
        for name, (alone, given) in scores.items()
    }
    return Evaluation(split, recipes, held_out, seed, lineage_given)


def _run_folds(
    name: str, learner: Learner, split: Split, folds: Indices, seed: int, lineage_given: bool
) -> list[tuple[str, Indices, list[Floats], IfsCurve | None]]:
    results = []
    for fold in folds:
        training, tested = split.rows(fold)
        try:
            model = learner.fit(training, seed)
        except TrainingError as error:
            raise TrainingError(f"recipe {name}, fold {fold}: {error}") from None
        alone = learner.score(model, tested)
        given = learner.score(model, tested, lineage_given=True) if lineage_given else alone
        first_member = model.metadata.get("members", [{}])[0]
        results.append((name, tested, [alone, given], first_member.get("ifs_curve")))
    return results


def _check_folds(split: Split) -> None:
    """Refuse before any fit a split in which some fold cannot learn."""
    if not len(split.tested):
        raise TrainingError("the test data hold no uridine to score")
    for training, _ in split:
        counts = np.bincount(split.data.labels[training], minlength=2)
        if not counts.all():
            raise TrainingError(
                f"under the protocol {split.protocol}, one fold would have no "
                f"{('non-D', 'D')[counts.argmin()]} site to learn from, as they all lie in records that it "
                "tests or in similar ones; add such sites from unrelated sequences"
            )


def _table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
