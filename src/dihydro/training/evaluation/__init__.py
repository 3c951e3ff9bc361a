"""Score predictors on sites that they did not learn from, and tabulate how they did."""

from typing import Any

import numpy as np

from dihydro.errors import TrainingError, UsageError
from dihydro.training.datasets import load_data
from dihydro.training.evaluation.entrants import load_entrants
from dihydro.training.evaluation.results import Evaluation
from dihydro.training.evaluation.runner import evaluate_split
from dihydro.training.fitting import check_seed
from dihydro.training.fitting.learner import Progress, require_both_classes
from dihydro.training.splits import cross_validation
from dihydro.training.splits.protocols import check_protocol
from dihydro.training.splits.split import Split
from dihydro.training.splits.testing import independent_test


def evaluate(
    data: Any,
    recipes: Any = (),
    protocol: str | None = None,
    *,
    scores: Any = (),
    also: Any = None,
    test: Any = None,
    folds: int | None = None,
    seed: int = 0,
    lineage_given: bool = False,
    together: bool = False,
    window: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate on `data` (by family, unless told otherwise), or train on it and score `test`.

    `data`, `test` and `also` are as for `train`; `also` is learned from but never tested.
    `recipes` are recipes and scikit-learn estimators, each bare or as a pair `(name, it)`. An estimator is
    cloned for each fold and given the sites' windows as strings, of `window` bases if that is set.
    `scores` are files or frames of held-out scores that were made elsewhere, bare or named in the same way.

    Everything is learned anew in each fold. A recipe is told the lineage of what it scores only if
    `lineage_given`. With `together`, the recipe trna also scores each species' tRNAs as one input.
    """
    entrants = load_entrants(recipes, scores, window)
    if together and not any(each.kind == "trna" for each in entrants):
        raise UsageError("only the recipe trna reads a species' tRNAs together; add it").mended_by("together")
    if window is not None and not any(each.kind == "estimator" for each in entrants):
        raise UsageError("window is for estimators; a recipe has its own")
    split = make_split(data, protocol, also=also, test=test, folds=folds, seed=seed)
    if lineage_given:
        _require_column(split, "lineage", "the lineage cannot be given")
    if together:
        _require_column(split, "species", "a species' tRNAs cannot be scored together")
    return evaluate_split(split, entrants, seed, lineage_given, threads, progress, together)


def make_split(
    data: Any,
    protocol: str | None = None,
    *,
    also: Any = None,
    test: Any = None,
    folds: int | None = None,
    seed: int = 0,
) -> Split:
    """The folds that `evaluate` uses with these options."""
    check_seed(seed)
    if test is None:
        check_protocol(protocol or "family", folds)
    elif protocol not in (None, "test") or folds is not None:
        raise UsageError("test data take the place of cross-validation; leave out the protocol and the folds")
    main = load_data(data)
    joined = main if also is None else load_data([main, load_data(also)])
    require_both_classes(joined.labels)
    if test is not None:
        return independent_test(joined, load_data(test))
    tested = np.arange(len(joined.batch)) < len(main.batch)
    return cross_validation(joined, protocol or "family", folds, seed, tested)


def _require_column(split: Split, column: str, what_fails: str) -> None:
    values = getattr(split.data, column)
    if not any(values[record] for record in np.unique(split.data.records[split.tested])):
        raise TrainingError(f"{what_fails}, as no tested record has one; add a column {column!r}")
