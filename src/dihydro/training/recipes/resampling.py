"""Resamplers: they add sites of the rarer class, remove sites that lie among the other class, or both."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from dihydro.errors import TrainingError
from dihydro.training.datasets.labelled_sites import Features, Labels

CLASS_NAMES = ("non-D", "D")

# scikit-learn compares every pair of rows. From about this many a tree is far quicker, unless there are so
# many features that it can rule little out. With fewer rows, ties fall just as in a plain pipeline.
_TREE_FROM_ROWS = 30_000
_TREE_UP_TO_FEATURES = 64


class _Neighbours(NearestNeighbors):
    """The same nearest neighbours, found in a k-d tree where that pays."""

    def fit(self, X: Features, y: None = None) -> "_Neighbours":
        rows, width = X.shape
        pays = rows >= _TREE_FROM_ROWS and width <= _TREE_UP_TO_FEATURES
        # Features take few distinct values, which a split at the median parts badly.
        self.tree_ = KDTree(X, balanced_tree=False) if pays else None
        return super().fit(X)

    def kneighbors(self, X: Features, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        if self.tree_ is None:
            return super().kneighbors(X, n_neighbors, return_distance)
        distances, nearest = self.tree_.query(X, n_neighbors or self.n_neighbors)
        return (distances, nearest) if return_distance else nearest


def _enn(classes: str) -> EditedNearestNeighbours:
    """With the library's default of three neighbours, which a row itself makes four."""
    return EditedNearestNeighbours(sampling_strategy=classes, n_neighbors=_Neighbours(n_neighbors=4))


# The rows of the rarer class that each needs (one, and its neighbours), and its steps from a seed. The last
# two are imbalanced-learn's SMOTEENN and SMOTETomek, spelled out to spare a round of input checks.
RESAMPLERS: dict[str, tuple[int, Callable[[int], Sequence[Any]]]] = {
    "smote": (6, lambda seed: [SMOTE(random_state=seed)]),
    "adasyn": (6, lambda seed: [ADASYN(random_state=seed)]),
    "tomek": (1, lambda _: [TomekLinks()]),
    "enn": (2, lambda _: [_enn("auto")]),
    "smoteenn": (6, lambda seed: [SMOTE(random_state=seed), _enn("all")]),
    "smotetomek": (6, lambda seed: [SMOTE(random_state=seed), TomekLinks(sampling_strategy="all")]),
}


def resample(name: str, features: Features, labels: Labels, seed: int) -> tuple[Features, Labels]:
    """The rows after the resampler `name`, which may be "none". Both classes remain."""
    if name == "none":
        return features, labels
    needed, steps = RESAMPLERS[name]
    counts = np.bincount(labels, minlength=2)
    if counts.min() < needed:
        raise TrainingError(
            f"resampler {name} needs at least {needed} training sites of each class, but a fit has only "
            f'{counts.min()} {CLASS_NAMES[counts.argmin()]}; add data, or set resampler = "none"'
        )
    try:
        for step in steps(seed):
            features, labels = step.fit_resample(features, labels)
    except (RuntimeError, ValueError):
        # ADASYN refuses where it has nothing to add: the classes are even, or they nowhere meet.
        if name != "adasyn":
            raise
    counts = np.bincount(labels, minlength=2)
    if not counts.all():
        raise TrainingError(
            f"resampler {name} removed every {CLASS_NAMES[counts.argmin()]} site, as each has close "
            'neighbours of the other class; check the labels, or set resampler = "smote" or "none"'
        )
    return features, labels
