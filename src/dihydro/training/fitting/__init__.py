"""Fit a recipe to a data set, or to some of its rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xgboost
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from dihydro.errors import LimitError, TrainingError, UsageError
from dihydro.features.encoders import encode, feature_names
from dihydro.features.windows import cut_windows
from dihydro.models.window import Member, WindowModel, standardise
from dihydro.sequences import Indices
from dihydro.training.datasets import DATA_SETS, load_data
from dihydro.training.datasets.labelled_sites import Dataset, Features, Labels
from dihydro.training.fitting.gain import gains, ranking
from dihydro.training.fitting.selection import (
    IFS_FOLDS,
    SEARCH_FOLDS,
    Splits,
    fit_classifier,
    ifs_curve,
    inner_splits,
    scaling,
    search_settings,
)
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.training.recipes.classifiers import export, make_classifier
from dihydro.training.recipes.resampling import CLASS_NAMES, resample
from dihydro.version import __version__

MAX_FEATURE_VALUES = 500_000_000  # 2 GB, of which a fit makes several copies
MAX_SEED = 2**32 - 1
_LIBRARIES = ("numpy", "scikit-learn", "imbalanced-learn")


class Learner(Protocol):
    """A recipe bound to a data set. Whatever needs no labels is computed once, and serves every fold."""

    def fit(self, rows: Indices, seed: int) -> Any:
        """A model that has learned from these rows alone."""

    def score(self, model: Any, rows: Indices, lineage_given: bool = False) -> NDArray[np.float64]:
        """The model's probability of D for these rows."""


class WindowLearner:
    """The learner of recipes that see a window. The window narrows to the data's, if that is shorter."""

    def __init__(self, recipe: Recipe, data: Dataset) -> None:
        self.recipe, self.data, self.parts = recipe, data, recipe.parts()
        self.window = min(recipe.window_length(), data.window or recipe.window_length())
        self.names = [feature_names(part.encoders, self.window) for part in self.parts]
        if len(data) * (width := sum(map(len, self.names))) > MAX_FEATURE_VALUES:
            raise LimitError(
                f"{len(data):,} sites of {width:,} features are past the limit of {MAX_FEATURE_VALUES:,} "
                "values; use fewer sites, fewer encoders or a shorter window"
            )
        windows = cut_windows(data.batch, data.sites, self.window)
        self.features = [np.ascontiguousarray(encode(windows, part.encoders)) for part in self.parts]

    def fit(self, rows: Indices, seed: int) -> WindowModel:
        rows = np.arange(len(self.data))[rows]
        labels = self.data.labels[rows]
        require_both_classes(labels)
        splits = cache(partial(inner_splits, self.data, rows, seed=seed))  # by the number of folds
        # Sums and ties in the libraries depend on how many threads share them.
        with _thread_pools().limit(limits=1):
            fitted = [
                _fit_member(part, features[rows], labels, splits, names, seed)
                for part, features, names in zip(self.parts, self.features, self.names, strict=True)
            ]
        members, reports = zip(*fitted, strict=True)
        return WindowModel(self.window, members, self.recipe.combine, {"members": list(reports)})

    def score(self, model: WindowModel, rows: Indices, lineage_given: bool = False) -> NDArray[np.float64]:
        return model.score_features([features[rows] for features in self.features])


def make_learner(recipe: Recipe, data: Dataset) -> Learner:
    if recipe.kind == "windows":
        return WindowLearner(recipe, data)
    from dihydro.training.fitting.trna_learner import (  # these may use window recipes
        PositionRuleLearner,
        TrnaLearner,
    )

    return TrnaLearner(recipe, data) if recipe.kind == "trna" else PositionRuleLearner(recipe, data)


def train(data: Dataset | str | Path, recipe: Recipe | str | Path, seed: int = 0) -> Any:
    """A model fitted to all of `data`, whose metadata says how it was made."""
    if not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
        raise UsageError(f"the seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}")
    recipe, data = load_recipe(recipe), load_data(data)
    require_both_classes(data.labels)
    model = make_learner(recipe, data).fit(np.arange(len(data)), seed)
    libraries = {name: version(name) for name in _LIBRARIES}
    metadata = {
        "recipe": {"name": recipe.name, **recipe.as_dict()},
        "data": _describe(data),
        "seed": int(seed),
        "versions": {"dihydro": __version__, **libraries, "xgboost": xgboost.__version__},
    }
    return replace(model, metadata=metadata | model.metadata)


def require_both_classes(labels: Labels) -> None:
    counts = np.bincount(labels, minlength=2)
    if not counts.all():
        raise TrainingError(
            f"training needs both D and non-D sites, but none of these {len(labels):,} sites is "
            f"{CLASS_NAMES[counts.argmin()]}; check the labels, or add sites of that class"
        )


def _fit_member(
    recipe: Recipe,
    features: Features,
    labels: Labels,
    splits: Callable[[int], Splits],
    names: list[str],
    seed: int,
) -> tuple[Member, dict[str, Any]]:
    """One classifier with its columns and scaling, and a report of what was chosen for it."""
    report: dict[str, Any] = {"classifier": recipe.classifier}
    top = recipe.top
    if recipe.selection == "ifs":
        report["ifs_curve"] = ifs_curve(recipe, features, labels, splits(IFS_FOLDS), seed)
        top = max(report["ifs_curve"], key=lambda point: point["mcc"])["features"]
    settings = recipe.settings
    if recipe.search:
        settings = search_settings(recipe, features, labels, splits(SEARCH_FOLDS), top, seed)

    columns = np.arange(len(names))
    mean = scale = None
    if recipe.scale:
        mean, scale = scaling(features)
        features = standardise(features, mean, scale)
    if top:
        importances = gains(features, labels)
        report["importances"] = {names[i]: float(importances[i]) for i in np.flatnonzero(importances)}
        columns = ranking(importances)[:top]
        features = features[:, columns]
        mean, scale = (None if values is None else values[columns] for values in (mean, scale))

    estimator = make_classifier(recipe.classifier, settings, seed)
    fit_classifier(recipe.classifier, estimator, *resample(recipe.resampler, features, labels, seed))
    report |= {"settings": dict(settings), "features": [names[column] for column in columns]}
    return Member(recipe.encoders, columns, mean, scale, export(estimator)), report


def _describe(data: Dataset) -> dict[str, Any]:
    d = int(data.labels.sum())
    counts = {data.kind: len(data.batch), "sites": len(data), "d_sites": d, "non_d_sites": len(data) - d}
    credit = {"credit": DATA_SETS[data.name].credit} if data.name in DATA_SETS else {}
    return {"name": data.name, **counts, "sha256": data.digest(), **credit}


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding them takes longer than a small fit
