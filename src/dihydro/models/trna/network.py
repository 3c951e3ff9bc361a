"""A neural network with one hidden layer, which gives the evidence for a molecule's class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.kernels import kernel
from dihydro.models.arrays import Arrays, fetch_number, numbers, require
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import Vocabulary, in_parts
from dihydro.models.trna.storage import fetch_weights, singles
from dihydro.sequences import Bases, N
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import LABELS

Singles = NDArray[np.float32]
_MOST_UNITS = 4096  # a file with more could take all memory


@dataclass(frozen=True, eq=False)
class LineageNetwork:
    vocabulary: Vocabulary
    of_bases: Doubles  # [feature, hidden unit]: of each base or gap, less its frequency
    of_isotypes: Doubles  # [isotype or UNKNOWN, hidden unit]
    of_units: Doubles  # [class, hidden unit]
    weight: float  # scales the evidence

    def weigh(self, aligned: Bases) -> Doubles:
        """[molecule, class]: the log-likelihood, up to a constant for each molecule."""
        evidence, read = np.empty((len(aligned), len(CLASSES))), isotypes(aligned)
        for part in in_parts(np.arange(len(aligned))):
            hidden = self.of_isotypes[read[part]].astype(np.float32)
            _add_bases(aligned[part], self._by_code, hidden)
            evidence[part] = weighted_sums(self.of_units, hidden.clip(0).T).T
        return self.weight * evidence

    @cached_property
    def _by_code(self) -> Singles:
        """[column, code, hidden unit]: what that code adds there. An unknown base adds nothing."""
        columns, codes, frequencies = self.vocabulary
        added = (codes[:, None] == np.arange(GAP + 1)) - frequencies[:, None]
        added[:, N] = 0
        table = np.zeros((len(LABELS), GAP + 1, len(self.of_units.T)), np.float32)
        for column in np.unique(columns):
            features = columns == column
            table[column] = weighted_sums(added[features].T, self.of_bases[features])
        return table

    def arrays(self) -> dict[str, NDArray[Any]]:
        layers = singles(of_bases=self.of_bases, of_isotypes=self.of_isotypes, of_units=self.of_units)
        return self.vocabulary.arrays() | layers | numbers(weight=self.weight)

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
            fetch_number(arrays, "weight", 0, 100),
        )


@kernel
def _add_bases(aligned: Bases, by_code: Singles, hidden: Singles) -> None:
    for row in range(len(aligned)):
        sums = hidden[row]
        for column in range(aligned.shape[1]):
            added = by_code[column, aligned[row, column]]
            for unit in range(len(sums)):
                sums[unit] += added[unit]
