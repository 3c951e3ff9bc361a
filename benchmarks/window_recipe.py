"""How well the `window` recipe does on the Stack-DHUpred data, against `dhupredet`.

The recipe was chosen by grouped cross-validation of the training file, with other seeds than these.
"""

import numpy as np
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from benchmarks.common import Row
from dihydro.training.datasets import load_data
from dihydro.training.datasets.derived import matches_trna
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting import make_learner, train
from dihydro.training.recipes import load_recipe
from dihydro.training.splits import cross_validation

RECIPES = ("window", "dhupredet")
SEEDS = range(100, 110)
MARGIN = 0.02
RESAMPLES = 2000


def held_out_auc(name: str) -> np.ndarray:
    """The pooled AUC of five family folds, for each seed and recipe."""
    data = load_data(name)
    learners = [make_learner(load_recipe(recipe), data) for recipe in RECIPES]
    scores = np.empty((len(SEEDS), len(RECIPES), len(data)))
    for seed, own in zip(SEEDS, scores, strict=True):
        for training, test in cross_validation(data, "family", seed=seed):
            own[:, test] = [learner.score(learner.fit(training, seed), test) for learner in learners]
    return np.array([[roc_auc_score(data.labels, each) for each in own] for own in scores])


def cross_validated(work: str, name: str, margin: float | None) -> Row:
    auc = held_out_auc(name)
    (ours, theirs), leads = auc.mean(axis=0), auc[:, 0] - auc[:, 1]
    lead = f"{leads.mean():+.3f} ({leads.min():+.3f} to {leads.max():+.3f} over {len(SEEDS)} seeds)"
    target = (f"≥ +{margin}", bool(leads.mean() >= margin)) if margin else ("", None)
    return Row(work, f"AUC {ours:.3f}", f"dhupredet: AUC {theirs:.3f}", lead, *target)


def with_intervals(labels: np.ndarray, scores: np.ndarray) -> str:
    """MCC and AUC, each with a 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(labels), size=(RESAMPLES, len(labels)))
    draws = [rows for rows in draws if np.ptp(labels[rows])]
    texts = []
    for name, metric, values in (("MCC", matthews_corrcoef, scores >= 0.5), ("AUC", roc_auc_score, scores)):
        low, high = np.quantile([metric(labels[rows], values[rows]) for rows in draws], [0.025, 0.975])
        texts.append(f"{name} {metric(labels, values):.3f} ({low:.3f} to {high:.3f})")
    return ", ".join(texts)


def tested(work: str, training: str, test: Dataset, published: str = "") -> Row:
    ours, theirs = (
        with_intervals(test.labels, train(training, recipe).score(test.batch, test.sites))
        for recipe in RECIPES
    )
    return Row(f"{work} ({test.labels.sum()} D of {len(test)})", ours, f"dhupredet: {theirs}{published}")


def run() -> list[Row]:
    test = load_data("stack-dhupred-test")
    return [
        cross_validated("`window`, Stack-DHUpred training file, family folds", "stack-dhupred", MARGIN),
        cross_validated("The same, windows that match no tRNA", "stack-dhupred-other", None),
        tested(
            "`window`, Stack-DHUpred test file", "stack-dhupred", test, "; published: MCC 0.705, AUC 0.911"
        ),
        tested(
            "The same, windows that match no tRNA", "stack-dhupred-other", test.subset(~matches_trna(test))
        ),
    ]
