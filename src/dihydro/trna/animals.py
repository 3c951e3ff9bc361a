"""The one definition of an animal's mitochondrion."""

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Indices


def in_animal_mitochondrion(reduced: NDArray[np.bool_], sources: Indices) -> NDArray[np.bool_]:
    """Which mitochondrial tRNAs are an animal's: those of a source where most fit best as the reduced kind.

    `reduced` is the field of `Cloverleaves`, and `sources` numbers each tRNA's species or genome from 0.
    """
    return np.asarray(2 * np.bincount(sources, reduced) > np.bincount(sources))[sources]
