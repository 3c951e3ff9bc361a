"""A kernel ridge regression, written out as weights, which adds evidence for a molecule's class.

Models from format version 2 have one. No recipe fits one now.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.models.arrays import Arrays, fetch_number, numbers
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import (
    COMPOSITION_SIZE,
    Compositions,
    Vocabulary,
    composition,
    coverage,
    in_parts,
)
from dihydro.models.trna.storage import fetch_weights, singles
from dihydro.sequences import Bases
from dihydro.trna.anticodons import UNKNOWN, isotypes


@dataclass(frozen=True, eq=False)
class LineageRegression:
    vocabulary: Vocabulary
    compositions: Compositions
    of_nearness: Doubles  # [class, landmark]
    of_bases: Doubles  # [isotype or UNKNOWN, class, feature]
    constants: Doubles  # [isotype or UNKNOWN, class]
    weight: float  # scales the evidence

    def weigh(self, aligned: Bases) -> Doubles:
        """[molecule, class]: the log-likelihood, up to a constant for each molecule."""
        evidence, read = np.empty((len(aligned), len(CLASSES))), isotypes(aligned)
        for part in in_parts(np.argsort(read, kind="stable")):
            molecules, kinds = aligned[part], read[part]
            _, centred = self.vocabulary.bases(molecules)
            standard = self.compositions.standardised(composition(molecules, self.vocabulary, centred))
            sums = weighted_sums(self.of_nearness, self.compositions.nearness(standard))
            for kind, start, size in zip(
                *np.unique(kinds, return_index=True, return_counts=True), strict=True
            ):
                alike = slice(start, start + size)
                sums[:, alike] += weighted_sums(self.of_bases[kind], centred[:, alike])
            evidence[part] = sums.T + self.constants[kinds]
        # It has seen whole molecules only, so fragments are left more and more to the network.
        return self.weight * evidence * coverage(aligned)[:, None] ** 2

    def arrays(self) -> dict[str, NDArray[Any]]:
        weights = singles(of_nearness=self.of_nearness, of_bases=self.of_bases, constants=self.constants)
        return self.vocabulary.arrays() | self.compositions.arrays() | weights | numbers(weight=self.weight)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LineageRegression":
        vocabulary = Vocabulary.from_arrays(arrays)
        compositions = Compositions.from_arrays(arrays, COMPOSITION_SIZE)
        return cls(
            vocabulary,
            compositions,
            fetch_weights(arrays, "of_nearness", len(CLASSES), len(compositions.landmarks)),
            fetch_weights(arrays, "of_bases", UNKNOWN + 1, len(CLASSES), len(vocabulary.columns)),
            fetch_weights(arrays, "constants", UNKNOWN + 1, len(CLASSES)),
            fetch_number(arrays, "weight", 0, 100),
        )
