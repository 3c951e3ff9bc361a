"""Fit the network that tells a molecule's class, on altered copies of the training tRNAs.

The copies stand for reads, and for relatives that were never sequenced.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import Vocabulary, distinct
from dihydro.models.trna.network import LineageNetwork, Singles
from dihydro.sequences import Bases, Indices, N
from dihydro.training.fitting.trna.examples import Classified, vocabulary_of
from dihydro.training.fitting.trna.settings import Settings
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.sprinzl import COLUMN, columns_of

_BATCH, _EXAMPLES_PER_ROUND = 256, 8192
_MAX_EXAMPLES_PER_MOLECULE = 150  # small data need fewer
_SHORTEST = 28  # the shortest fragment that the search reports
_ARMS = [slice(*span) for span in pairwise(columns_of(["8", "26", "45", "49", "66"]))]
# The data cover the other classes so well that a new combination of arms is seldom one of theirs.
_SPARSELY_SAMPLED = [CLASSES.index(name) for name in ("eukaryote", "mitochondrion", "plastid")]
_MIN_SHARE = 0.1  # limits how far the few molecules of a class in an isotype are weighted up


def fit_network(molecules: Classified, settings: Settings, seed: int) -> LineageNetwork:
    molecules = molecules.take(
        distinct(np.column_stack([molecules.aligned, molecules.classes.astype(np.uint8)]))[0]
    )
    vocabulary, chances = vocabulary_of(molecules.aligned), _chances(molecules, settings)
    network = MLPClassifier(
        (settings.units - 1,),
        alpha=settings.weight_decay,
        batch_size=_BATCH,
        learning_rate_init=settings.learning_rate,
        shuffle=False,
        random_state=seed,
    )
    random, history = np.random.default_rng(seed), []
    examples = min(settings.examples, _MAX_EXAMPLES_PER_MOLECULE * len(chances))
    for _ in range(0, examples, _EXAMPLES_PER_ROUND):
        drawn = molecules.take(random.choice(len(chances), _EXAMPLES_PER_ROUND, p=chances))
        features = _altered_features(drawn, vocabulary, settings, random)
        noisy = random.random(len(features)) < settings.label_noise
        labels = np.where(noisy, random.choice(np.unique(molecules.classes), len(features)), drawn.classes)
        network.partial_fit(features, labels, classes=range(len(CLASSES)))
        history.append([layer.astype(np.float64) for layer in network.coefs_ + network.intercepts_])

    # The weights jitter from round to round, and their mean over the later half is steadier.
    means = (np.mean(layer, axis=0) for layer in zip(*history[len(history) // 2 :], strict=True))
    first, second, first_bias, second_bias = means
    # Dividing by the classes' shares of the examples turns their probabilities into likelihoods.
    shares = np.bincount(molecules.classes, chances, len(CLASSES))
    second_bias -= np.log(np.where(shares > 0, shares, 1))
    of_bases, of_isotypes = np.split(first, [len(vocabulary.columns)])
    return LineageNetwork(  # with one more hidden unit, which is always 1 and carries the second bias
        vocabulary,
        np.column_stack([of_bases, np.zeros(len(of_bases))]),
        np.column_stack([of_isotypes + first_bias, np.ones(len(of_isotypes))]),
        np.column_stack([second.T, second_bias]),
        weight=1,
    )


def _chances(molecules: Classified, settings: Settings) -> Doubles:
    """The probability that each molecule is drawn as an example, which evens out very uneven data."""
    classes, sources = molecules.classes, molecules.sources
    # The largest data set is weighted apart from the others. Otherwise the cyanobacteria of `trna-genes`
    # are lost among the bacteria of `gtdb-trna`, and their relatives are taken for plastids.
    strata = 2 * classes + (sources == np.bincount(sources).argmax())
    genera = np.unique(molecules.genera * 2 * len(CLASSES) + strata, return_inverse=True)[1]
    chances: Doubles = np.bincount(genera)[genera] ** np.float64(settings.genus_power - 1)
    chances *= np.bincount(strata)[strata] ** settings.class_power / _sum_within(strata, chances)
    chances /= chances.sum()
    # How common a class is within an isotype reflects only what was sequenced, so that is evened out too.
    isotype = 2 * isotypes(molecules.aligned) + (molecules.aligned[:, COLUMN["e11"]] < N)  # and length of arm
    share_of_isotype = _sum_within(isotype * len(CLASSES) + classes, chances) / _sum_within(isotype, chances)
    chances /= share_of_isotype / _sum_within(classes, chances) + _MIN_SHARE
    return chances / chances.sum()


def _sum_within(groups: Indices, values: Doubles) -> Doubles:
    return np.bincount(groups, values).astype(np.float64)[groups]


def _altered_features(
    drawn: Classified, vocabulary: Vocabulary, settings: Settings, random: np.random.Generator
) -> Singles:
    """[example, feature]: the centred bases and then the isotype, as `LineageNetwork` reads them."""
    aligned = _cut(_recombined(drawn, settings.recombined, random), settings.cut, random)
    isotype = isotypes(aligned)[:, None] == np.arange(UNKNOWN + 1)
    mutated = _some(aligned, settings.mutated, random) & (aligned < N)
    aligned[mutated] = random.integers(N, size=mutated.sum())
    aligned[_some(aligned, settings.hidden, random)] = N
    seen = aligned.take(vocabulary.columns, axis=1)
    centred = (seen == vocabulary.codes) - (seen != N) * vocabulary.frequencies.astype(np.float32)
    return np.hstack([centred, isotype])


def _recombined(drawn: Classified, share: float, random: np.random.Generator) -> Bases:
    """Give some molecules each arm of another of their class, to stand for families not in the data."""
    aligned, chosen = drawn.aligned.copy(), random.random(len(drawn.classes)) < share
    for kind in _SPARSELY_SAMPLED:
        rows = np.flatnonzero(chosen & (drawn.classes == kind))
        for arm in _ARMS:
            aligned[rows, arm] = aligned[random.permutation(rows), arm]
    return aligned


def _cut(aligned: Bases, share: float, random: np.random.Generator) -> Bases:
    """Cut some molecules short: a third each at the 5′ end, at the 3′ end and at both."""
    place = (aligned < N).cumsum(axis=1, dtype=np.int16)
    lengths = place[:, -1]
    lost = random.integers(np.maximum(lengths - _SHORTEST, 1)) * (random.random(len(aligned)) < share)
    before = (lost * random.uniform(-1, 2, len(aligned)).clip(0, 1)).astype(np.int64)
    aligned[(place <= before[:, None]) | (place > (lengths - lost + before)[:, None])] = N
    return aligned


def _some(bases: Bases, share: float, random: np.random.Generator) -> NDArray[np.bool_]:
    """Pick places at random: in each molecule, from none of them to twice the share."""
    return random.random(bases.shape, np.float32) < 2 * share * random.random((len(bases), 1), np.float32)
