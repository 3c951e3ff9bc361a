"""Fitted classifiers as plain arrays, checked when built and scored without the library that fitted them."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dihydro.errors import InputError
from dihydro.features.encoders import blocks
from dihydro.features.sums import Doubles, distances_to, weighted_sums
from dihydro.features.windows import Features
from dihydro.kernels import kernel
from dihydro.models.arrays import Arrays, as_text, fetch, fetch_text, require
from dihydro.models.trees import Trees
from dihydro.sequences import Indices

ACTIVATIONS = ("identity", "relu", "logistic", "tanh")
SVM_KERNELS = ("linear", "rbf", "poly", "sigmoid")
METRICS = ("euclidean", "manhattan")
WEIGHTINGS = ("uniform", "distance")

_MAX_WIDTH = 1 << 20
_MAX_LAYERS = 100


class Classifier(ABC):
    """Gives the probability of D for rows of `width` single-precision features, of which it reads `used`."""

    kind: ClassVar[str]
    _kinds: ClassVar[dict[str, type["Classifier"]]] = {}

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind = kind
        Classifier._kinds[kind] = cls

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = {**arrays, "kind": as_text(self.kind)}
        self.width = int(fetch(arrays, "width", np.int64, ()))
        require(1 <= self.width <= _MAX_WIDTH, f"it reads {self.width} features")
        self.used: Indices = np.arange(self.width)
        self._breadth = 1  # values held for each site while scoring
        self._load(arrays)

    @classmethod
    def of(cls, **parts: ArrayLike) -> "Classifier":
        """Build from arrays, numbers and names."""
        return cls({name: as_text(p) if isinstance(p, str) else np.asarray(p) for name, p in parts.items()})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Classifier":
        """Rebuild a classifier of any kind from its `arrays()`."""
        return cls._kinds[fetch_text(arrays, "kind", cls._kinds)](arrays)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return dict(self._arrays)

    def probabilities(self, features: ArrayLike) -> Doubles:
        """The probability of D for each row."""
        matrix = np.asarray(features)
        if matrix.ndim != 2 or matrix.shape[1] != self.width:
            raise InputError(f"the classifier reads rows of {self.width} features, not shape {matrix.shape}")
        scores = np.empty(len(matrix))
        for part in blocks(len(matrix), len(self.used)):
            scores[part] = self.score_used(matrix[part].T[self.used])
        return scores

    def score_used(self, features: Features) -> Doubles:
        """Like `probabilities`, from a row for each feature in `used` and a column for each site."""
        if len(features) != len(self.used):
            raise ValueError(f"{len(features)} rows for {len(self.used)} features")
        scores = np.empty(features.shape[1])
        with np.errstate(all="ignore"):
            for part in blocks(len(scores), self._breadth):
                scores[part] = self._score(np.ascontiguousarray(features[:, part], np.float32))
        require(not np.isnan(scores).any(), "its numbers overflow")
        return scores

    @abstractmethod
    def _load(self, arrays: Arrays) -> None:
        """Fetch the arrays, and check everything that `_score` relies on."""

    @abstractmethod
    def _score(self, features: Features) -> Doubles: ...


class Forest(Classifier, kind="forest"):
    """The mean of the trees' leaves."""

    def _load(self, arrays: Arrays) -> None:
        self.trees = Trees(arrays, self.width, np.float64)
        self.used = self.trees.used
        require(np.all((self.trees.value >= 0) & (self.trees.value <= 1)), "a leaf is not a probability")

    def _score(self, features: Features) -> Doubles:
        totals = np.zeros(features.shape[1])
        self.trees.add_leaves(features, totals)
        return totals / len(self.trees.roots)


class BoostedTrees(Classifier, kind="boosted-trees"):
    """Log-odds that are the sum of the trees' leaves, added in single precision as XGBoost adds them."""

    def _load(self, arrays: Arrays) -> None:
        self.trees = Trees(arrays, self.width, np.float32)
        self.used = self.trees.used
        self.bias = fetch(arrays, "bias", np.float32, ())

    def _score(self, features: Features) -> Doubles:
        totals = np.full(features.shape[1], self.bias)
        self.trees.add_leaves(features, totals)
        return _apply("logistic", totals.astype(np.float64))


class Network(Classifier, kind="network"):
    """Dense layers that end in one logistic unit. Logistic regression is the case of one layer."""

    def _load(self, arrays: Arrays) -> None:
        self.activation = fetch_text(arrays, "activation", ACTIVATIONS)
        depth = int(fetch(arrays, "layers", np.int64, ()))
        require(1 <= depth <= _MAX_LAYERS, f"it has {depth} layers")
        self.layers = []
        units = self.width
        for layer in range(depth):
            weights = fetch(arrays, f"weights{layer}", np.float64, (None, units))
            units = len(weights)
            self.layers.append((weights, fetch(arrays, f"bias{layer}", np.float64, (units,))))
            self._breadth = max(self._breadth, 2 * units)
        require(units == 1, "its last layer is not one unit")

    def _score(self, features: Features) -> Doubles:
        values: NDArray[Any] = features
        for depth, (weights, bias) in enumerate(self.layers, 1):
            values = weighted_sums(weights, values)
            values += bias[:, None]
            _apply("logistic" if depth == len(self.layers) else self.activation, values)
        return values[0]


class NaiveBayes(Classifier, kind="naive-bayes"):
    """Independent normal features. The first row of each array is for U and the second for D."""

    def _load(self, arrays: Arrays) -> None:
        self.means = fetch(arrays, "means", np.float64, (2, self.width))
        self.variances = fetch(arrays, "variances", np.float64, (2, self.width))
        self.priors = fetch(arrays, "priors", np.float64, (2,))
        require(np.all(self.variances > 0), "a variance is not positive")
        require(np.all(self.priors > 0), "a prior is not positive")
        self._breadth = 4 * self.width

    def _score(self, features: Features) -> Doubles:
        u, d = (
            np.log(prior)
            - np.log(variance).sum() / 2
            - weighted_sums(0.5 / variance[None], (features - mean[:, None]) ** 2)[0]
            for mean, variance, prior in zip(self.means, self.variances, self.priors, strict=True)
        )
        return _apply("logistic", d - u)


class SupportVectors(Classifier, kind="svm"):
    """A support-vector machine whose decision value, times `slope` plus `offset`, is the log-odds."""

    def _load(self, arrays: Arrays) -> None:
        self.kernel = fetch_text(arrays, "kernel", SVM_KERNELS)
        self.vectors = fetch(arrays, "vectors", np.float64, (None, self.width))
        self.weights = fetch(arrays, "weights", np.float64, (len(self.vectors),))
        self.degree = int(fetch(arrays, "degree", np.int64, ()))
        self.gamma, self.coef0, self.bias, self.slope, self.offset = (
            float(fetch(arrays, name, np.float64, ()))
            for name in ("gamma", "coef0", "bias", "slope", "offset")
        )
        require(0 <= self.degree <= 100, f"its degree is {self.degree}")
        self._breadth = 2 * (len(self.vectors) + self.width)

    def _score(self, features: Features) -> Doubles:
        decision = weighted_sums(self.weights[None], self._likeness(features))[0] + self.bias
        return _apply("logistic", decision * self.slope + self.offset)

    def _likeness(self, features: Features) -> Doubles:
        if self.kernel == "rbf":
            return _apply("exp", distances_to(self.vectors, features, squared=True) * -self.gamma)
        products = weighted_sums(self.vectors, features.astype(np.float64))
        if self.kernel == "linear":
            return products
        products = products * self.gamma + self.coef0
        if self.kernel == "sigmoid":
            return _apply("tanh", products)
        return math.prod([products] * self.degree, start=np.ones_like(products))


class Neighbours(Classifier, kind="neighbours"):
    """The share of D among the `k` nearest training rows.

    Distances that agree in single precision are a tie, which the earlier row wins.
    """

    def _load(self, arrays: Arrays) -> None:
        self.points = fetch(arrays, "points", np.float64, (None, self.width))
        self.labels = fetch(arrays, "labels", np.uint8, (len(self.points),))
        self.k = int(fetch(arrays, "k", np.int64, ()))
        self.metric = fetch_text(arrays, "metric", METRICS)
        self.weighting = fetch_text(arrays, "weighting", WEIGHTINGS)
        require(1 <= self.k <= len(self.points), f"it wants {self.k} of {len(self.points)} neighbours")
        require(np.all(self.labels <= 1), "a label is not 0 or 1")
        self._breadth = 2 * (len(self.points) + self.width)

    def _score(self, features: Features) -> Doubles:
        distances = distances_to(self.points, features, squared=self.metric == "euclidean")
        if self.metric == "euclidean":
            np.sqrt(distances, out=distances)
        # The bits of a positive float sort as it does, so one integer holds a distance and its tie-break.
        keys = distances.T.astype(np.float32, order="C").view(np.uint32).astype(np.int64) << 32
        keys |= np.arange(len(self.points))
        keys.partition(self.k - 1)
        nearest = np.sort(keys[:, : self.k]).T & 0xFFFFFFFF
        weights = np.ones(nearest.shape)
        if self.weighting == "distance":
            near = np.take_along_axis(distances, nearest, axis=0)
            weights = np.where((near == 0).any(axis=0), near == 0, 1 / near)
        ones = np.ones((1, self.k))
        return (weighted_sums(ones, weights * self.labels[nearest]) / weighted_sums(ones, weights))[0]


def _apply(function: str, values: Doubles) -> Doubles:
    """Apply a function in place. NumPy's own exp and tanh may round by where a value lies in memory."""
    if function == "relu":
        np.maximum(values, 0, out=values)
    elif function != "identity":
        {"logistic": _logistic, "tanh": _tanh, "exp": _exp}[function](values.reshape(-1))
    return values


@kernel
def _logistic(values: Doubles) -> None:
    for i in range(len(values)):
        values[i] = 1 / (1 + math.exp(-values[i]))


@kernel
def _tanh(values: Doubles) -> None:
    for i in range(len(values)):
        values[i] = math.tanh(values[i])


@kernel
def _exp(values: Doubles) -> None:
    for i in range(len(values)):
        values[i] = math.exp(values[i])
