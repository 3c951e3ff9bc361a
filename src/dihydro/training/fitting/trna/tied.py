"""Logistic regression with weights for each class and position, which a Gaussian prior ties together."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES, FROM_BACTERIA
from dihydro.sequences import Indices
from dihydro.trna.sprinzl import EUKARYOTE_ENZYMES, LABELS


class Among(Enum):
    """Which classes share an effect."""

    ALL_CLASSES = auto()
    ONE_ORIGIN = auto()  # bacteria and the organelles that descend from them; any other class alone
    ONE_CLASS = auto()


class At(Enum):
    """Which positions share it."""

    ALL_POSITIONS = auto()
    ONE_ENZYME = auto()
    ONE_POSITION = auto()


Variances = Mapping[tuple[Among, At], float]  # of each effect, in squared log-odds


class Block(NamedTuple):
    """Some features, and how far their weights may stray from 0."""

    features: Doubles  # [feature, item]
    variances: Variances
    transform: Doubles | None = None  # turns the features into those that the prior treats alike


class Observations(NamedTuple):
    items: Indices  # molecules or organisms
    classes: Indices
    positions: Indices  # index among the modelled positions
    targets: Doubles  # from 0 to 1
    weights: Doubles


def fit_tied(blocks: Sequence[Block], seen: Observations, positions: Indices) -> Doubles:
    """The most probable weights: [class, position, feature of each block in turn]."""
    inputs = [b.features if b.transform is None else b.transform @ b.features for b in blocks]
    factors = [_factor(block.variances, positions) for block in blocks]
    stacked, bounds = np.concatenate(inputs), np.cumsum([len(part) for part in inputs])[:-1]
    shape = len(CLASSES) * len(positions), len(stacked)
    # Each class and position is fitted to its own rows, so the time grows with the observations alone.
    heads = seen.classes * len(positions) + seen.positions
    rows = {head: np.flatnonzero(heads == head) for head in np.unique(heads)}
    features = {head: stacked.T[seen.items[own]] for head, own in rows.items()}

    def through(matrices: Sequence[Doubles], values: Doubles) -> list[Doubles]:
        parts = np.hsplit(values.reshape(shape), bounds)
        return [matrix @ part for matrix, part in zip(matrices, parts, strict=True)]

    def loss(whitened: Doubles) -> tuple[float, Doubles]:
        weights, slopes, misfit = np.hstack(through(factors, whitened)), np.zeros(shape), 0.0
        for head, own in rows.items():
            log_odds, targets = features[head] @ weights[head], seen.targets[own]
            misfit += seen.weights[own] @ (np.logaddexp(0, log_odds) - targets * log_odds)
            slopes[head] = seen.weights[own] * (expit(log_odds) - targets) @ features[head]
        slope = np.hstack(through([factor.T for factor in factors], slopes)).ravel()
        return float(misfit + whitened @ whitened / 2), slope + whitened

    best = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    plain = [
        part if block.transform is None else part @ block.transform
        for part, block in zip(through(factors, best), blocks, strict=True)
    ]
    return np.hstack(plain).reshape(len(CLASSES), len(positions), -1)


def _factor(variances: Variances, positions: Indices) -> Doubles:
    """The Cholesky factor of the covariance between the weights of each class and position."""

    def same(keys: Sequence[object]) -> Doubles:
        return np.array([[a == b for a in keys] for b in keys], np.float64)

    labels = [LABELS[column] for column in positions]
    among = {
        Among.ALL_CLASSES: np.ones((len(CLASSES),) * 2),
        Among.ONE_ORIGIN: same([name in FROM_BACTERIA or name for name in CLASSES]),
        Among.ONE_CLASS: same(CLASSES),
    }
    at = {
        At.ALL_POSITIONS: np.ones((len(labels),) * 2),
        At.ONE_ENZYME: same([EUKARYOTE_ENZYMES.get(label, label) for label in labels]),
        At.ONE_POSITION: same(labels),
    }
    parts = [variance * np.kron(among[a], at[b]) for (a, b), variance in variances.items()]
    return np.linalg.cholesky(np.sum(parts, axis=0) + 1e-6 * np.eye(len(parts[0])))
