"""Whether an enzyme acts on this very molecule, given that the organism has one for the position."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.models.arrays import Arrays, fetch_number, nest, numbers, require, unnest
from dihydro.models.classifiers import Classifier
from dihydro.models.trna.classes import CLASS_FEATURES, CLASSES
from dihydro.models.trna.molecule import (
    COMPOSITION_SIZE,
    CORE_COMPOSITION,
    SHAPE_SIZE,
    Compositions,
    Vocabulary,
    composition,
    coverage,
    d_loop,
)
from dihydro.models.trna.storage import fetch_weights, singles
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.sprinzl import COLUMN


def averaged(log_odds: Doubles, votes: Doubles, min_vote: float) -> Doubles:
    """The mean log-odds of the linear model and the trees."""
    votes = votes.clip(min_vote, 1 - min_vote)
    return (log_odds + np.log(votes / (1 - votes))) / 2


class Calibration(NamedTuple):
    """How the linear model and the trees are turned into one probability."""

    max_log_odds: float  # of the linear model, so that it cannot overrule the trees
    min_vote: float  # the trees' vote is kept this far from 0 and 1
    slope: float  # with the offset, Platt scaling of their mean log-odds
    offset: float

    def probability(self, linear: Doubles, votes: Doubles) -> Doubles:
        log_odds = averaged(linear.clip(-self.max_log_odds, self.max_log_odds), votes, self.min_vote)
        return 1 / (1 + np.exp(-(self.slope * log_odds + self.offset)))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Calibration":
        return cls(
            fetch_number(arrays, "max_log_odds", 0, 50),
            fetch_number(arrays, "min_vote", 1e-9, 0.5),
            fetch_number(arrays, "slope", 0, 10),
            fetch_number(arrays, "offset", -10, 10),
        )


class Description(NamedTuple):
    """The features of molecules. What a fragment lacks counts as average, so one model serves every cut."""

    bases: Doubles
    composition: Doubles
    nearness: Doubles  # of the composition to each landmark, which only models from format version 2 have
    d_loop: Doubles
    isotype: Doubles

    def linear_blocks(self) -> list[Doubles]:
        return [self.bases, self.nearness, self.d_loop, self.composition]

    def linear(self) -> Doubles:
        return np.concatenate([np.ones((1, self.bases.shape[1])), *self.linear_blocks()])

    def for_trees(self, molecules: Indices, positions: NDArray[np.bool_], classes: Indices) -> NDArray[Any]:
        """For each site: its position (one-hot), its class and its molecule."""
        features = np.concatenate([self.d_loop, self.composition, self.isotype, self.bases], dtype=np.float32)
        return np.concatenate([positions, CLASS_FEATURES[:, classes], features.take(molecules, axis=1)])


class Describer(NamedTuple):
    """The parts of a description that are learned, though from no labels."""

    vocabulary: Vocabulary
    compositions: Compositions
    usual_d_loop: Doubles
    usual_isotype: Doubles

    def describe(self, aligned: Bases) -> Description:
        _, centred = self.vocabulary.bases(aligned)
        standard = self.compositions.standardised(composition(aligned, self.vocabulary, centred))
        # The composition of a few bases is mostly chance.
        standard *= coverage(aligned)
        sides_known = aligned[:, [COLUMN["15"], COLUMN["21"]]].T != N
        loop_known = np.repeat(sides_known & (aligned[:, COLUMN["18"]] != N), SHAPE_SIZE // 2, axis=0)
        read = isotypes(aligned)
        return Description(
            centred,
            standard,
            self.compositions.nearness(standard),
            np.where(loop_known, d_loop(aligned), self.usual_d_loop[:, None]),
            np.where(read != UNKNOWN, read == np.arange(UNKNOWN)[:, None], self.usual_isotype[:, None]),
        )


@dataclass(frozen=True, eq=False)
class SiteModel:
    describer: Describer
    weights: Doubles  # [class, position, linear feature]
    trees: Classifier
    calibration: Calibration

    def score(self, aligned: Bases, classes: Indices, wanted: NDArray[np.bool_]) -> Doubles:
        """The probability by molecule and position, where `wanted`."""
        described = self.describer.describe(aligned)
        features, linear = described.linear(), np.empty(wanted.shape)
        for kind in np.unique(classes):
            rows = classes == kind
            linear[rows] = weighted_sums(self.weights[kind], features if rows.all() else features[:, rows]).T
        molecules, positions = np.nonzero(wanted)
        one_hot = positions == np.arange(wanted.shape[1])[:, None]
        sites = described.for_trees(molecules, one_hot, classes[molecules])
        votes = self.trees.score_used(sites[self.trees.used])
        scores = np.zeros(wanted.shape)
        scores[wanted] = self.calibration.probability(linear[wanted], votes)
        return scores

    def arrays(self) -> dict[str, NDArray[Any]]:
        vocabulary, compositions, usual_d_loop, usual_isotype = self.describer
        weights = singles(usual_d_loop=usual_d_loop, usual_isotype=usual_isotype, weights=self.weights)
        trees, calibration = nest("trees", self.trees.arrays()), numbers(**self.calibration._asdict())
        return vocabulary.arrays() | compositions.arrays() | weights | trees | calibration

    @classmethod
    def from_arrays(cls, arrays: Arrays, positions: int) -> "SiteModel":
        describer = Describer(
            Vocabulary.from_arrays(arrays),
            Compositions.from_arrays(arrays, CORE_COMPOSITION),
            fetch_weights(arrays, "usual_d_loop", SHAPE_SIZE),
            fetch_weights(arrays, "usual_isotype", UNKNOWN),
        )
        size, trees = len(describer.vocabulary.columns), Classifier.from_arrays(unnest("trees", arrays))
        tree_width = positions + len(CLASS_FEATURES) + SHAPE_SIZE + COMPOSITION_SIZE + UNKNOWN + size
        require(trees.width == tree_width, "its trees do not fit its features")
        width = 1 + size + len(describer.compositions.landmarks) + SHAPE_SIZE + COMPOSITION_SIZE
        weights = fetch_weights(arrays, "weights", len(CLASSES), positions, width)
        return cls(describer, weights, trees, Calibration.from_arrays(arrays))
