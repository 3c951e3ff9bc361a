"""The classes of tRNA that the model tells apart, and how likely each is before any sequence is seen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGE_CHOICES, LINEAGES
from dihydro.models.arrays import Arrays, fetch, require

# Animal mitochondria make little D and other mitochondria much. The last class is for data without lineages.
CLASSES = (*LINEAGES, "animal mitochondrion", "unknown")
CYTOSOL, MITOCHONDRION, ANIMAL, UNLABELLED = (
    CLASSES.index(name) for name in ("eukaryote", "mitochondrion", "animal mitochondrion", "unknown")
)
LINEAGE_OF_CLASS = np.array([*range(len(LINEAGES)), MITOCHONDRION, -1])
FROM_BACTERIA = ("bacteria", "mitochondrion", "plastid")

# For the trees: each class, and the groups of classes that descend from bacteria or make little D.
_GROUPS = [(name,) for name in CLASSES] + [
    ("mitochondrion", "plastid"),
    FROM_BACTERIA,
    ("archaea", "animal mitochondrion"),
]
CLASS_FEATURES = np.array([[name in group for name in CLASSES] for group in _GROUPS], np.float32)

Weights = dict[str, dict[str, float]]  # for values of the option `lineage`: the weight of each class


def prior_table(weights: Weights) -> Doubles:
    """[index in LINEAGE_CHOICES, class]. A value that `weights` leaves out allows the class of its name."""
    rows = [weights.get(choice, {choice: 1}) for choice in LINEAGE_CHOICES]
    return np.array([[row.get(name, 0) for name in CLASSES] for row in rows], np.float64)


def among_known(priors: Doubles, known: NDArray[np.bool_]) -> Doubles:
    """Keep the classes that the training data held. Any other lineage gets what all lineages share."""
    priors = priors * known
    priors[~priors.any(axis=1), UNLABELLED] = 1
    return priors


def prior_arrays(priors: Doubles) -> dict[str, NDArray[Any]]:
    return dict(zip(LINEAGE_CHOICES, priors, strict=True))


def fetch_priors(arrays: Arrays) -> Doubles:
    priors = np.array([fetch(arrays, choice, np.float64, (len(CLASSES),)) for choice in LINEAGE_CHOICES])
    require(np.all((priors == 0) | ((priors > 1e-6) & (priors < 1e6))), "a prior is out of range")
    return priors
