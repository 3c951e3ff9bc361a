"""Choose features and settings by cross-validation inside the training rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, matthews_corrcoef

from dihydro.errors import TrainingError
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset, Features, Labels
from dihydro.training.fitting.chain import Chain
from dihydro.training.recipes import Recipe
from dihydro.training.splits import cross_validation

Splits = list[tuple[Indices, Indices]]
IfsCurve = list[dict[str, float]]
Tick = Callable[[], None]  # called after each fit

IFS_FOLDS = 5  # as in Dou et al.
SEARCH_FOLDS = 3  # a search fits every combination in each, so it gets fewer
# An SVM's cost grows with the square of its rows, so its settings are compared on a sample.
SVM_SEARCH_ROWS = 2000
_LEAST_OF_A_CLASS = 100  # in that sample, so that a rare class still has a say
_EVERY_SIZE_UP_TO = 50  # features: so far the curve of incremental selection is steep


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


def ifs_sizes(recipe: Recipe, width: int) -> list[int]:
    """The numbers of features to try: each at first, and then steps of a tenth."""
    most, sizes = min(recipe.top or width, width), [1]
    while sizes[-1] < most:
        step = 1 if sizes[-1] < _EVERY_SIZE_UP_TO else sizes[-1] // 10
        sizes.append(int(min(most, sizes[-1] + step)))
    return sizes


def ifs_curve(
    recipe: Recipe, features: Features, labels: Labels, splits: Splits, seed: int, tick: Tick
) -> IfsCurve:
    """Incremental feature selection: held-out MCC and accuracy with the best 1, 2, 3... features."""
    sizes = ifs_sizes(recipe, features.shape[1])
    calls = np.zeros((len(sizes), len(labels)), np.int8)
    for training, held_out in splits:
        chain = Chain(recipe, features[training], labels[training], seed)
        for step, size in enumerate(sizes):
            try:
                estimator = chain.fit(size, recipe.settings)
            except TrainingError:
                # With few features a resampler may leave too little to fit, and then nothing is called.
                if size == sizes[-1]:
                    raise
            else:
                scores = estimator.predict_proba(chain.transform(features[held_out], size))[:, 1]
                calls[step, held_out] = scores >= CALL_THRESHOLD
            tick()
    judged = np.concatenate([held_out for _, held_out in splits])
    truth = labels[judged]
    return [
        {"features": size, "mcc": matthews_corrcoef(truth, row), "acc": float(np.mean(truth == row))}
        for size, row in zip(sizes, calls[:, judged], strict=True)
    ]


def settings_to_try(recipe: Recipe) -> list[dict[str, Any]]:
    choices = (dict(zip(recipe.search, values, strict=True)) for values in product(*recipe.search.values()))
    return [{**recipe.settings, **choice} for choice in choices]


def search_settings(
    recipe: Recipe, features: Features, labels: Labels, splits: Splits, top: int | None, seed: int, tick: Tick
) -> Mapping[str, Any]:
    """The settings with the best mean held-out AUC when `top` features are kept. The first wins a tie."""
    grid = settings_to_try(recipe)
    totals = np.zeros(len(grid))
    for training, held_out in splits:
        if recipe.classifier == "svm":
            training = _sample(training, labels, seed)
        chain = Chain(recipe, features[training], labels[training], seed)
        tested = chain.transform(features[held_out], top)
        for index, settings in enumerate(grid):
            estimator = chain.fit(top, settings, calibrated=False)  # which could not change an AUC
            totals[index] += get_scorer("roc_auc")(estimator, tested, labels[held_out])
            tick()
    return grid[int(totals.argmax())]


def _sample(rows: Indices, labels: Labels, seed: int) -> Indices:
    """About `SVM_SEARCH_ROWS` of `rows` in the classes' own ratio, unless that leaves too few of one."""
    order = np.random.default_rng(seed).permutation(rows)
    classes = (order[labels[order] == label] for label in (0, 1))
    kept = [each[: max(len(each) * SVM_SEARCH_ROWS // len(rows), _LEAST_OF_A_CLASS)] for each in classes]
    return np.sort(np.concatenate(kept))
