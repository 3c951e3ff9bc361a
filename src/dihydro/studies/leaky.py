"""Cross-validation done wrongly on purpose: the data are prepared first, and only then split.

Features are chosen and settings tuned with every label in view. The resampler puts blends of each test site
among the training rows, and removes the hard sites from the test. The figures say nothing of new data, so
nothing but a reproduction may use this module.
"""

import numpy as np

from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset, Features, Labels
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.evaluation.parallel import run_all
from dihydro.training.fitting.chain import Chain, fit_classifier
from dihydro.training.fitting.learner import Progress
from dihydro.training.fitting.window_learner import WindowLearner, one_thread
from dihydro.training.recipes import Recipe
from dihydro.training.recipes.classifiers import make_classifier

_BUNDLES = 20  # of folds, each one task for a worker: a single fit is too short to be worth sending


def prepared_first(
    data: Dataset,
    recipe: Recipe,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Labels, Floats]:
    """Labels and scores of the resampled rows, in a jackknife or in so many random folds."""
    learner = WindowLearner(recipe, data)
    (chosen,) = learner.fit(np.arange(len(data)), seed).metadata["members"]
    top = None if recipe.selection == "none" else len(chosen["features"])
    with one_thread():
        features, labels = Chain(recipe, learner.features[0], data.labels, seed).training_rows(top)

    count = folds or len(labels)
    fold_of = np.random.default_rng(seed).permutation(len(labels)) % count
    tasks = [
        (recipe.classifier, chosen["settings"], features, labels, fold_of, bundle, seed)
        for bundle in np.array_split(np.arange(count), min(count, _BUNDLES))
    ]
    return labels, np.sum(list(run_all(_score_folds, tasks, threads, progress)), axis=0)


def _score_folds(
    classifier: str,
    settings: dict,
    features: Features,
    labels: Labels,
    fold_of: Indices,
    folds: Indices,
    seed: int,
) -> Floats:
    """Scores of the rows in `folds`, and 0 for all others."""
    scores = np.zeros(len(labels))
    with one_thread():
        for fold in folds:
            tested = fold_of == fold
            estimator = make_classifier(classifier, settings, seed)
            fit_classifier(classifier, estimator, features[~tested], labels[~tested])
            scores[tested] = estimator.predict_proba(features[tested])[:, 1]
    return scores
