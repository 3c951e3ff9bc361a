"""Cross-validation done wrongly on purpose: the data are prepared first, and only then split.

Features are chosen and settings tuned with every label in view. The resampler puts blends of each test site
among the training rows, and removes the hard sites from the test. The figures say nothing of new data, so
nothing but a reproduction may use this module.
"""

import numpy as np

from dihydro.training.datasets.labelled_sites import Dataset, Labels
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.evaluation.parallel import run_all
from dihydro.training.fitting.chain import Chain, fit_classifier
from dihydro.training.fitting.learner import Progress
from dihydro.training.fitting.window_learner import WindowLearner, one_thread
from dihydro.training.recipes import Recipe
from dihydro.training.recipes.classifiers import make_classifier


def prepared_first(
    data: Dataset,
    recipe: Recipe,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[Labels, Floats]:
    """Give the labels and scores of the resampled rows, from a jackknife or from `folds` random folds."""
    learner = WindowLearner(recipe, data)
    (chosen,) = learner.fit(np.arange(len(data)), seed).metadata["members"]
    top = None if recipe.selection == "none" else len(chosen["features"])
    with one_thread():
        features, labels = Chain(recipe, learner.features[0], data.labels, seed).training_rows(top)

    count = folds or len(labels)
    fold_of = np.random.default_rng(seed).permutation(len(labels)) % count

    def score_fold(fold: int) -> Floats:
        tested, estimator = fold_of == fold, make_classifier(recipe.classifier, chosen["settings"], seed)
        with one_thread():
            fit_classifier(recipe.classifier, estimator, features[~tested], labels[~tested])
            return estimator.predict_proba(features[tested])[:, 1]

    scores = np.empty(len(labels))
    for fold, scored in enumerate(run_all(score_fold, [(fold,) for fold in range(count)], threads, progress)):
        scores[fold_of == fold] = scored
    return labels, scores
