"""Fit the network that tells a molecule's class, on examples drawn evenly from very uneven data."""

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import Vocabulary, distinct
from dihydro.models.trna.network import LineageNetwork
from dihydro.sequences import A, Bases, C, G, Indices, N, U
from dihydro.training.fitting.trna.examples import vocabulary_of
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import PAIRS, columns_of

UNITS = 192
MOST_DRAWS, DRAWS_EACH = 120_000, 100
BATCH, ROUND = 256, 8192
RATE, ALPHA = 4e-3, 0.03
CLASS_POWER, GENUS_POWER = 0.2, 0.5
CUT, MASKED, MUTATED, REPAIRED = 0.25, 0.15, 0.02, 0.15
SHORTEST = 28
_FIVE_PRIME_SIDES, _THREE_PRIME_SIDES = columns_of(PAIRS), columns_of(PAIRS.values())


def fit_network(aligned: Bases, classes: Indices, genera: Indices, seed: int) -> LineageNetwork:
    firsts, _ = distinct(np.column_stack([aligned, classes.astype(np.uint8)]))
    aligned, classes, genera = aligned[firsts], classes[firsts], genera[firsts]
    vocabulary, known = vocabulary_of(aligned), np.unique(classes)
    size = len(vocabulary.columns)
    of_units, constants = np.zeros((len(CLASSES), UNITS)), np.zeros(len(CLASSES))
    if len(known) == 1:
        return LineageNetwork(
            vocabulary, np.zeros((size, UNITS)), np.zeros((UNKNOWN + 1, UNITS)), of_units, constants
        )

    # What turns the bases that a molecule has into how it differs from the average in its known columns.
    centring = np.eye(size) - (vocabulary.columns[:, None] == vocabulary.columns) * vocabulary.frequencies
    chances, random = _chances(classes, genera), np.random.default_rng(seed)
    network = MLPClassifier(
        (UNITS,), alpha=ALPHA, batch_size=BATCH, learning_rate_init=RATE, random_state=seed, shuffle=False
    )
    rounds = -(-min(MOST_DRAWS, DRAWS_EACH * len(aligned)) // ROUND) + 1
    fitted = []
    for _ in range(rounds):
        drawn = random.choice(len(aligned), ROUND, p=chances)
        network.partial_fit(_inputs(aligned[drawn], vocabulary, random), classes[drawn], classes=known)
        fitted.append([values.astype(np.float64) for values in (*network.coefs_, *network.intercepts_)])
    # The weights jitter from round to round, and their mean over the later rounds is steadier.
    first, second, hidden, last = (
        np.mean(values, axis=0) for values in zip(*fitted[rounds // 2 :], strict=True)
    )
    scored = known[-len(last) :]  # of two classes, only the second has an output
    of_units[scored], constants[scored] = second.T, last
    constants[known] -= np.log(np.bincount(classes, chances)[known])  # leaves the likelihood
    return LineageNetwork(vocabulary, centring @ first[:size], first[size:] + hidden, of_units, constants)


def _chances(classes: Indices, genera: Indices) -> Doubles:
    """Of each molecule being drawn."""
    _, genus_of, sizes = np.unique(genera * len(CLASSES) + classes, return_inverse=True, return_counts=True)
    chances = sizes[genus_of] ** -GENUS_POWER
    chances *= np.bincount(classes)[classes] ** CLASS_POWER / np.bincount(classes, chances)[classes]
    return chances / chances.sum()


def _inputs(aligned: Bases, vocabulary: Vocabulary, random: np.random.Generator) -> NDArray[np.float32]:
    """The features of altered copies: relatives that were never sequenced, and reads."""
    aligned = _cut(_with_other_pairs(aligned, random), random)
    read = isotypes(aligned)
    luck = random.random(aligned.shape, np.float32)
    mutated = (luck < MUTATED) & (aligned < N)
    aligned[mutated] = random.integers(N, size=mutated.sum())
    aligned[luck > 1 - MASKED * 2 * random.random((len(aligned), 1), np.float32)] = N
    features = np.zeros((len(aligned), len(vocabulary.columns) + UNKNOWN + 1), np.float32)
    featured = np.zeros((aligned.shape[1], GAP + 1), np.bool_)
    featured[vocabulary.columns, vocabulary.codes] = True
    known = featured[np.arange(aligned.shape[1]), aligned].take(vocabulary.columns, axis=1)
    present = aligned.take(vocabulary.columns, axis=1) == vocabulary.codes
    features[:, : len(vocabulary.columns)] = present - known * vocabulary.frequencies.astype(np.float32)
    features[np.arange(len(aligned)), len(vocabulary.columns) + read] = 1
    return features


def _with_other_pairs(aligned: Bases, random: np.random.Generator) -> Bases:
    """Some pairs turned from G-C to A-U, or the other way: GC content says little of descent."""
    left, right = aligned[:, _FIVE_PRIME_SIDES], aligned[:, _THREE_PRIME_SIDES]
    share = 2 * REPAIRED * random.random((len(aligned), 1))
    turned = (left + right == A + U) & (random.random(left.shape) < share)  # C + G is the same
    richer, poorer = np.array([[G, C, G, C], [A, U, A, U]], np.uint8).take(left, axis=1, mode="clip")
    new = np.where(random.random((len(aligned), 1)) < 0.5, richer, poorer)
    aligned[:, _FIVE_PRIME_SIDES] = np.where(turned, new, left)
    aligned[:, _THREE_PRIME_SIDES] = np.where(turned, A + U - new, right)
    return aligned


def _cut(aligned: Bases, random: np.random.Generator) -> Bases:
    """Some molecules cut short, most often at one end."""
    place = (aligned < N).cumsum(axis=1, dtype=np.int16)
    lengths = place[:, -1]
    lost = random.integers(np.maximum(lengths - SHORTEST, 1)) * (random.random(len(aligned)) < CUT)
    before = (lost * random.uniform(-1, 2, len(aligned)).clip(0, 1)).astype(np.int64)
    aligned[(place <= before[:, None]) | (place > (lengths - lost + before)[:, None])] = N
    return aligned
