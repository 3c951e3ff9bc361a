"""Migrate a tRNA model from format version 2, which left some of its numbers to the code that read it.

These values are part of that format, and so can never change.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.models.arrays import Arrays, fetch, nest, numbers
from dihydro.models.trna.classes import prior_arrays, prior_table
from dihydro.models.trna.molecule import COMPOSITION_SIZE

_ORGANELLES = {"animal mitochondrion": 1.0, "mitochondrion": 0.3, "plastid": 0.3}
_ANY = {"eukaryote": 1, "bacteria": 1, "archaea": 1, **_ORGANELLES, "unknown": 1}
_PRIORS = {
    "auto": _ANY,
    "each": _ANY,
    "cytosol": {"eukaryote": 1.0},
    "eukaryote": {"eukaryote": 10, **_ORGANELLES},
    "mitochondrion": {"mitochondrion": 1, "animal mitochondrion": 1, "eukaryote": 0.3},
}
_NUMBERS = {
    "doubt": 0.85,
    "pooling.em_rounds": 50,
    "pooling.max_count": 50,
    "pooling.max_input_weight": 20,
    "pooling.min_size": 0,
    "pooling.max_families": 1e6,  # it takes no input for a mixture
    "pooling.max_changes": 100,
    "network.weight": 0.75,
    "regression.weight": 0.5,
    "regression.width": 4.5,
    "repertoire.max_log_odds": 12,
    "sites.width": 3.0,
    "sites.max_log_odds": 12,
    "sites.min_vote": 0.01,
    "sites.slope": 0.9,
    "sites.offset": -0.1,
}


def as_version_3(arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The arrays of the version-3 model that gives the same scores."""
    outside = {"other.doubt": 1e-3} if "other.shares" in arrays else {}
    weights = fetch(arrays, "sites.weights", np.float32, (None, None, None))
    return {
        **arrays,
        **numbers(**_NUMBERS, **outside),
        **nest("priors", prior_arrays(prior_table(_PRIORS))),
        # Its regression for sites gave no weight to the composition itself.
        "sites.weights": np.pad(weights, [(0, 0), (0, 0), (0, COMPOSITION_SIZE)]),
    }
