"""Resamplers: they add sites of the rarer class, remove sites that lie among the other class, or both."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks

from dihydro.errors import TrainingError
from dihydro.training.datasets.labelled_sites import Features, Labels

CLASS_NAMES = ("non-D", "D")

# The rows of the rarer class that each needs (one, and its neighbours), and its steps from a seed. The last
# two are imbalanced-learn's SMOTEENN and SMOTETomek, spelled out to spare a round of input checks.
RESAMPLERS: dict[str, tuple[int, Callable[[int], Sequence[Any]]]] = {
    "smote": (6, lambda seed: [SMOTE(random_state=seed)]),
    "adasyn": (6, lambda seed: [ADASYN(random_state=seed)]),
    "tomek": (1, lambda _: [TomekLinks()]),
    "enn": (2, lambda _: [EditedNearestNeighbours()]),
    "smoteenn": (
        6,
        lambda seed: [SMOTE(random_state=seed), EditedNearestNeighbours(sampling_strategy="all")],
    ),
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
