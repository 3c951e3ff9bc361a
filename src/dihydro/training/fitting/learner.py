"""What `train` and `evaluate` ask of every kind of recipe."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from dihydro.errors import TrainingError
from dihydro.features.sums import Doubles
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Labels
from dihydro.training.recipes.resampling import CLASS_NAMES

Progress = Callable[[int, int], None]  # called with the steps just done, and the steps in all


class Learner(Protocol):
    """A recipe bound to a data set. Whatever needs no labels is computed once, and serves every fold."""

    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> Any:
        """A model that has learned from these rows alone.

        `records` are all that it may learn from, those with no rows too. By default they are those of `rows`.
        """

    def score(
        self, model: Any, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        """The model's probability of D for these rows.

        Each molecule is judged alone, unless `together`: then those of a species are one input.
        """


def require_both_classes(labels: Labels) -> None:
    counts = np.bincount(labels, minlength=2)
    if not len(labels):
        raise TrainingError("no uridine in these data has a label; add molecules with a map of D")
    if not counts.all():
        raise TrainingError(
            f"training needs both D and non-D sites, but none of these {len(labels):,} sites is "
            f"{CLASS_NAMES[counts.argmin()]}; check the labels, or add sites of that class"
        )
