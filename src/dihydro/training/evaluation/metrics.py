"""How good a set of scores is, with intervals from a bootstrap over groups."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Labels

Floats = NDArray[np.float64]

COUNTS = ("n", "tp", "fp", "tn", "fn")
METRICS = ("sn", "sp", "acc", "mcc", "auc", "auprc", "precision", "f1")
RESAMPLES = 1000  # which leaves 25 beyond each end of a 95% interval
FEWEST_IN_BIN = 20  # sites; the share of D among fewer is mostly noise
_CELLS_AT_ONCE = 500_000  # resamples × sites, which bounds the memory


def from_counts(tp: ArrayLike, fp: ArrayLike, tn: ArrayLike, fn: ArrayLike) -> dict[str, Floats]:
    """The metrics of a confusion matrix, NaN where undefined. MCC is 0 if every call is the same."""
    tp, fp, tn, fn = (np.asarray(count, np.float64) for count in (tp, fp, tn, fn))
    with np.errstate(invalid="ignore"):
        spread = np.sqrt((tp + fn) * (tn + fp) * np.maximum((tp + fp) * (tn + fn), 1))
        return {
            "sn": tp / (tp + fn),
            "sp": tn / (tn + fp),
            "acc": (tp + tn) / (tp + fp + tn + fn),
            "mcc": (tp * tn - fp * fn) / spread,
            "precision": tp / (tp + fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
        }


def measure(labels: Labels, scores: Floats) -> dict[str, float]:
    """Compute `COUNTS` and `METRICS`. AUPRC is average precision, with no interpolation."""
    values = _Ranking(labels, scores).measure(np.ones((1, len(labels))))
    return {name: (int if name in COUNTS else float)(values[name][0]) for name in (*COUNTS, *METRICS)}


def bootstrap(
    labels: Labels, scores: Mapping[str, Floats], groups: Indices, seed: int = 0
) -> dict[str, dict[str, Floats]]:
    """Measure all sets of scores in the same resamples of whole groups, so that differences are paired."""
    group_of = np.unique(groups, return_inverse=True)[1]
    count = group_of.max() + 1
    rankings = {name: _Ranking(labels, values) for name, values in scores.items()}
    parts: dict[str, list[dict[str, Floats]]] = {name: [] for name in scores}
    random, step = np.random.default_rng(seed), max(_CELLS_AT_ONCE // len(labels), 1)
    for start in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - start)
        drawn = random.integers(count, size=(size, count))  # a row of groups for each resample
        times_drawn = np.array([np.bincount(row, minlength=count) for row in drawn])
        weights = times_drawn[:, group_of]
        if count == 1:  # one group says nothing of how groups vary
            weights[:] = 0
        for name, ranking in rankings.items():
            parts[name].append(ranking.measure(weights))
    return {
        name: {key: np.concatenate([part[key] for part in parts[name]]) for key in METRICS} for name in scores
    }


def interval(resampled: Floats) -> tuple[float, float]:
    """The middle 95% of the resamples in which the metric is defined."""
    defined = resampled[~np.isnan(resampled)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


def calibration(labels: Labels, scores: Floats) -> tuple[Floats, Floats, Indices]:
    """Mean score, share of D and number of sites in each tenth of the scale. Sparse tenths are joined."""
    tenths = np.minimum((scores * 10).astype(np.int64), 9)
    bin_of, current, held = np.empty(10, np.int64), 0, 0
    for tenth, size in enumerate(np.bincount(tenths, minlength=10)):
        bin_of[tenth], held = current, held + size
        if held >= FEWEST_IN_BIN and np.count_nonzero(tenths > tenth) >= FEWEST_IN_BIN:
            current, held = current + 1, 0
    bins = bin_of[tenths]
    sizes = np.bincount(bins)
    return np.bincount(bins, scores) / sizes, np.bincount(bins, labels) / sizes, sizes


class _Ranking:
    """Sites from the highest score down. Sorted once, they can be measured under many weightings."""

    def __init__(self, labels: Labels, scores: Floats) -> None:
        self.d, self.other = (
            rows[np.argsort(-scores[rows], kind="stable")]
            for rows in (np.flatnonzero(labels == 1), np.flatnonzero(labels == 0))
        )
        d_scores, other_scores = -scores[self.d], -scores[self.other]  # negated, so that they ascend
        # For each D site: the D sites at or above it, and the others above it, and at or above it.
        self.d_reached = d_scores.searchsorted(d_scores, "right")
        self.other_above = other_scores.searchsorted(d_scores, "left")
        self.other_reached = other_scores.searchsorted(d_scores, "right")
        self.d_called = d_scores.searchsorted(-CALL_THRESHOLD, "right")
        self.other_called = other_scores.searchsorted(-CALL_THRESHOLD, "right")

    def measure(self, weights: NDArray) -> dict[str, Floats]:
        """One value of each metric for each row of `weights`, which says how often each site counts."""
        d_weights = weights[:, self.d]
        d, other = _running_totals(d_weights), _running_totals(weights[:, self.other])
        # Copies, since a view of one column would keep the whole array alive.
        tp, fp = d[:, self.d_called].copy(), other[:, self.other_called].copy()
        fn, tn = d[:, -1] - tp, other[:, -1] - fp
        hits, misses = d[:, self.d_reached], other[:, self.other_reached]
        # Pairs in which the other site is ahead of the D. A tie counts as half.
        outranked = (d_weights * (misses + other[:, self.other_above])).sum(axis=1) / 2
        precisions = (d_weights * hits / np.maximum(hits + misses, 1)).sum(axis=1)
        with np.errstate(invalid="ignore"):
            areas = {"auc": 1 - outranked / (d[:, -1] * other[:, -1]), "auprc": precisions / d[:, -1]}
        counts = {"n": tp + fp + tn + fn, "tp": tp, "fp": fp, "tn": tn, "fn": fn}
        return counts | from_counts(tp, fp, tn, fn) | areas


def _running_totals(weights: NDArray) -> NDArray:
    """Column n holds the weight of the first n sites."""
    return np.pad(weights, ((0, 0), (1, 0))).cumsum(axis=1)
