"""Descriptions of a data set, for figures. They look at every label, so they never feed a metric."""

from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_ind_from_stats
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from dihydro.features.encoders import encode, feature_names
from dihydro.features.windows import cut_windows
from dihydro.models.window import standardise
from dihydro.sequences import Indices, N
from dihydro.training.datasets.labelled_sites import Dataset, Labels
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.fitting.chain import gains, ranking, scaling
from dihydro.training.fitting.window_learner import window_for
from dihydro.training.recipes import Recipe

SIGNIFICANCE = 0.05  # as in Two Sample Logo
SHOWN_FEATURES = 30  # as many as Dou et al. keep
MOST_EMBEDDED = 400  # sites of each class; t-SNE's time grows faster than its picture improves
MOST_RANKED = 5000  # sites of each class; more would slow the report and hardly change the order


class FeatureView(NamedTuple):
    """A recipe's best features, and a t-SNE embedding of the sites by those features."""

    recipe: str
    importances: dict[str, float]  # shares of the total gain, largest first
    points: Floats  # t-SNE's two components, for a sample of the sites
    labels: Labels  # of those points


def enrichment(data: Dataset, window: int) -> Floats:
    """For each position and base, its frequency around D minus that around other uridines.

    As in Two Sample Logo, a difference that fails a t-test is 0. Unknown bases are left out.
    """
    windows = cut_windows(data.batch, data.sites, window)
    samples = []
    with np.errstate(all="ignore"):
        for label in (1, 0):
            counts = np.stack(
                [(windows[data.labels == label] == base).sum(axis=0) for base in range(N)], axis=1
            )
            known = counts.sum(axis=1, keepdims=True)
            share = counts / known
            samples += [share, np.sqrt(share * (1 - share) * known / (known - 1)), known]
        significant = ttest_ind_from_stats(*samples).pvalue < SIGNIFICANCE
    return np.where(significant, samples[0] - samples[3], 0)


def feature_view(data: Dataset, recipe: Recipe, seed: int = 0) -> FeatureView | None:
    """Rank the features of a window recipe by gain and embed the sites by the best, if any has a gain."""
    parts = recipe.parts()
    encoders = [encoder for part in parts for encoder in part.encoders]
    window = window_for(recipe, data)
    rows = _sample(data.labels, MOST_RANKED, seed)
    features, labels = encode(cut_windows(data.batch, data.sites[rows], window), encoders), data.labels[rows]
    gain = gains(features, labels)
    if not gain.any():
        return None
    best = ranking(gain)[:SHOWN_FEATURES]
    names = feature_names(encoders, window)
    importances = {names[column]: float(gain[column] / gain.sum()) for column in best if gain[column]}

    shown = _sample(labels, MOST_EMBEDDED, seed)
    chosen = features[shown][:, best]
    embedding = TSNE(perplexity=min(30, (len(shown) - 1) / 3), max_iter=500, random_state=seed)
    with threadpool_limits(1):  # the result depends on the number of threads
        points = embedding.fit_transform(standardise(chosen, *scaling(chosen)))
    return FeatureView(recipe.name, importances, points, labels[shown])


def _sample(labels: Labels, most: int, seed: int) -> Indices:
    """Draw at most `most` rows of each class."""
    order = np.random.default_rng(seed).permutation(len(labels))
    return np.sort(np.concatenate([order[labels[order] == label][:most] for label in (0, 1)]))
