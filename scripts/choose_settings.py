"""Compare each fixed setting of the recipe `trna` with its alternatives, one at a time.

`python -m scripts.choose_settings [SETTING...]` prints a row for each value, in three minutes. A setting
should change if an alternative is better in one column by more than another seed is, and no worse in the
others. The folds are dealt with another seed than those of the reported figures.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.lineage import gtdb_held_out
from dihydro.models.trna.model import TrnaModel
from dihydro.training.datasets import BENCHMARK, MORE_DATA
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation import make_split
from dihydro.training.evaluation.metrics import measure
from dihydro.training.fitting.trna.learner import TrnaLearner
from dihydro.training.fitting.trna.settings import Settings
from dihydro.training.recipes import load_recipe
from dihydro.training.splits.split import Split

# Where it can, the first alternative switches the mechanism off.
ALTERNATIVES: dict[str, list[Any]] = {
    "units": [96, 384],
    "examples": [300_000],
    "learning_rate": [1e-3],
    "weight_decay": [0, 0.15],
    "label_noise": [0, 0.25],
    "class_power": [1, 0.35],
    "genus_power": [1],
    "recombined": [0, 0.8],
    "cut": [0],
    "mutated": [0],
    "hidden": [0, 0.2],
    "cytosol_prior": [1, 2.2],
    "archaeal_prior": [1],
    "animal_prior": [1],
    "organelle_prior": [1, 0.3],
    "max_count": [1, 200],
    "max_input_weight": [1, 100],
    "lone_weight": [0, 1],
    "loop_emphasis": [1],
    "trees": [30],
    "min_leaf": [1, 5],
    "tree_features": [0.5],
}
COLUMNS = (
    "family, alone",
    "family, together",
    "genus, alone",
    "genus, together",
    "GTDB, file",
    "GTDB, alone",
)
_SEED = 1


def _learner(data: Dataset, settings: Settings) -> TrnaLearner:
    return TrnaLearner(load_recipe("trna"), data, settings=settings)


def _held_out_mccs(split: Split, settings: Settings) -> Iterator[float]:
    learner, scores = _learner(split.data, settings), np.zeros((2, len(split.data)))
    for fold, (learned, tested) in enumerate(split):
        model = learner.fit(learned, _SEED, split.records(fold))
        scores[:, tested] = [learner.score(model, tested, together=together) for together in (False, True)]
    return (measure(split.data.labels[split.tested], way[split.tested])["mcc"] for way in scores)


def figures(settings: Settings, splits: list[Split]) -> list[float]:
    """A figure for each of `COLUMNS`: four MCCs, and two shares of right lineages."""

    def fit(data: Dataset) -> TrnaModel:
        return _learner(data, settings).fit(np.arange(len(data)), _SEED, np.arange(len(data.batch)))

    *lineages, _ = gtdb_held_out(fit, folds=[0])
    mccs = [mcc for split in splits for mcc in _held_out_mccs(split, settings)]
    return mccs + [right / total for right, total in lineages]


def main(names: list[str]) -> None:
    splits = [make_split(BENCHMARK, each, also=MORE_DATA, seed=_SEED) for each in ("family", "genus")]
    print("setting", *COLUMNS, sep="\t")
    for change in [{}, *({name: value} for name in names for value in ALTERNATIVES[name])]:
        found = figures(Settings()._replace(**change), splits)
        print(change or "as they are", *(f"{figure:.4f}" for figure in found), sep="\t", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(ALTERNATIVES))
