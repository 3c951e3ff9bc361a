"""What the parts of the tRNA model learn from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.trna.molecule import Vocabulary
from dihydro.sequences import A, Bases, C, G, Indices, N, U
from dihydro.training.datasets.labelled_sites import Labels
from dihydro.trna.cloverleaves import GAP

NOT_KNOWN = -1
_MIN_MOLECULES = 3  # with a base and without it, before it is a feature


class Classified(NamedTuple):
    """Molecules of known class, with or without a map."""

    aligned: Bases
    classes: Indices
    genera: Indices
    sources: Indices  # the data set that each is from

    def take(self, rows: Indices) -> "Classified":
        return Classified._make(values[rows] for values in self)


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


class Organism(NamedTuple):
    """The molecules of one species and class, and where it makes D."""

    aligned: Bases
    kind: int  # its class
    makes: Doubles  # by modelled position: the probability that it makes D there
    certainty: Doubles  # from 0, where nothing shows that, to 1


def vocabulary_of(aligned: Bases) -> Vocabulary:
    codes = np.array([A, C, G, U, GAP], np.uint8)
    counts = np.column_stack([(aligned == code).sum(axis=0) for code in codes])
    known = (aligned != N).sum(axis=0)
    columns, which = np.nonzero((counts >= _MIN_MOLECULES) & (counts <= known[:, None] - _MIN_MOLECULES))
    return Vocabulary(columns, codes[which], counts[columns, which] / known[columns])
