"""At which positions an organism makes D at all: E. coli has an enzyme for 16, and Bacillus has none.

One tRNA says little about that. But the tRNAs of one organism deviate from the usual ones of their isotypes
in similar ways, which its relatives share, and adding up those deviations brings them out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.kernels import kernel
from dihydro.models.arrays import Arrays, fetch_number, numbers
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import Vocabulary
from dihydro.models.trna.storage import fetch_weights, singles
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.anticodons import UNKNOWN, isotypes


@dataclass(frozen=True, eq=False)
class Repertoire:
    vocabulary: Vocabulary
    by_isotype: Doubles  # [isotype or UNKNOWN, feature]: how often it has each base
    by_class: Doubles  # [class, feature]: how much more often
    weights: Doubles  # [class, position, constant and then feature]
    max_log_odds: float

    def deviations(
        self, aligned: Bases, groups: Indices, classes: Indices, shares: Doubles | None = None
    ) -> Doubles:
        """[group, feature]: how a group's molecules, each counted by its share, differ from its class's."""
        sums = np.zeros((len(classes), len(self.vocabulary.columns)))
        shares = np.ones(len(aligned)) if shares is None else shares
        columns, codes, _ = self.vocabulary
        expected = self.by_isotype, self.by_class
        _add_deviations(aligned, isotypes(aligned), groups, classes, shares, columns, codes, *expected, sums)
        return sums

    def makes(self, deviations: Doubles, classes: Indices) -> Doubles:
        """[group, position]: the probability that the organism makes D there."""
        features, log_odds = directions(deviations), np.empty((len(classes), self.weights.shape[1]))
        for kind in np.unique(classes):
            weights = self.weights[kind]
            of_class = features if (classes == kind).all() else features[:, classes == kind]
            log_odds[classes == kind] = weights[:, 0] + weighted_sums(weights[:, 1:], of_class).T
        return 1 / (1 + np.exp(-log_odds.clip(-self.max_log_odds, self.max_log_odds)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        weights = singles(by_isotype=self.by_isotype, by_class=self.by_class, weights=self.weights)
        return self.vocabulary.arrays() | weights | numbers(max_log_odds=self.max_log_odds)

    @classmethod
    def from_arrays(cls, arrays: Arrays, positions: int) -> "Repertoire":
        vocabulary = Vocabulary.from_arrays(arrays)
        size = len(vocabulary.columns)
        return cls(
            vocabulary,
            fetch_weights(arrays, "by_isotype", UNKNOWN + 1, size),
            fetch_weights(arrays, "by_class", len(CLASSES), size),
            fetch_weights(arrays, "weights", len(CLASSES), positions, 1 + size),
            fetch_number(arrays, "max_log_odds", 0, 100),
        )


def directions(deviations: Doubles) -> Doubles:
    """[feature, group]: each sum at length 1. Chance makes up most of one molecule's, so it says little."""
    features = np.ascontiguousarray(deviations.T)
    squares = weighted_sums(np.ones((1, len(features))), features**2)
    return features / np.sqrt(squares + 1e-9)


@kernel
def _add_deviations(
    aligned: Bases,
    isotypes: Indices,
    groups: Indices,
    classes: Indices,
    shares: Doubles,
    columns: Indices,
    codes: Bases,
    by_isotype: Doubles,
    by_class: Doubles,
    sums: Doubles,
) -> None:
    for row in range(len(aligned)):
        group, isotype, share = groups[row], isotypes[row], shares[row]
        kind = classes[group]
        for feature in range(len(columns)):
            code = aligned[row, np.uint64(columns[feature])]
            deviation = (code == codes[feature]) - by_isotype[isotype, feature] - by_class[kind, feature]
            sums[group, feature] += share * deviation * (code != N)
