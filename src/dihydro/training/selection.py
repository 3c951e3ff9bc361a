"""Choose features and settings by cross-validation inside the training rows."""

import warnings
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer, matthews_corrcoef
from sklearn.model_selection import StratifiedGroupKFold

from dihydro.errors import TrainingError
from dihydro.models.window import standardise
from dihydro.sequences import Indices
from dihydro.training.classifiers import Estimator, make_classifier
from dihydro.training.dataset import Features, Labels
from dihydro.training.gain import gains, ranking
from dihydro.training.recipes import Recipe
from dihydro.training.resampling import EmptiedClassError, resample

IFS_FOLDS = 5
SEARCH_FOLDS = 3
# An SVM's cost grows with the square of its rows, so its settings are compared on a sample.
SVM_SEARCH_ROWS = 2000
_LEAST_OF_A_CLASS = 100


class Rows(NamedTuple):
    """Training rows. Those of one group are alike, and stay together in the inner folds."""

    features: Features
    labels: Labels
    groups: Indices

    def take(self, rows: Indices) -> "Rows":
        return Rows(self.features[rows], self.labels[rows], self.groups[rows])


def scaling(features: Features) -> tuple[Features, Features]:
    """Each column's mean and standard deviation. A constant column is left unscaled."""
    mean, spread = features.mean(axis=0, dtype=np.float64), features.std(axis=0, dtype=np.float64)
    varies = features.max(axis=0) > features.min(axis=0)
    return mean.astype(np.float32), np.where(varies, spread, 1).astype(np.float32)


def fit_classifier(name: str, estimator: Estimator, features: Features, labels: Labels) -> Estimator:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # max_iter is a setting like any other
            return estimator.fit(features, labels)
    except (ValueError, TypeError) as error:  # the libraries check many settings only now
        d = int(labels.sum())
        cause = str(error).strip().splitlines()[0]
        raise TrainingError(
            f"{name} could not be fitted to {d} D and {len(labels) - d} non-D sites: {cause}"
        ) from error


def ifs_curve(recipe: Recipe, rows: Rows, seed: int) -> list[dict[str, float]]:
    """Incremental feature selection: held-out MCC and accuracy with the best 1, 2, 3... features."""
    sizes = _sizes(min(recipe.top or np.inf, rows.features.shape[1]))
    calls = np.zeros((len(sizes), len(rows.labels)), np.int8)
    for training, held_out in _inner_splits(rows, IFS_FOLDS, seed):
        fitted_on, tested = _scaled(recipe, rows.features[training], rows.features[held_out])
        order = ranking(gains(fitted_on, rows.labels[training]))
        for step, size in enumerate(sizes):
            columns = order[:size]
            try:
                resampled = resample(recipe.resampler, fitted_on[:, columns], rows.labels[training], seed)
            except EmptiedClassError:  # too few features to tell the classes apart, so nothing is called
                continue
            estimator = make_classifier(recipe.classifier, recipe.settings, seed)
            fit_classifier(recipe.classifier, estimator, *resampled)
            calls[step, held_out] = estimator.predict_proba(tested[:, columns])[:, 1] >= 0.5
    return [
        {"features": size, "mcc": matthews_corrcoef(rows.labels, row), "acc": np.mean(rows.labels == row)}
        for size, row in zip(sizes, calls, strict=True)
    ]


def search_settings(recipe: Recipe, rows: Rows, top: int | None, seed: int) -> Mapping[str, Any]:
    """The settings with the best mean held-out AUC when `top` features are kept. The first wins a tie."""
    keys = list(recipe.search)
    grid = [
        {**recipe.settings, **dict(zip(keys, values, strict=True))}
        for values in product(*recipe.search.values())
    ]
    if recipe.classifier == "svm":
        rows = rows.take(_sample(rows.labels, seed))
    totals = np.zeros(len(grid))
    for training, held_out in _inner_splits(rows, SEARCH_FOLDS, seed):
        if np.ptp(rows.labels[held_out]) == 0:
            continue
        fitted_on, tested = _scaled(recipe, rows.features[training], rows.features[held_out])
        columns = ranking(gains(fitted_on, rows.labels[training]))[:top] if top else slice(None)
        resampled = resample(recipe.resampler, fitted_on[:, columns], rows.labels[training], seed)
        for index, settings in enumerate(grid):
            estimator = make_classifier(recipe.classifier, settings, seed)
            if recipe.classifier == "svm":  # calibration costs five more fits and cannot change an AUC
                estimator = estimator.estimator
            fit_classifier(recipe.classifier, estimator, *resampled)
            totals[index] += get_scorer("roc_auc")(estimator, tested[:, columns], rows.labels[held_out])
    return grid[int(totals.argmax())]


def _inner_splits(rows: Rows, count: int, seed: int) -> list[tuple[Indices, Indices]]:
    fewest = min(len(np.unique(rows.groups[rows.labels == label])) for label in (0, 1))
    if fewest < count:
        raise TrainingError(
            f"choosing features or settings needs {count} unrelated sequences of each class to "
            f'cross-validate on, but one class has only {fewest}; add data, or drop search and "ifs"'
        )
    return list(StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(*rows))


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


def _sample(labels: Labels, seed: int) -> Indices:
    """About `SVM_SEARCH_ROWS` rows in the classes' own ratio, unless that would leave too few of one."""
    order = np.random.default_rng(seed).permutation(len(labels))
    classes = (order[labels[order] == label] for label in (0, 1))
    kept = [rows[: max(len(rows) * SVM_SEARCH_ROWS // len(labels), _LEAST_OF_A_CLASS)] for rows in classes]
    return np.sort(np.concatenate(kept))
