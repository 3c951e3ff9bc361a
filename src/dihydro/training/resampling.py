"""Resamplers that even out the classes of the training rows."""

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks

from dihydro.errors import TrainingError
from dihydro.training.dataset import Features, Labels

# Each resampler, with the rows of the rarer class that it needs: one, and its neighbours.
RESAMPLERS = {
    "smote": (SMOTE, 6),
    "adasyn": (ADASYN, 6),
    "tomek": (TomekLinks, 1),
    "enn": (EditedNearestNeighbours, 2),
    "smoteenn": (SMOTEENN, 6),
    "smotetomek": (SMOTETomek, 6),
}
CLASS_NAMES = ("non-D", "D")


class EmptiedClassError(TrainingError):
    """A resampler that drops noisy rows found nothing else in one class."""


def resample(name: str, features: Features, labels: Labels, seed: int) -> tuple[Features, Labels]:
    """The rows after the resampler `name`, which may be "none". Both classes remain."""
    if name == "none":
        return features, labels
    sampler_class, needed = RESAMPLERS[name]
    counts = np.bincount(labels, minlength=2)
    if counts.min() < needed:
        raise TrainingError(
            f"resampler {name} needs at least {needed} training sites of each class, but a fit has only "
            f'{counts.min()} {CLASS_NAMES[counts.argmin()]}; add data, or set resampler = "none"'
        )
    sampler = sampler_class()
    if hasattr(sampler, "random_state"):
        sampler.random_state = seed
    try:
        features, labels = sampler.fit_resample(features, labels)
    except (RuntimeError, ValueError):
        # ADASYN refuses where it has nothing to add: the classes are even, or they nowhere meet.
        if name != "adasyn":
            raise
    counts = np.bincount(labels, minlength=2)
    if not counts.all():
        raise EmptiedClassError(
            f"resampler {name} removed every {CLASS_NAMES[counts.argmin()]} site, as each has close "
            'neighbours of the other class; check the labels, or set resampler = "smote" or "none"'
        )
    return features, labels
