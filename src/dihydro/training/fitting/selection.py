"""Choose features and settings by cross-validation inside the training rows."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import xgboost
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer, matthews_corrcoef

from dihydro.errors import TrainingError
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.window import standardise
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset, Features, Labels
from dihydro.training.fitting.gain import gains, ranking
from dihydro.training.recipes import Recipe
from dihydro.training.recipes.classifiers import Estimator, make_classifier
from dihydro.training.recipes.resampling import resample
from dihydro.training.splits import cross_validation

Splits = list[tuple[Indices, Indices]]

IFS_FOLDS = 5
SEARCH_FOLDS = 3
# An SVM's cost grows with the square of its rows, so its settings are compared on a sample.
SVM_SEARCH_ROWS = 2000
_LEAST_OF_A_CLASS = 100


def inner_splits(data: Dataset, rows: Indices, count: int, seed: int) -> Splits:
    """Folds of `rows` that keep similar sequences together, as indices into `rows`."""
    order = np.argsort(rows, kind="stable")
    ascending = replace(data, sites=data.sites[rows[order]], labels=data.labels[rows[order]], held_out=None)
    inner = ascending.subset(ascending.records)
    try:
        splits = [(order[a], order[b]) for a, b in cross_validation(inner, "family", count, seed)]
    except TrainingError:  # fewer families than folds
        splits = []
    labels = data.labels[rows]
    usable = [split for split in splits if all(len(np.unique(labels[side])) == 2 for side in split)]
    if not usable:
        raise TrainingError(
            f"too few unrelated sequences of each class to choose features or settings by {count}-fold "
            'cross-validation; add data, or use a recipe with no search and no "ifs"'
        )
    return usable


def scaling(features: Features) -> tuple[Features, Features]:
    """Each column's mean and standard deviation. A constant column is left unscaled."""
    mean, spread = features.mean(axis=0, dtype=np.float64), features.std(axis=0, dtype=np.float64)
    varies = features.max(axis=0) > features.min(axis=0)
    return mean.astype(np.float32), np.where(varies, spread, 1).astype(np.float32)


def fit_classifier(name: str, estimator: Estimator, features: Features, labels: Labels) -> Estimator:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # max_iter is a setting like any other
            return (
                _boost(estimator, features, labels) if name == "xgboost" else estimator.fit(features, labels)
            )
    except (ValueError, TypeError) as error:  # the libraries check many settings only now
        d = int(labels.sum())
        cause = str(error).strip().splitlines()[0]
        raise TrainingError(
            f"{name} could not be fitted to {d} D and {len(labels) - d} non-D sites: {cause}"
        ) from error


def ifs_curve(
    recipe: Recipe, features: Features, labels: Labels, splits: Splits, seed: int
) -> list[dict[str, float]]:
    """Incremental feature selection: held-out MCC and accuracy with the best 1, 2, 3... features."""
    sizes = _sizes(min(recipe.top or np.inf, features.shape[1]))
    calls = np.zeros((len(sizes), len(labels)), np.int8)
    for training, held_out in splits:
        fitted_on, tested = _scaled(recipe, features[training], features[held_out])
        order = ranking(gains(fitted_on, labels[training]))
        for step, size in enumerate(sizes):
            columns = order[:size]
            try:
                resampled = resample(recipe.resampler, fitted_on[:, columns], labels[training], seed)
                estimator = make_classifier(recipe.classifier, recipe.settings, seed)
                fit_classifier(recipe.classifier, estimator, *resampled)
            except TrainingError:
                # With few features a resampler may leave too little to fit, and then nothing is called.
                if size == sizes[-1]:
                    raise
                continue
            calls[step, held_out] = estimator.predict_proba(tested[:, columns])[:, 1] >= CALL_THRESHOLD
    judged = np.concatenate([held_out for _, held_out in splits])
    truth = labels[judged]
    return [
        {"features": size, "mcc": matthews_corrcoef(truth, row), "acc": float(np.mean(truth == row))}
        for size, row in zip(sizes, calls[:, judged], strict=True)
    ]


def search_settings(
    recipe: Recipe, features: Features, labels: Labels, splits: Splits, top: int | None, seed: int
) -> Mapping[str, Any]:
    """The settings with the best mean held-out AUC when `top` features are kept. The first wins a tie."""
    choices = (dict(zip(recipe.search, values, strict=True)) for values in product(*recipe.search.values()))
    grid = [{**recipe.settings, **choice} for choice in choices]
    totals = np.zeros(len(grid))
    for training, held_out in splits:
        if recipe.classifier == "svm":
            training = _sample(training, labels, seed)
        fitted_on, tested = _scaled(recipe, features[training], features[held_out])
        columns = ranking(gains(fitted_on, labels[training]))[:top] if top else slice(None)
        resampled = resample(recipe.resampler, fitted_on[:, columns], labels[training], seed)
        for index, settings in enumerate(grid):
            estimator = make_classifier(recipe.classifier, settings, seed)
            if recipe.classifier == "svm":  # calibration costs five more fits and cannot change an AUC
                estimator = estimator.estimator
            fit_classifier(recipe.classifier, estimator, *resampled)
            totals[index] += get_scorer("roc_auc")(estimator, tested[:, columns], labels[held_out])
    return grid[int(totals.argmax())]


def _boost(estimator: Estimator, features: Features, labels: Labels) -> Estimator:
    """What `XGBClassifier.fit` does, less its callbacks and copies, which take a quarter of a small fit."""
    matrix = xgboost.DMatrix(features, labels, nthread=1)
    booster = xgboost.Booster(estimator.get_xgb_params(), [matrix])
    if estimator.get_num_boosting_rounds() < 1:
        raise ValueError("n_estimators must be 1 or more")
    for tree in range(estimator.get_num_boosting_rounds()):
        booster.update(matrix, tree)
    estimator._Booster, estimator.n_classes_ = booster, 2
    return estimator


def _scaled(recipe: Recipe, training: Features, held_out: Features) -> tuple[Features, Features]:
    if not recipe.scale:
        return training, held_out
    mean, scale = scaling(training)
    return standardise(training, mean, scale), standardise(held_out, mean, scale)


def _sizes(most: float) -> list[int]:
    """Every number of features up to 50, where the curve is steep, and then steps of a tenth."""
    sizes = [1]
    while sizes[-1] < most:
        sizes.append(int(min(most, sizes[-1] + (1 if sizes[-1] < 50 else sizes[-1] // 10))))
    return sizes


def _sample(rows: Indices, labels: Labels, seed: int) -> Indices:
    """About `SVM_SEARCH_ROWS` of `rows` in the classes' own ratio, unless that leaves too few of one."""
    order = np.random.default_rng(seed).permutation(rows)
    classes = (order[labels[order] == label] for label in (0, 1))
    kept = [each[: max(len(each) * SVM_SEARCH_ROWS // len(rows), _LEAST_OF_A_CLASS)] for each in classes]
    return np.sort(np.concatenate(kept))
