"""Fit the regression that tells a molecule's class, on an even sample of very uneven data."""

import numpy as np
from scipy.linalg import solve

from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.molecule import COMPOSITION_SIZE, composition, nearness
from dihydro.models.trna.regression import LineageRegression
from dihydro.sequences import Indices
from dihydro.training.fitting.trna.describing import fit_compositions, unit, vocabulary_of, whitening
from dihydro.training.fitting.trna.examples import Named
from dihydro.trna.anticodons import UNKNOWN, isotypes

WHOLE_WIDTH = 4.5  # the typical distance between standardised compositions
WEIGHT = 0.5  # the network reads the same bases, so their full sum would count the evidence twice
MOST_OF_A_CLASS = 600  # molecules: the time grows with their cube, and more were no more accurate
# How much of a molecule's class each kind of evidence is expected to explain, by cross-validation.
COMPOSITION = 4.0
BASES = 0.5
UNUSUAL_BASES = 0.6  # how it differs from others of its isotype
BASES_OF_ISOTYPE = 1.0  # with weights of each isotype's own
UNEXPLAINED = 0.6
# Each isotype gets an intercept that is then thrown away: that the data happen to hold many bacterial tRNAs
# for an amino acid says nothing about the next one.
_ISOTYPE = 6.0
SHARPNESS = 7.0  # turns fitted shares into log-odds: the best on held-out genera and families
_RARE = 0.1  # added to a base's spread, so that the rarest do not swamp the others


def fit_regression(named: Named, seed: int) -> LineageRegression:
    rows = _even_sample(named, seed)
    aligned, targets = named.aligned[rows], np.eye(len(CLASSES))[named.classes[rows]]
    vocabulary = vocabulary_of(aligned)
    _, bases = vocabulary.bases(aligned)
    raw = composition(aligned, vocabulary, bases)
    compositions = fit_compositions(raw, COMPOSITION_SIZE, WHOLE_WIDTH, seed)
    whiten = whitening(compositions.landmarks, WHOLE_WIDTH)
    near = whiten @ nearness(compositions.landmarks, compositions.standardised(raw), WHOLE_WIDTH)
    isotype = (isotypes(aligned) == np.arange(UNKNOWN + 1)[:, None]) * 1.0
    isotype[UNKNOWN] = 0
    typical = bases @ isotype.T / np.maximum(isotype.sum(axis=1), 1)
    unusual = bases - typical @ isotype

    # The prior variance of each feature's weight.
    spread = (np.sqrt(vocabulary.frequencies * (1 - vocabulary.frequencies)) + _RARE)[:, None]
    of_bases = BASES * (unit(bases / spread) / spread) ** 2
    of_unusual = UNUSUAL_BASES * (unit(unusual / spread) / spread) ** 2
    of_own = BASES_OF_ISOTYPE * unit(bases) ** 2
    shared = np.vstack(
        [np.sqrt(COMPOSITION) * near, np.sqrt(of_bases) * bases, np.sqrt(of_unusual) * unusual]
    )
    kernel = 1 + shared.T @ shared + (of_own * (bases.T @ bases) + _ISOTYPE) * (isotype.T @ isotype)
    dual = SHARPNESS * solve(kernel + UNEXPLAINED * np.eye(len(rows)), targets, assume_a="pos")

    unusual_weights = (of_unusual * unusual @ dual).T
    own_weights = of_own * (isotype[:, None] * dual.T) @ bases.T
    return LineageRegression(
        vocabulary,
        compositions,
        COMPOSITION * (near @ dual).T @ whiten,
        (of_bases * bases @ dual).T + unusual_weights + own_weights,
        dual.sum(axis=0) - (unusual_weights @ typical).T,
        WEIGHT,
    )


def _even_sample(named: Named, seed: int) -> Indices:
    """Some of each class, drawn by their chances without replacement."""
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(named.classes)) / named.chances)
    return np.concatenate(
        [order[named.classes[order] == kind][:MOST_OF_A_CLASS] for kind in range(len(CLASSES))]
    )
