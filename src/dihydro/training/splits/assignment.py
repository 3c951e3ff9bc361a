"""Share groups out among folds, so that the folds come out even."""

import numpy as np
from numpy.typing import ArrayLike

from dihydro.errors import TrainingError
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset, Labels

FOLDS = 5
_LEAST_BLUR = 0.25  # a group passes for this share of its size at least, so large ones still come early
_TIE_BREAK = 1e-9  # the weight of a class that a group lacks: too little to decide anything but a tie


def fold_count(groups: ArrayLike, asked: int | None, what: str) -> int:
    """The number of folds. By default few groups get a fold each."""
    found = len(np.unique(groups))
    if found < (asked or 2):
        remedy = "ask for fewer folds" if found > 1 else "add unrelated data, or choose another protocol"
        raise TrainingError(f"{asked or 2} folds need as many {what}, but the data hold {found}; {remedy}")
    return asked or min(FOLDS, found)


def by_size(groups: ArrayLike, count: int, seed: int = 0, parts: Indices | None = None) -> Indices:
    """The fold of each item: groups go largest first to the smallest fold, ties by their names as text.

    Any seed but 0 blurs the sizes that set the order, and so gives other folds. The `parts` take turns, so
    that the folds of each do not depend on those after it.
    """
    names = np.asarray(groups).astype(str)
    parts = np.zeros(len(names), np.int64) if parts is None else parts
    random, filled = np.random.default_rng(seed), np.zeros(count)
    fold_of: dict[str, int] = {}
    for part in np.unique(parts):
        members, sizes = np.unique(names[parts == part], return_counts=True)
        blur = random.uniform(_LEAST_BLUR, 1, len(sizes)) if seed else 1
        for group in np.argsort(-sizes * blur, kind="stable"):
            fold = fold_of.setdefault(members[group], int(filled.argmin()))
            filled[fold] += sizes[group]
    return np.array([fold_of[name] for name in names], np.int64)


def by_class(data: Dataset, groups: Indices, count: int, seed: int) -> Indices:
    """The fold of each record, chosen by `stratified_folds` from the labels of its sites."""
    folds = np.zeros(len(groups), np.int64)
    folds[data.records] = stratified_folds(groups[data.records], data.labels, count, seed)
    return folds


def stratified_folds(groups: Indices, labels: Labels, count: int, seed: int = 0) -> Indices:
    """The fold of each row. Groups stay whole, and each fold gets about the same share of both classes."""
    group_of = np.unique(groups, return_inverse=True)[1]
    sizes = np.stack([np.bincount(group_of, labels == label) for label in (0, 1)], axis=1)
    shares = sizes / np.maximum(sizes.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    filled, folds = np.zeros((count, 2)), np.empty(len(shares), np.int64)
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        # The fold with least of the group's own classes; the emptiest of those in a tie.
        folds[group] = (filled @ (shares[group] / shares[group].sum() + _TIE_BREAK)).argmin()
        filled[folds[group]] += shares[group]
    return folds[group_of]
