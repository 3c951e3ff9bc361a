"""Fit the part of the tRNA model that tells which molecules an enzyme acts on."""

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.models.trna.molecule import CORE_COMPOSITION, Compositions, composition, d_loop
from dihydro.models.trna.sites import Calibration, Describer, Description, SiteModel
from dihydro.sequences import Bases
from dihydro.training.fitting.export import export
from dihydro.training.fitting.trna.examples import NOT_KNOWN, Mapped, vocabulary_of
from dihydro.training.fitting.trna.settings import Settings
from dihydro.training.fitting.trna.tied import Observations, TiedRegression
from dihydro.training.recipes.classifiers import make_classifier
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.sprinzl import PAIRS, columns_of, run

MAX_LOG_ODDS = 12  # no regression is taken to be surer than this
_MAX_LEAVES = 256  # so that a byte numbers them and the trees can be swept
_MIN_TREE_WEIGHT = 0.1  # a uridine that weighs less would only pad out a leaf
_ROUNDING_ERROR = 1e-4
# Stems that are conserved as pairs rather than as bases say less about D than the loops and the D-arm do.
_ONLY_PAIRED = columns_of(label for pair in PAIRS.items() for label in pair if pair[0] not in run(10, 13))


def fit_sites(mapped: Mapped, makes: Doubles, settings: Settings, seed: int) -> tuple[SiteModel, float]:
    """The model, and the variance that was chosen for its regression.

    `makes` is the probability that each molecule's organism makes D at each position.
    """
    describer, position_count = _fit_describer(mapped.aligned), mapped.labels.shape[1]
    described, seen = describer.describe(mapped.aligned), _observations(mapped, makes)

    scales = _scales(described)
    scales[np.flatnonzero(~np.isin(describer.vocabulary.columns, _ONLY_PAIRED))] *= settings.loop_emphasis
    regression = TiedRegression(described.linear()[1:] * scales[:, None], position_count, shared=True)
    variance = regression.choose_variance(seen, settings.site_variances)
    weights = regression.fit(seen, variance) * np.append(1, scales)

    heavy = seen.take(np.flatnonzero(seen.weights > _MIN_TREE_WEIGHT))
    seen = heavy if len(set(heavy.targets)) == 2 else seen
    forest = {
        "n_estimators": settings.trees,
        "max_features": settings.tree_features,
        "min_samples_leaf": settings.min_leaf,
        "max_leaf_nodes": _MAX_LEAVES,
    }
    trees = make_classifier("extra-trees", forest, seed)
    features = described.for_trees(
        seen.items, seen.positions == np.arange(position_count)[:, None], seen.classes
    )
    trees.fit(features.T, seen.targets.astype(np.int8), sample_weight=seen.weights)
    calibration = Calibration(MAX_LOG_ODDS, min_vote=1 / (settings.trees + 1), slope=1, offset=0)
    return SiteModel(describer, weights, export(trees), calibration), variance


def _observations(mapped: Mapped, makes: Doubles) -> Observations:
    # The D of a partial map come with no U to weigh them against, unless there is nothing else.
    counted = mapped.complete | ~(mapped.labels[mapped.complete] == 1).any()
    molecules, at = np.nonzero((mapped.labels != NOT_KNOWN) & counted[:, None])
    targets = mapped.labels[molecules, at].astype(np.float64)
    # A U says nothing of its molecule where the organism has no enzyme, so it counts as far as there is one.
    weights = np.where(targets == 1, 1, makes[molecules, at])
    return Observations(
        molecules, mapped.classes[molecules], at, targets, weights, mapped.organisms[molecules]
    )


def _scales(described: Description) -> Doubles:
    """For each linear feature, the factor that gives its block a length of 1 in the average molecule."""
    blocks = described.linear_blocks()
    lengths = [np.sqrt((block**2).sum(axis=0).mean()) + _ROUNDING_ERROR for block in blocks]
    return np.repeat([min(1, 1 / length) for length in lengths], [len(block) for block in blocks])


def _fit_describer(aligned: Bases) -> Describer:
    vocabulary = vocabulary_of(aligned)
    raw = np.ma.masked_invalid(composition(aligned, vocabulary, vocabulary.bases(aligned)[1]))
    mean, scale = raw.mean(axis=1).filled(0), raw.std(axis=1).filled(0)
    scale[scale < _ROUNDING_ERROR] = 1
    compositions = Compositions(mean, scale, landmarks=np.empty((0, CORE_COMPOSITION)), width=1)
    usual_isotype = (isotypes(aligned) == np.arange(UNKNOWN)[:, None]).mean(axis=1)
    return Describer(vocabulary, compositions, d_loop(aligned).mean(axis=1), usual_isotype)
