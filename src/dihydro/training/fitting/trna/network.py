"""Fit the network that tells a molecule's class.

It has a loop of its own, as no library of ours lets a loss take an offset. The offset is the share of each
class among the molecules of an isotype. It spares the network from learning those shares, which reflect
only what was sequenced, and without it a new family is taken for whichever class holds its isotype.
scikit-learn's network, with the examples evened out instead, loses about 0.01 of MCC on new families.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import Vocabulary
from dihydro.models.trna.network import LineageNetwork, Singles
from dihydro.sequences import A, Bases, C, G, Indices, N, U
from dihydro.training.fitting.trna.describing import vocabulary_of
from dihydro.training.fitting.trna.examples import Named
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.sprinzl import COLUMN, PAIRS, columns_of

WEIGHT = 0.75  # of its evidence, beside the regression's
UNITS = 192  # more were no more accurate
BATCH, BATCHES_AT_ONCE = 256, 32
# Accuracy on held-out genera levels off by this many examples. Small data need fewer.
MOST_EXAMPLES, EXAMPLES_PER_MOLECULE = 200_000, 60
STEP, DECAY, FIRST_SPREAD = 4e-3, 3e-4, 0.05  # Adam's step, the pull of weights to 0, and their start
_MOMENTUM, _MEMORY = 0.9, 0.999  # Adam's usual rates
SMOOTHING = 0.2  # of each label is spread over all classes: a sure network is often wrong on new families
_LEAST_SHARE = 0.025  # of its overall share, what a class keeps in an isotype that it was not seen in

# Each example is an altered copy, to stand for reads and for relatives that were never sequenced.
CUT, SHORTEST = 0.25, 28  # the share cut short, and the shortest fragment that the search reports
HIDDEN, MUTATED, PAIRS_TURNED = 0.2, 0.05, 0.1  # mean shares of bases, and of pairs
_FIVE_PRIME_SIDES, _THREE_PRIME_SIDES = columns_of(PAIRS), columns_of(PAIRS.values())


def fit_network(named: Named, seed: int) -> LineageNetwork:
    vocabulary, random = vocabulary_of(named.aligned), np.random.default_rng(seed)
    size, offsets = len(vocabulary.columns), _offsets(named)
    targets = (
        (1 - SMOOTHING) * np.eye(len(CLASSES))[named.classes] + SMOOTHING * softmax(offsets, axis=1)
    ).astype(np.float32)
    shapes = (size + UNKNOWN + 1, UNITS), (UNITS, len(CLASSES))
    first, second = layers = [
        _Layer(FIRST_SPREAD * random.standard_normal(shape, np.float32)) for shape in shapes
    ]
    examples = min(MOST_EXAMPLES, EXAMPLES_PER_MOLECULE * len(named.classes))
    rounds = -(-examples // (BATCH * BATCHES_AT_ONCE))
    for step, (rows, inputs) in enumerate(_examples(named, vocabulary, rounds, random)):
        hidden = (inputs @ first.weights).clip(0)
        errors = (softmax(hidden @ second.weights + offsets[rows], axis=1) - targets[rows]) / BATCH
        first.descend(inputs.T @ (errors @ second.weights.T * (hidden > 0)))
        second.descend(hidden.T @ errors)
        # The weights jitter from step to step, and their mean over the later half is steadier.
        if 2 * step >= rounds * BATCHES_AT_ONCE:
            for layer in layers:
                layer.remember()
    of_features = first.mean()
    return LineageNetwork(vocabulary, of_features[:size], of_features[size:], second.mean().T, WEIGHT)


class _Layer:
    """Weights that descend by Adam (Kingma and Ba 2015)."""

    def __init__(self, weights: Singles) -> None:
        self.weights = weights
        self._slope, self._square, self._sum = np.zeros((3, *weights.shape), np.float32)
        self._steps = self._remembered = 0

    def descend(self, slope: Singles) -> None:
        slope += DECAY * self.weights
        self._steps += 1
        self._slope += (1 - _MOMENTUM) * (slope - self._slope)
        self._square += (1 - _MEMORY) * (slope**2 - self._square)
        step = STEP * (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self.weights -= step * self._slope / (np.sqrt(self._square) + 1e-8)

    def remember(self) -> None:
        self._sum += self.weights
        self._remembered += 1

    def mean(self) -> Doubles:
        return self._sum.astype(np.float64) / self._remembered


def _offsets(named: Named) -> Singles:
    """[molecule, class]: the log of each class's share among tRNAs of that isotype and length of arm."""
    kinds = 2 * isotypes(named.aligned) + (named.aligned[:, COLUMN["e11"]] < N)
    weights = np.zeros((kinds.max() + 1, len(CLASSES)))
    np.add.at(weights, (kinds, named.classes), named.chances)
    shares = weights[kinds] / weights[kinds].sum(axis=1, keepdims=True) + _LEAST_SHARE * weights.sum(axis=0)
    return np.log(shares + 1e-9).astype(np.float32)


def _examples(
    named: Named, vocabulary: Vocabulary, rounds: int, random: np.random.Generator
) -> Iterator[tuple[Indices, Singles]]:
    """Batches of molecules, each with the features of an altered copy."""
    for _ in range(rounds):
        rows = random.choice(len(named.classes), BATCH * BATCHES_AT_ONCE, p=named.chances)
        aligned = _cut(_with_pairs_turned(named.aligned[rows], random), random)
        read = isotypes(aligned)
        mutated = _some(aligned, MUTATED, random) & (aligned < N)
        aligned[mutated] = random.integers(N, size=mutated.sum())
        aligned[_some(aligned, HIDDEN, random)] = N
        seen = aligned.take(vocabulary.columns, axis=1)
        centred = (seen == vocabulary.codes) - (seen != N) * vocabulary.frequencies.astype(np.float32)
        inputs = np.hstack([centred, read[:, None] == np.arange(UNKNOWN + 1)])
        yield from zip(np.split(rows, BATCHES_AT_ONCE), np.split(inputs, BATCHES_AT_ONCE), strict=True)


def _some(bases: Bases, share: float, random: np.random.Generator) -> np.ndarray:
    """Places picked at random: in each molecule, from none of them to twice the share."""
    return random.random(bases.shape, np.float32) < 2 * share * random.random((len(bases), 1), np.float32)


def _with_pairs_turned(aligned: Bases, random: np.random.Generator) -> Bases:
    """Some pairs turned from G-C to A-U, or the other way: GC content says little of descent."""
    left, right = aligned[:, _FIVE_PRIME_SIDES], aligned[:, _THREE_PRIME_SIDES]
    paired = A + U  # and so is C + G
    turned = (left + right == paired) & _some(left, PAIRS_TURNED, random)
    richer, poorer = np.array([[G, C, G, C], [A, U, A, U]], np.uint8).take(left, axis=1, mode="clip")
    new = np.where(random.random((len(aligned), 1)) < 0.5, richer, poorer)
    aligned[:, _FIVE_PRIME_SIDES] = np.where(turned, new, left)
    aligned[:, _THREE_PRIME_SIDES] = np.where(turned, paired - new, right)
    return aligned


def _cut(aligned: Bases, random: np.random.Generator) -> Bases:
    """Some molecules cut short: a third each at the 5′ end, at the 3′ end and at both."""
    place = (aligned < N).cumsum(axis=1, dtype=np.int16)
    lengths = place[:, -1]
    lost = random.integers(np.maximum(lengths - SHORTEST, 1)) * (random.random(len(aligned)) < CUT)
    before = (lost * random.uniform(-1, 2, len(aligned)).clip(0, 1)).astype(np.int64)
    aligned[(place <= before[:, None]) | (place > (lengths - lost + before)[:, None])] = N
    return aligned
