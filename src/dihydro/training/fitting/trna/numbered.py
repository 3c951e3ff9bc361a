"""What the recipes that see a cloverleaf share."""

import numpy as np

from dihydro.errors import TrainingError
from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGES
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import COMPLETE, Dataset
from dihydro.training.fitting.learner import Progress
from dihydro.training.recipes import Recipe
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import INTRON_COLUMN, LABELS

LEAST_D = 3  # sites that a position needs before it gets a model of its own


class CloverleafLearner:
    """Numbers the data once. A row outside any tRNA has molecule -1 and shares the introns' column."""

    def __init__(self, recipe: Recipe, data: Dataset, progress: Progress | None = None) -> None:
        self.data, self.progress = data, progress
        self.cloverleaves = find_cloverleaves(data.batch, both_strands=False)
        rows, sites, columns = self.cloverleaves.along()
        placed = np.tile([[-1], [INTRON_COLUMN]], len(data.batch.bases))
        placed[:, sites] = rows, columns
        self.molecules, self.columns = placed[:, data.sites]
        self.lineages = np.array([LINEAGES.index(name) if name else -1 for name in data.lineage])

    def _counts(self, rows: Indices) -> tuple[Doubles, Doubles]:
        """The D sites and all sites among `rows`, by column. A partial map would inflate the share of D."""
        complete = rows[self.data.maps[self.data.records[rows]] == COMPLETE]
        rows = complete if self.data.labels[complete].any() else rows
        d, every = (
            np.bincount(self.columns[rows], w, len(LABELS) + 1) for w in (self.data.labels[rows], None)
        )
        return d.astype(np.float64), every.astype(np.float64)

    def _require_d(self, enough: object) -> None:
        if not enough:
            raise TrainingError(
                f"this recipe learns from tRNAs, and needs at least {LEAST_D} D sites at one position of "
                "the cloverleaf, and some uridines that are not D at such positions; for other data use "
                "the recipe window"
            )
