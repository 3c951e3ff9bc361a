"""Fit one view of the tRNA model.

Both linear parts are Gaussian-process models written out as weights, so the model holds no sequence. The
variances below were chosen once, by marginal likelihood and cross-validation on the whole-tRNA data.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, softmax
from sklearn.cluster import KMeans

from dihydro.features.sums import Doubles
from dihydro.models.molecule import SHAPE_SIZE, TRIPLETS, Describer, Description, nearness
from dihydro.models.trna_model import CLASSES, MAX_LANDMARKS, View, linear_features, site_features
from dihydro.sequences import A, Bases, C, G, Indices, N, U
from dihydro.training.datasets.labelled_sites import Labels
from dihydro.training.fitting.export import export
from dihydro.training.recipes.classifiers import make_classifier
from dihydro.training.splits.assignment import by_size
from dihydro.trna.anticodons import UNKNOWN
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import EUKARYOTE_ENZYMES, LABELS, PAIRS, columns_of, run

_TREES = {"n_estimators": 100, "max_features": 0.3, "min_samples_leaf": 3}
_FROM_BACTERIA = ("bacteria", "mitochondrion", "plastid")
# Stems that are conserved as pairs rather than as bases say less about D than the loops and the D-arm do.
_ONLY_PAIRED = columns_of(label for pair in PAIRS.items() for label in pair if pair[0] not in run(10, 13))
_INNER_FOLDS = 4
_MOST_FOR_CLASSES = 4000  # molecules; the time of that fit grows with their cube


class Molecules(NamedTuple):
    aligned: Bases
    classes: Indices  # index in CLASSES, or -1 where unknown
    families: Indices


class Sites(NamedTuple):
    molecules: Indices
    positions: Indices  # index among the modelled positions
    labels: Labels


def fit_view(molecules: Molecules, sites: Sites, positions: Indices, seed: int) -> View:
    describer = _fit_describer(molecules.aligned, seed)
    described = describer.describe(molecules.aligned)
    whiten = _whitening(describer.landmarks)
    class_weights, isotype_weights, guesses = _fit_classes(molecules, describer, described, whiten, seed)
    classes = np.where(molecules.classes >= 0, molecules.classes, guesses)[sites.molecules]
    one_hot = sites.positions == np.arange(len(positions))[:, None]
    features = site_features(described, sites.molecules, one_hot, classes)
    trees = make_classifier("extra-trees", _TREES, seed).fit(features.T, sites.labels)
    site_weights = _fit_sites(
        described, describer.columns, whiten, sites, classes, [LABELS[column] for column in positions]
    )
    return View(describer, class_weights, isotype_weights, site_weights, export(trees))


def _fit_describer(aligned: Bases, seed: int) -> Describer:
    codes = np.array([A, C, G, U, GAP], np.uint8)
    counts, known = (aligned[:, :, None] == codes).sum(axis=0), (aligned != N).sum(axis=0)[:, None]
    columns, which = np.nonzero((counts >= 3) & (counts <= known - 3))
    empty = np.empty(0)
    describer = Describer(
        columns, codes[which], counts[columns, which] / known[columns, 0], empty, empty, empty
    )
    composition = np.ma.masked_invalid(describer.composition(aligned, describer.bases(aligned)[1]))
    mean, scale = composition.mean(axis=1).filled(0), composition.std(axis=1).filled(0)
    scale[scale < 1e-4] = 1
    points = np.unique(((composition.T - mean) / scale).filled(0).round(4), axis=0)
    # Centres of clusters, and so fewer than there are molecules.
    clusters = KMeans(int(np.clip(len(points) // 2, 1, MAX_LANDMARKS)), n_init=1, random_state=seed).fit(
        points
    )
    return describer._replace(mean=mean, scale=scale, landmarks=clusters.cluster_centers_)


def _whitening(landmarks: Doubles) -> Doubles:
    """Turns nearness to the landmarks into features whose products approximate the kernels (Nyström)."""
    blocks = []
    for kernel in np.split(nearness(landmarks, landmarks.T), 2):
        values, vectors = np.linalg.eigh(kernel)
        blocks.append(vectors / np.sqrt(values + 1e-4) @ vectors.T)
    return block_diag(*blocks)


def _unit(centred: Doubles) -> float:
    """The factor that gives the average molecule's features a length of 1."""
    return 1 / np.sqrt((centred**2).sum(axis=0).mean() + 1e-9)


def _fit_classes(
    molecules: Molecules, describer: Describer, described: Description, whiten: Doubles, seed: int
) -> tuple[Doubles, Doubles, Indices]:
    """Kernel ridge regression on the classes: the weights, those of each isotype, and each molecule's class.

    Each isotype gets an intercept that is then thrown away: that the data happen to hold many bacterial
    tRNAs for an amino acid says nothing about the next one.
    """
    labelled = np.flatnonzero(molecules.classes >= 0)
    rows = np.sort(np.random.default_rng(seed).permutation(labelled)[:_MOST_FOR_CLASSES])
    spread = (np.sqrt(describer.frequencies * (1 - describer.frequencies)) + 0.1)[:, None]
    isotype = (described.isotypes == np.arange(UNKNOWN)[:, None]) * 1.0
    typical = described.centred @ isotype.T / np.maximum(isotype.sum(axis=1), 1)
    residuals = described.centred - typical @ isotype  # how a molecule differs from others of its isotype
    # What turns the features that the model stores weights for into those that are fitted.
    transform = block_diag(
        1,
        np.diag(_unit(described.centred / spread) / spread[:, 0]) * np.sqrt(0.5),
        whiten * np.sqrt(1.8),
        np.zeros((SHAPE_SIZE, SHAPE_SIZE)),
        np.eye(TRIPLETS) * _unit(described.triplets) * np.sqrt(0.25),
    )
    features = np.concatenate([linear_features(described), described.triplets])
    residual_scale, own_scale = _unit(residuals / spread) / spread * np.sqrt(0.6), _unit(described.centred)
    shared, unusual = transform @ features[:, rows], residuals[:, rows] * residual_scale
    own, isotype = described.centred[:, rows] * own_scale, isotype[:, rows]
    kernel = shared.T @ shared + unusual.T @ unusual + (own.T @ own) * (isotype.T @ isotype)
    with_noise = kernel + 6 * isotype.T @ isotype + 0.6 * np.eye(len(rows))
    classes = molecules.classes[rows]
    targets, counts = np.eye(len(CLASSES))[classes], np.bincount(classes, minlength=len(CLASSES))

    # Scale the scores to log-probabilities on held-out molecules. Users bring both new families and
    # relatives of known tRNAs, so hold out both.
    held_out, truth = [], []
    for groups in (
        molecules.families[rows],
        np.unique(molecules.aligned[rows], axis=0, return_inverse=True)[1],
    ):
        folds = by_size(groups.ravel(), _INNER_FOLDS, seed=1)
        for tested in folds == np.unique(folds)[:, None]:
            dual = np.linalg.solve(with_noise[np.ix_(~tested, ~tested)], targets[~tested])
            held_out.append(kernel[np.ix_(tested, ~tested)] @ dual)
            truth.append(targets[tested])
    scores, right = np.concatenate(held_out)[:, counts > 0], np.concatenate(truth)[:, counts > 0] > 0

    def loss(sharpness: float) -> float:
        return -np.log(softmax(sharpness * scores, axis=1)[right] + 1e-3).sum()

    dual = np.linalg.solve(with_noise, targets) * minimize_scalar(loss, bounds=(1, 12), method="bounded").x
    weights, of_residuals = (shared @ dual).T @ transform, (residual_scale * unusual @ dual).T
    weights[:, 1 : 1 + len(own)] += of_residuals
    # How often a class occurs in the data reflects what was sequenced, so take part of that back out.
    weights[:, 0] -= 0.3 * np.log(counts + 1)
    of_own = (isotype[:, None] * dual.T) @ own.T * own_scale
    guesses = np.where(counts[:, None] > 0, weights @ features, -np.inf).argmax(axis=0)
    return weights, np.dstack([-(of_residuals @ typical).T, of_own]), guesses


def _fit_sites(
    described: Description,
    columns: Indices,
    whiten: Doubles,
    sites: Sites,
    classes: Indices,
    labels: list[str],
) -> Doubles:
    """Logistic regression with weights for each position and class, which a Gaussian prior ties together."""

    def same(keys: list[object]) -> Doubles:
        return np.array([[a == b for a in keys] for b in keys], np.float64)

    position, enzyme = same([*labels]), same([EUKARYOTE_ENZYMES.get(label, label) for label in labels])
    lineage, origin = same([*CLASSES]), same([name in _FROM_BACTERIA or name for name in CLASSES])
    any_position, any_lineage = np.ones_like(position), np.ones_like(lineage)
    # Each block: its features, what turns them into those fitted, and the covariance of their weights.
    blocks = [
        (
            np.ones((1, len(described.isotypes))),
            np.eye(1),
            np.kron(16 * any_position + 4 * enzyme, any_lineage)
            + np.kron(20 * any_position + 18 * enzyme, origin)
            + np.kron(position + 8 * enzyme, lineage),
        ),
        (
            described.centred,
            np.diag(np.where(np.isin(columns, _ONLY_PAIRED), 1, 1.7)) * _unit(described.centred),
            np.kron(3 * any_position + 8 * position, lineage),
        ),
        (
            described.nearness,
            whiten[len(whiten) // 2 :],  # the core of the composition alone
            np.kron(6 * any_position + 6 * position, lineage) + np.kron(14 * position, any_lineage),
        ),
        (
            described.d_loop,
            np.eye(SHAPE_SIZE) / np.sqrt(2),
            np.kron(2 * any_position + position, any_lineage) + np.kron(5 * position, lineage),
        ),
    ]
    heads = sites.positions * len(CLASSES) + classes
    inputs = [transform @ features for features, transform, _ in blocks]
    factors = [np.linalg.cholesky(covariance + 1e-6 * np.eye(len(covariance))) for *_, covariance in blocks]
    bounds = np.cumsum([len(block) for block in inputs])[:-1]
    shape = len(factors[0]), sum(map(len, inputs))

    def weights(flat: Doubles) -> list[Doubles]:
        return [
            factor @ part
            for factor, part in zip(factors, np.hsplit(flat.reshape(shape), bounds), strict=True)
        ]

    stacked = np.concatenate(inputs)

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        log_odds = (np.hstack(weights(flat)) @ stacked)[heads, sites.molecules]
        errors = np.zeros((shape[0], stacked.shape[1]))
        errors[heads, sites.molecules] = expit(log_odds) - sites.labels
        slopes = [
            factor.T @ part
            for factor, part in zip(factors, np.hsplit(errors @ stacked.T, bounds), strict=True)
        ]
        misfit = np.logaddexp(0, np.where(sites.labels, -log_odds, log_odds)).sum()
        return misfit + flat @ flat / 2, np.hstack(slopes).ravel() + flat

    best = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    plain = [part @ transform for part, (_, transform, _) in zip(weights(best), blocks, strict=True)]
    return np.hstack(plain).reshape(len(labels), len(CLASSES), -1)
