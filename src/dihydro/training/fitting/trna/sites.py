"""Fit the part of the tRNA model that tells which molecules an enzyme acts on.

The linear half is a Gaussian process written out as weights, so the model holds no sequence. Its variances
were chosen once, by marginal likelihood and cross-validation on the whole-tRNA data.
"""

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.models.trna.molecule import (
    CORE_COMPOSITION,
    composition,
    d_loop,
)
from dihydro.models.trna.sites import Calibration, Describer, Description, SiteModel
from dihydro.sequences import Bases, Indices
from dihydro.training.fitting.export import export
from dihydro.training.fitting.trna.describing import fit_compositions, unit, vocabulary_of, whitening
from dihydro.training.fitting.trna.examples import NOT_KNOWN, Mapped
from dihydro.training.fitting.trna.tied import Among, At, Block, Observations, Variances, fit_tied
from dihydro.training.recipes.classifiers import make_classifier
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.sprinzl import PAIRS, columns_of, run

CONSTANT: Variances = {
    (Among.ALL_CLASSES, At.ALL_POSITIONS): 16,
    (Among.ALL_CLASSES, At.ONE_ENZYME): 4,
    (Among.ONE_ORIGIN, At.ALL_POSITIONS): 20,
    (Among.ONE_ORIGIN, At.ONE_ENZYME): 18,
    (Among.ONE_CLASS, At.ONE_ENZYME): 8,
    (Among.ONE_CLASS, At.ONE_POSITION): 1,
}
BASES: Variances = {
    (Among.ALL_CLASSES, At.ONE_POSITION): 2,
    (Among.ONE_CLASS, At.ALL_POSITIONS): 3,
    (Among.ONE_CLASS, At.ONE_POSITION): 5,
}
COMPOSITION: Variances = {
    (Among.ALL_CLASSES, At.ONE_POSITION): 14,
    (Among.ONE_CLASS, At.ALL_POSITIONS): 6,
    (Among.ONE_CLASS, At.ONE_POSITION): 6,
}
D_LOOP: Variances = {
    (Among.ALL_CLASSES, At.ALL_POSITIONS): 1,
    (Among.ALL_CLASSES, At.ONE_POSITION): 0.5,
    (Among.ONE_CLASS, At.ONE_POSITION): 2.5,
}
# Stems that are conserved as pairs rather than as bases say less about D than the loops and the D-arm do.
_ONLY_PAIRED = columns_of(label for pair in PAIRS.items() for label in pair if pair[0] not in run(10, 13))
LOOP_EMPHASIS = 1.7
# At most 256 leaves, so that a byte numbers them and the trees can be swept.
TREES = {"n_estimators": 100, "max_features": 0.3, "min_samples_leaf": 3, "max_leaf_nodes": 256}
CORE_WIDTH = 3.0  # the typical distance between standardised compositions
CALIBRATION = Calibration(max_log_odds=12, min_vote=0.01, slope=0.9, offset=-0.1)
_NEGLIGIBLE = 0.1  # the weight below which a uridine would only pad out a leaf


def fit_sites(mapped: Mapped, makes: Doubles, positions: Indices, seed: int) -> SiteModel:
    """`makes` is the probability that each organism makes D at each position.

    A U says nothing of its molecule where the organism has no enzyme, and so counts by that probability.
    """
    describer = _fit_describer(mapped.aligned, seed)
    described = describer.describe(mapped.aligned)
    # The D of a partial map come with no U to weigh them against, unless there is nothing else.
    counted = (
        mapped.complete if (mapped.labels[mapped.complete] == 1).any() else np.ones_like(mapped.complete)
    )
    molecules, at = np.nonzero((mapped.labels != NOT_KNOWN) & counted[:, None])
    labels, classes, organisms = (
        mapped.labels[molecules, at],
        mapped.classes[molecules],
        mapped.organisms[molecules],
    )
    weights = np.where(labels == 1, 1, makes[organisms, at])
    seen = Observations(molecules, classes, at, labels.astype(np.float64), weights)
    linear = fit_tied(_blocks(describer, described), seen, positions)

    # The trees would otherwise learn little but the few organisms that were sequenced most.
    _, cell, sizes = np.unique(organisms * len(positions) + at, return_inverse=True, return_counts=True)
    kept = weights > _NEGLIGIBLE if len(set(labels[weights > _NEGLIGIBLE])) == 2 else weights >= 0
    features = described.for_trees(
        molecules[kept], at[kept] == np.arange(len(positions))[:, None], classes[kept]
    )
    trees = make_classifier("extra-trees", TREES, seed)
    trees.fit(features.T, labels[kept], sample_weight=(weights / np.sqrt(sizes[cell]))[kept])
    return SiteModel(describer, linear, export(trees), CALIBRATION)


def _blocks(describer: Describer, described: Description) -> list[Block]:
    """In the order of `Description.linear`."""
    emphasis = np.where(np.isin(describer.vocabulary.columns, _ONLY_PAIRED), 1, LOOP_EMPHASIS)
    return [
        Block(np.ones((1, described.bases.shape[1])), CONSTANT),
        Block(described.bases, BASES, np.diag(emphasis) * unit(described.bases)),
        Block(described.nearness, COMPOSITION, whitening(describer.compositions.landmarks, CORE_WIDTH)),
        Block(described.d_loop, D_LOOP),
    ]


def _fit_describer(aligned: Bases, seed: int) -> Describer:
    vocabulary = vocabulary_of(aligned)
    raw = composition(aligned, vocabulary, vocabulary.bases(aligned)[1])
    usual_isotype = (isotypes(aligned) == np.arange(UNKNOWN)[:, None]).mean(axis=1)
    return Describer(
        vocabulary,
        fit_compositions(raw, CORE_COMPOSITION, CORE_WIDTH, seed),
        d_loop(aligned).mean(axis=1),
        usual_isotype,
    )
