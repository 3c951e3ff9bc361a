"""Relatives on both sides of a fold: those to withhold from its training, and those that remain."""

import numpy as np

from dihydro.sequences import Indices
from dihydro.training.comparing import Mask
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits.groups import genera, labelled, like_any
from dihydro.training.splits.similarity import Likeness
from dihydro.training.splits.split import NEVER_TESTED


def same_genus(data: Dataset, folds: Indices) -> dict[int, Mask]:
    """For each fold, the untested records of the genera that it tests."""
    names, untested = genera(data), folds == NEVER_TESTED
    return {fold: untested & np.isin(names, names[folds == fold]) for fold in range(folds.max() + 1)}


def similar(data: Dataset, folds: Indices, families: Indices, likeness: Likeness) -> dict[int, Mask]:
    """For each fold, the other records that are like one that it tests.

    Only an untested record can be, or one whose family was divided among folds.
    """
    found = {}
    for fold in range(folds.max() + 1):
        own = folds == fold
        suspects = ~own & ((folds == NEVER_TESTED) | np.isin(families, families[own]))
        found[fold] = like_any(data, suspects, own, likeness)
    return found


def like_training(data: Dataset, folds: Indices, withheld: dict[int, Mask], likeness: Likeness) -> Mask:
    """Which tested records are like a labelled one that their fold learns from."""
    found, teaching = np.zeros(len(folds), np.bool_), labelled(data)
    for fold in range(folds.max() + 1):
        own = folds == fold
        found |= like_any(data, own, teaching & ~(own | withheld.get(fold, False)), likeness)
    return found


def like_any_other(data: Dataset, folds: Indices, families: Indices, likeness: Likeness) -> Mask:
    """`like_training` for a jackknife, where any relative is in training and so the families tell."""
    tested = folds != NEVER_TESTED
    found = like_any(data, tested, ~tested & labelled(data), likeness)
    found[tested] |= np.bincount(families[tested])[families[tested]] > 1
    return found
