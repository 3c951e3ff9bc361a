"""The classes of tRNA that the model tells apart, and how likely each is before any sequence is seen."""

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGE_CHOICES, LINEAGES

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


def prior_table(weights: Weights, known: NDArray[np.bool_]) -> Doubles:
    """[index in LINEAGE_CHOICES, class]. A value that `weights` leaves out allows the class of its name.

    A lineage that the training data did not hold gets what all lineages share.
    """
    chosen = [weights.get(choice, {choice: 1}) for choice in LINEAGE_CHOICES]
    priors = np.array([[own.get(name, 0) for name in CLASSES] for own in chosen], np.float64) * known
    priors[~priors.any(axis=1), UNLABELLED] = 1
    return priors
