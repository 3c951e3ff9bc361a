"""Fit a recipe to a data set, or to some of its rows."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import xgboost

from dihydro.errors import UsageError
from dihydro.training.datasets import BENCHMARK, GENE_DATA, load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting.learner import Learner, Progress, require_both_classes
from dihydro.training.fitting.trna.learner import TrnaLearner
from dihydro.training.fitting.trna.position_rule import PositionRuleLearner
from dihydro.training.fitting.window_learner import WindowLearner
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.version import __version__

MAX_SEED = 2**32 - 1  # the largest that scikit-learn takes
_LIBRARIES = ("numpy", "scikit-learn", "imbalanced-learn")
_LEARNERS: dict[str, Callable[[Recipe, Dataset, Progress | None], Learner]] = {
    "windows": WindowLearner,
    "trna": TrnaLearner,
    "position-rule": PositionRuleLearner,
}


def make_learner(recipe: Recipe, data: Dataset, progress: Progress | None = None) -> Learner:
    return _LEARNERS[recipe.kind](recipe, data, progress)


def train(data: Any, recipe: Recipe | str | Path, seed: int = 0, *, progress: Progress | None = None) -> Any:
    """A model fitted to all of `data`, whose metadata says how it was made.

    `data` is the name of a data set, a path, a pandas or Polars frame, a `Dataset`, or a list of those.
    """
    check_seed(seed)
    recipe = load_recipe(recipe)
    data = load_data(with_gene_data(data, recipe))
    require_both_classes(data.labels)
    model = make_learner(recipe, data, progress).fit(np.arange(len(data)), seed, np.arange(len(data.batch)))
    libraries = {name: version(name) for name in _LIBRARIES}
    metadata = {
        "recipe": {"name": recipe.name, **recipe.as_dict()},
        "data": _describe(data),
        "seed": int(seed),
        "versions": {"dihydro": __version__, **libraries, "xgboost": xgboost.__version__},
    }
    return replace(model, metadata=metadata | model.metadata)


def with_gene_data(data: Any, recipe: Recipe) -> Any:
    """Where the recipe `trna` is given the public maps by name, add the genes that teach it lineage.

    The maps alone are too few for that: a model trained on them takes plastids for bacteria.
    """
    parts = list(data) if isinstance(data, list | tuple) else [data]
    names = {part for part in parts if isinstance(part, str)}
    if recipe.kind != "trna" or names.isdisjoint([BENCHMARK, "more-trna"]):
        return data
    return parts + [name for name in GENE_DATA if name not in names]


def check_seed(seed: int) -> None:
    if not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
        raise UsageError(f"the seed must be a whole number from 0 to {MAX_SEED}, not {seed!r}")


def _describe(data: Dataset) -> dict[str, Any]:
    d = int(data.labels.sum())
    counts = {data.kind: len(data.batch), "sites": len(data), "d_sites": d, "non_d_sites": len(data) - d}
    credit = "; ".join(data.credits)
    return {"name": data.name, **counts, "sha256": data.digest(), **({"credit": credit} if credit else {})}
