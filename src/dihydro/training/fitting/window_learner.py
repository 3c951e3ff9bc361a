"""The learner of recipes that see a fixed window around each site."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from dihydro.errors import LimitError
from dihydro.features.encoders import encode, feature_names
from dihydro.features.sums import Doubles
from dihydro.features.windows import cut_windows
from dihydro.models.window import Member, WindowModel
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting import selection
from dihydro.training.fitting.chain import Chain
from dihydro.training.fitting.export import export
from dihydro.training.fitting.learner import Progress, require_both_classes
from dihydro.training.fitting.selection import IFS_FOLDS, SEARCH_FOLDS, Splits
from dihydro.training.recipes import Recipe

MAX_FEATURE_VALUES = 500_000_000  # 2 GB, of which a fit makes several copies


class WindowLearner:
    def __init__(self, recipe: Recipe, data: Dataset, progress: Progress | None = None) -> None:
        self.recipe, self.data, self.parts, self.progress = recipe, data, recipe.parts(), progress
        self.window = window_for(recipe, data)
        self.names = [feature_names(part.encoders, self.window) for part in self.parts]
        if len(data) * (width := sum(map(len, self.names))) > MAX_FEATURE_VALUES:
            raise LimitError(
                f"{len(data):,} sites of {width:,} features are past the limit of {MAX_FEATURE_VALUES:,} "
                "values; use fewer sites, fewer encoders or a shorter window"
            )
        windows = cut_windows(data.batch, data.sites, self.window)
        self.features = [np.ascontiguousarray(encode(windows, part.encoders)) for part in self.parts]

    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> WindowModel:
        rows = np.arange(len(self.data))[rows]
        require_both_classes(self.data.labels[rows])
        splits = cache(partial(selection.inner_splits, self.data, rows, seed=seed))  # by the number of folds
        with one_thread():
            fitted = [self._fit_member(part, rows, splits, seed) for part in range(len(self.parts))]
        members, reports = zip(*fitted, strict=True)
        return WindowModel(self.window, members, self.recipe.combine, {"members": list(reports)})

    def score(
        self, model: WindowModel, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        return model.score_features([features[rows] for features in self.features])

    def _fit_member(
        self, part: int, rows: Indices, splits: Callable[[int], Splits], seed: int
    ) -> tuple[Member, dict[str, Any]]:
        """One classifier with its columns and scaling, and a report of what was chosen for it."""
        recipe, names = self.parts[part], self.names[part]
        features, labels = self.features[part][rows], self.data.labels[rows]
        report: dict[str, Any] = {"classifier": recipe.classifier}
        top, settings = recipe.top, recipe.settings
        if recipe.selection == "ifs":
            curve = selection.ifs_curve(recipe, features, labels, splits(IFS_FOLDS), seed, self._tick)
            report["ifs_curve"] = curve
            top = int(max(curve, key=lambda point: point["mcc"])["features"])
        if recipe.search:
            inner = splits(SEARCH_FOLDS)
            settings = selection.search_settings(recipe, features, labels, inner, top, seed, self._tick)

        chain = Chain(recipe, features, labels, seed)
        classifier, columns = export(chain.fit(top, settings)), chain.columns(top)
        self._tick()
        if top:
            report["importances"] = {names[i]: float(chain.gains[i]) for i in np.flatnonzero(chain.gains)}
        report |= {"settings": dict(settings), "features": [names[column] for column in columns]}
        mean, scale = (values[columns] for values in chain.scaling) if chain.scaling else (None, None)
        return Member(recipe.encoders, columns, mean, scale, classifier), report

    def _tick(self) -> None:
        if self.progress:
            self.progress(1, sum(map(_fits, self.parts, map(len, self.names))))


def window_for(recipe: Recipe, data: Dataset) -> int:
    """The recipe's window, or the data's if that is shorter."""
    return min(recipe.window_length(), data.window or recipe.window_length())


def one_thread() -> AbstractContextManager[Any]:
    """Sums and ties in the libraries depend on how many threads share them."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding them takes longer than a small fit


def _fits(recipe: Recipe, width: int) -> int:
    """How many classifiers are fitted on the way to one member."""
    selecting = IFS_FOLDS * len(selection.ifs_sizes(recipe, width)) if recipe.selection == "ifs" else 0
    searching = SEARCH_FOLDS * len(selection.settings_to_try(recipe)) if recipe.search else 0
    return selecting + searching + 1
