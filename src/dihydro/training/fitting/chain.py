"""The steps of a window recipe: scale → rank → resample → fit. Every fit of one goes through them."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from xgboost import XGBClassifier

from dihydro.errors import TrainingError
from dihydro.features.sums import Doubles
from dihydro.models.window import standardise
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Features, Labels
from dihydro.training.recipes import Recipe
from dihydro.training.recipes.classifiers import make_classifier
from dihydro.training.recipes.estimators import Estimator
from dihydro.training.recipes.resampling import resample


class Chain:
    """A recipe's steps, learned from some training rows. `top` is how many features to keep, or None for all.

    Scaling and ranking are done once, so trying another `top` or other settings repeats only what follows.
    """

    def __init__(self, recipe: Recipe, features: Features, labels: Labels, seed: int) -> None:
        self.recipe, self.labels, self.seed = recipe, labels, seed
        self.scaling = scaling(features) if recipe.scale else None
        self._features = self._scaled(features)

    @cached_property
    def gains(self) -> Doubles:
        return gains(self._features, self.labels)

    def columns(self, top: int | None) -> Indices:
        return ranking(self.gains)[:top] if top else np.arange(self._features.shape[1])

    def training_rows(self, top: int | None) -> tuple[Features, Labels]:
        """What the classifier learns from: scaled, selected and resampled."""
        return resample(self.recipe.resampler, self._selected(self._features, top), self.labels, self.seed)

    def fit(self, top: int | None, settings: Mapping[str, Any], calibrated: bool = True) -> Estimator:
        estimator = make_classifier(self.recipe.classifier, settings, self.seed, calibrated)
        return fit_classifier(self.recipe.classifier, estimator, *self.training_rows(top))

    def transform(self, features: Features, top: int | None) -> Features:
        """Other rows, as the classifier must see them."""
        return self._selected(self._scaled(features), top)

    def _scaled(self, features: Features) -> Features:
        return standardise(features, *self.scaling) if self.scaling else features

    def _selected(self, features: Features, top: int | None) -> Features:
        return features[:, self.columns(top)] if top else features


def scaling(features: Features) -> tuple[Features, Features]:
    """Each column's mean and standard deviation. A constant column is left unscaled."""
    mean, spread = features.mean(axis=0, dtype=np.float64), features.std(axis=0, dtype=np.float64)
    varies = features.max(axis=0) > features.min(axis=0)
    return mean.astype(np.float32), np.where(varies, spread, 1).astype(np.float32)


def gains(features: Features, labels: Labels) -> Doubles:
    """XGBoost's gain of each column, at its default settings. It is 0 if no split uses the column."""
    booster = XGBClassifier(n_jobs=1).fit(features, labels).get_booster()
    found = booster.get_score(importance_type="gain")
    return np.array([found.get(f"f{column}", 0.0) for column in range(features.shape[1])])


def ranking(importances: Doubles) -> Indices:
    """Columns from the most important to the least, ties in column order."""
    return np.argsort(-importances, kind="stable")


def fit_classifier(name: str, estimator: Estimator, features: Any, labels: Labels) -> Estimator:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # max_iter is a setting like any other
            estimator.fit(features, labels)
    except (ValueError, TypeError) as error:  # the libraries check their settings only now
        d = int(labels.sum())
        cause = str(error).strip().partition("\n")[0]
        raise TrainingError(
            f"{name} could not be fitted to {d} D and {len(labels) - d} non-D sites: {cause}"
        ) from error
    return estimator
