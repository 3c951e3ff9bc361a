"""What the parts of the tRNA model learn from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import distinct
from dihydro.sequences import Bases, Indices
from dihydro.training.datasets.labelled_sites import Labels

NOT_KNOWN = -1
# A genus of n molecules counts as the square root of n, and a class as the fifth root. So 9,000 plastid
# genes weigh a little over twice what 160 archaeal ones do.
_GENUS_POWER, _CLASS_POWER = 1 / 2, 1 / 5


class Named(NamedTuple):
    """Distinct molecules of known class, with or without a map."""

    aligned: Bases
    classes: Indices
    chances: Doubles  # of each being drawn as an example

    @classmethod
    def balanced(cls, aligned: Bases, classes: Indices, genera: Indices) -> "Named":
        firsts, _ = distinct(np.column_stack([aligned, classes.astype(np.uint8)]))
        aligned, classes, genera = aligned[firsts], classes[firsts], genera[firsts]
        _, genus_of, sizes = np.unique(
            genera * len(CLASSES) + classes, return_inverse=True, return_counts=True
        )
        chances = sizes[genus_of] ** (_GENUS_POWER - 1)
        chances *= np.bincount(classes)[classes] ** _CLASS_POWER / np.bincount(classes, chances)[classes]
        return cls(aligned, classes, chances / chances.sum())


class Mapped(NamedTuple):
    """Molecules with a map of D, complete or partial."""

    aligned: Bases
    classes: Indices
    organisms: Indices  # numbered from 0: the molecules of one species and class
    labels: Labels  # [molecule, modelled position]: 1 for D, 0 for U, or NOT_KNOWN, as for another base
    complete: NDArray[np.bool_]

    def take(self, rows: NDArray[np.bool_]) -> "Mapped":
        organisms = np.unique(self.organisms[rows], return_inverse=True)[1]
        return Mapped(
            self.aligned[rows], self.classes[rows], organisms, self.labels[rows], self.complete[rows]
        )
