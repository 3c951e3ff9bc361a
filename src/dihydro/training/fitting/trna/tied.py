"""Logistic regression with weights for each class and position, which share what they learn.

Each feature gets a weight for its class and position, and may get two more, which all classes and all
positions share. This is the feature augmentation of Daumé (ACL 2007).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.sequences import Indices

_CONSTANT_VARIANCE = 16  # in squared log-odds: wide enough for a position to be never or always D
_NEGLIGIBLE = 1e-3  # the weight of an observation that is not worth its time
_FOLDS = 3
_MAX_COMPARED = 5000  # observations on which variances are compared


class Observations(NamedTuple):
    items: Indices  # columns of the features: molecules or organisms
    classes: Indices
    positions: Indices  # index among the modelled positions
    targets: Doubles  # from 0 to 1
    weights: Doubles
    organisms: Indices

    def take(self, rows: Indices) -> "Observations":
        return Observations._make(values[rows] for values in self)


class TiedRegression(NamedTuple):
    features: Doubles  # [feature, item]
    position_count: int
    shared: bool  # whether classes and positions share the features' weights, as they do the constant

    def fit(self, seen: Observations, variance: float) -> Doubles:
        """[class, position, constant and then feature]: the most probable weights under a normal prior."""
        classes, positions = np.indices((len(CLASSES), self.position_count))
        groupings = [classes * self.position_count + positions, classes, positions]
        constant = np.ones((1, self.features.shape[1]))
        blocks = [(constant, grouping, _CONSTANT_VARIANCE**0.5) for grouping in groupings]
        blocks += [(self.features, each, variance**0.5) for each in groupings[: None if self.shared else 1]]

        seen = _with_hard_targets(seen)
        designs = [
            _by_group(scale * features.T[seen.items], seen, groups) for features, groups, scale in blocks
        ]
        fitted = _logistic_weights(sparse.hstack(designs, format="csr"), seen)
        parts = np.split(fitted, np.cumsum([design.shape[1] for design in designs])[:-1])
        weights = [
            scale * part.reshape(groups.max() + 1, len(features))[groups]
            for part, (features, groups, scale) in zip(parts, blocks, strict=True)
        ]
        return np.concatenate([sum(weights[: len(groupings)]), sum(weights[len(groupings) :])], axis=2)

    def choose_variance(self, seen: Observations, variances: Sequence[float]) -> float:
        """The one with the best Brier score in cross-validation by organism, or the middle one if too few."""
        seen = seen.take(np.random.default_rng(0).permutation(len(seen.items))[:_MAX_COMPARED])
        if len(variances) == 1 or len(np.unique(seen.organisms)) < _FOLDS:
            return variances[len(variances) // 2]
        losses = np.zeros(len(variances))
        for learned, tested in GroupKFold(_FOLDS).split(seen.items, groups=seen.organisms):
            losses += [
                self._loss(self.fit(seen.take(learned), each), seen.take(tested)) for each in variances
            ]
        return variances[int(losses.argmin())]

    def _loss(self, weights: Doubles, seen: Observations) -> float:
        weights = weights[seen.classes, seen.positions]
        log_odds = weights[:, 0] + (weights[:, 1:] * self.features.T[seen.items]).sum(axis=1)
        return float(seen.weights @ (expit(log_odds) - seen.targets) ** 2)


def _with_hard_targets(seen: Observations) -> Observations:
    """Each observation as a 1 and a 0, which share its weight as its target says."""
    weights = np.concatenate([seen.weights * seen.targets, seen.weights * (1 - seen.targets)])
    twice = seen.take(np.tile(np.arange(len(seen.items)), 2))
    twice = twice._replace(targets=np.repeat([1.0, 0.0], len(seen.items)), weights=weights)
    return twice.take(np.flatnonzero(weights > _NEGLIGIBLE))


def _by_group(features: Doubles, seen: Observations, groups: Indices) -> sparse.csr_matrix:
    """A set of columns for each group, with each observation's features in those of its group."""
    rows, width = features.shape
    columns = groups[seen.classes, seen.positions][:, None] * width + np.arange(width)
    return sparse.csr_matrix(
        (features.ravel(), columns.ravel(), np.arange(rows + 1) * width), (rows, (groups.max() + 1) * width)
    )


def _logistic_weights(design: sparse.csr_matrix, seen: Observations) -> Doubles:
    # scikit-learn wants both targets. Two rows with no features supply them, and move no weight.
    design = sparse.vstack([design, sparse.csr_matrix((2, design.shape[1]))])
    regression = LogisticRegression(fit_intercept=False, solver="liblinear", tol=1e-3, random_state=0)
    regression.fit(design, [*seen.targets, 0, 1], sample_weight=[*seen.weights, 1, 1])
    return regression.coef_[0]
