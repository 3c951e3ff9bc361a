"""Whether an enzyme acts on this very molecule, given that the organism has one for the position."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.models.arrays import Arrays, nest, require, unnest
from dihydro.models.classifiers import Classifier
from dihydro.models.trna.classes import CLASS_FEATURES, CLASSES
from dihydro.models.trna.molecule import (
    COMPOSITION_SIZE,
    CORE_COMPOSITION,
    CORE_WIDTH,
    SHAPE_SIZE,
    Compositions,
    Vocabulary,
    composition,
    coverage,
    d_loop,
    nearness,
)
from dihydro.models.trna.storage import fetch_weights, singles
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.sprinzl import COLUMN

_MOST_LOG_ODDS = 12  # so that the linear half cannot overrule the trees without limit
_LEAST_VOTE = 0.01  # a hundred trees cannot tell a smaller share from none
# On held-out families and genera the two halves are a little too sure, and a little too ready to see D.
_TEMPERING, _CAUTION = 0.9, 0.1


def capped(log_odds: Doubles) -> Doubles:
    return log_odds.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)


def averaged(log_odds: Doubles, votes: Doubles) -> Doubles:
    """The mean log-odds of the linear model and the trees."""
    votes = votes.clip(_LEAST_VOTE, 1 - _LEAST_VOTE)
    return (log_odds + np.log(votes / (1 - votes))) / 2


class Description(NamedTuple):
    """The features of molecules. What a fragment lacks counts as average, so one model serves every cut."""

    bases: Doubles
    composition: Doubles
    nearness: Doubles  # of the composition to each landmark
    d_loop: Doubles
    isotype: Doubles

    def linear(self) -> Doubles:
        return np.concatenate([np.ones((1, self.bases.shape[1])), self.bases, self.nearness, self.d_loop])

    def for_trees(self, molecules: Indices, positions: NDArray[np.bool_], classes: Indices) -> NDArray[Any]:
        """For each site: its position (one-hot), its class and its molecule."""
        own = np.concatenate([self.d_loop, self.composition, self.isotype, self.bases], dtype=np.float32)
        return np.concatenate([positions, CLASS_FEATURES[:, classes], own.take(molecules, axis=1)])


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
            nearness(self.compositions.landmarks, standard[:CORE_COMPOSITION], CORE_WIDTH),
            np.where(loop_known, d_loop(aligned), self.usual_d_loop[:, None]),
            np.where(read != UNKNOWN, read == np.arange(UNKNOWN)[:, None], self.usual_isotype[:, None]),
        )


@dataclass(frozen=True, eq=False)
class SiteModel:
    describer: Describer
    weights: Doubles  # [class, position, linear feature]
    trees: Classifier

    def score(self, aligned: Bases, classes: Indices, wanted: NDArray[np.bool_]) -> Doubles:
        """The probability by molecule and position, where `wanted`."""
        described = self.describer.describe(aligned)
        features, linear = described.linear(), np.empty(wanted.shape)
        for kind in np.unique(classes):
            own = classes == kind
            linear[own] = weighted_sums(self.weights[kind], features if own.all() else features[:, own]).T
        molecules, positions = np.nonzero(wanted)
        one_hot = positions == np.arange(wanted.shape[1])[:, None]
        sites = described.for_trees(molecules, one_hot, classes[molecules])
        votes = self.trees.score_used(sites[self.trees.used])
        scores = np.zeros(wanted.shape)
        log_odds = _TEMPERING * averaged(capped(linear[wanted]), votes) - _CAUTION
        scores[wanted] = 1 / (1 + np.exp(-log_odds))
        return scores

    def arrays(self) -> dict[str, NDArray[Any]]:
        vocabulary, compositions, usual_d_loop, usual_isotype = self.describer
        own = singles(usual_d_loop=usual_d_loop, usual_isotype=usual_isotype, weights=self.weights)
        return vocabulary.arrays() | compositions.arrays() | own | nest("trees", self.trees.arrays())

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
        width = 1 + size + len(describer.compositions.landmarks) + SHAPE_SIZE
        return cls(describer, fetch_weights(arrays, "weights", len(CLASSES), positions, width), trees)
