"""What one molecule says of its class: a neural network with one hidden layer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.kernels import kernel
from dihydro.models.arrays import Arrays, require
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import Vocabulary, in_parts
from dihydro.models.trna.storage import fetch_weights, singles
from dihydro.sequences import Bases, Indices
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import LABELS

Singles = NDArray[np.float32]
_MOST_UNITS = 4096  # a file with more could take all memory


@dataclass(frozen=True, eq=False)
class LineageNetwork:
    vocabulary: Vocabulary
    of_bases: Doubles  # [feature, hidden unit]: added where the molecule has that base or gap
    of_isotypes: Doubles  # [isotype or UNKNOWN, hidden unit]
    of_units: Doubles  # [class, hidden unit]
    constants: Doubles  # [class]

    def weigh(self, aligned: Bases) -> Doubles:
        """[molecule, class]: the log-likelihood, give or take a constant for each molecule."""
        evidence, read = np.empty((len(aligned), len(CLASSES))), isotypes(aligned)
        for part in in_parts(np.arange(len(aligned))):
            hidden = self.of_isotypes[read[part]].astype(np.float32)
            _add_bases(aligned[part], *self._lookup, hidden)
            evidence[part] = weighted_sums(self.of_units, hidden.clip(0).T).T + self.constants
        return evidence

    @cached_property
    def _lookup(self) -> tuple[Indices, Singles]:
        """The feature of each column and code, or -1, and the weights of each feature."""
        columns, codes, _ = self.vocabulary
        features = np.full((len(LABELS), 1 + max(GAP, int(codes.max(initial=0)))), -1)
        features[columns, codes] = np.arange(len(columns))
        return features, self.of_bases.astype(np.float32)

    def arrays(self) -> dict[str, NDArray[Any]]:
        names = ("of_bases", "of_isotypes", "of_units", "constants")
        return self.vocabulary.arrays() | singles(**{name: getattr(self, name) for name in names})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LineageNetwork":
        vocabulary = Vocabulary.from_arrays(arrays)
        of_units = fetch_weights(arrays, "of_units", len(CLASSES), None)
        units = of_units.shape[1]
        require(0 < units <= _MOST_UNITS, "its network has no units, or too many")
        return cls(
            vocabulary,
            fetch_weights(arrays, "of_bases", len(vocabulary.columns), units),
            fetch_weights(arrays, "of_isotypes", UNKNOWN + 1, units),
            of_units,
            fetch_weights(arrays, "constants", len(CLASSES)),
        )


@kernel
def _add_bases(aligned: Bases, features: Indices, weights: Singles, hidden: Singles) -> None:
    for row in range(len(aligned)):
        sums = hidden[row]
        for column in range(aligned.shape[1]):
            feature = features[column, aligned[row, column]]
            if feature >= 0:
                own = weights[feature]
                for unit in range(len(sums)):
                    sums[unit] += own[unit]
