"""The recipes that see a cloverleaf: `trna`, and its baseline `position-rule`."""

from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from dihydro.errors import TrainingError
from dihydro.features.sums import Doubles
from dihydro.lineages import LINEAGES
from dihydro.models.molecule import VIEWS, through
from dihydro.models.position_rule import PositionRule
from dihydro.models.trna_model import ANIMAL, CLASSES, MITOCHONDRION, UNLABELLED, TrnaModel, View
from dihydro.sequences import Indices, U
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting.learner import Progress
from dihydro.training.fitting.trna_view import Molecules, Sites, fit_view
from dihydro.training.recipes import Recipe
from dihydro.training.splits.similarity import families
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import INTRON_COLUMN, LABELS

_LEAST_D = 3  # sites that a position needs before it gets a model of its own


class _CloverleafLearner:
    """Numbers the data once. A row outside any tRNA has molecule -1 and shares the introns' column."""

    def __init__(self, recipe: Recipe, data: Dataset, progress: Progress | None = None) -> None:
        self.data = data
        self.cloverleaves = find_cloverleaves(data.batch, both_strands=False)
        rows, sites, columns = self.cloverleaves.along()
        placed = np.tile([[-1], [INTRON_COLUMN]], len(data.batch.bases))
        placed[:, sites] = rows, columns
        self.molecules, self.columns = placed[:, data.sites]
        self.lineages = np.array([LINEAGES.index(name) if name else -1 for name in data.lineage])

    def _counts(self, rows: Indices) -> tuple[Doubles, Doubles]:
        """The D sites and all sites among `rows`, by column."""
        d, every = (
            np.bincount(self.columns[rows], w, len(LABELS) + 1) for w in (self.data.labels[rows], None)
        )
        return d.astype(np.float64), every.astype(np.float64)

    def _require_d(self, enough: object) -> None:
        if not enough:
            raise TrainingError(
                f"this recipe learns from tRNAs, and needs at least {_LEAST_D} D sites at one position of "
                "the cloverleaf, and some uridines that are not D at such positions; for other data use "
                "the recipe window"
            )

    def _by_lineage(self, rows: Indices, given: bool, score: Callable[[Indices, str], Doubles]) -> Doubles:
        """Score rows as `predict` would, with the `--lineage` that each one's record names if `given`."""
        lineages = self.lineages[self.data.records[rows]] if given else np.full(len(rows), -1)
        scores = np.empty(len(rows))
        for lineage in np.unique(lineages):
            scores[lineages == lineage] = score(rows[lineages == lineage], (*LINEAGES, "auto")[lineage])
        return scores


class PositionRuleLearner(_CloverleafLearner):
    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> PositionRule:
        d, every = self._counts(rows)
        self._require_d(d[:-1].max() >= _LEAST_D)
        d[-1] = 0
        pooled = d / (every + 1e-3)  # a tie is no majority
        rates = []
        for lineage in range(len(LINEAGES)):
            own_d, own = self._counts(rows[self.lineages[self.data.records[rows]] == lineage])
            own_d[-1] = 0
            rates.append(own_d / (own + 1e-3) if own.any() else pooled)
        return PositionRule(np.column_stack([*rates, pooled]))

    def score(
        self, model: PositionRule, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        return self._by_lineage(
            rows, lineage_given, lambda own, lineage: model.rates_in(lineage)[self.columns[own]]
        )


class TrnaLearner(_CloverleafLearner):
    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> TrnaModel:
        d, every = self._counts(rows)
        positions = np.flatnonzero(d[:-1] >= _LEAST_D)
        rare = np.setdiff1d(np.arange(len(LABELS)), positions)
        background = (d[rare].sum() + 0.5) / (every[rare].sum() + 1000)
        rates = (d + 20 * background) / (every + 20)
        rates[-1] = background

        used = np.unique(self.molecules[rows][self.molecules[rows] >= 0])
        modelled = rows[np.isin(self.columns[rows], positions)]
        self._require_d(len(positions))
        sites = Sites(
            np.searchsorted(used, self.molecules[modelled]),
            np.searchsorted(positions, self.columns[modelled]),
            self.data.labels[modelled],
        )
        sequences = [self.data.sequences[record] for record in self.cloverleaves.records[used]]
        related = families(sequences, windows=self.data.kind == "windows")
        classes = self._classes(used)
        views: dict[str, View] = {}
        with threadpool_limits(1):  # sums depend on how many threads share them
            for name in VIEWS:
                molecules = Molecules(through(name, self.cloverleaves.aligned[used]), classes, related)
                shown = molecules.aligned[sites.molecules, positions[sites.positions]] == U
                own = Sites(*(values[shown] for values in sites))
                if len(np.unique(own.labels)) == 2:
                    views[name] = fit_view(molecules, own, positions, seed)
        self._require_d("whole" in views)
        views = {name: views.get(name, views["whole"]) for name in VIEWS}
        known = np.isin(np.arange(len(CLASSES)), classes)
        model = TrnaModel(positions, rates, known, views)
        about = {
            "molecules_by_lineage": {
                CLASSES[c]: int(n)
                for c, n in zip(*np.unique(classes[classes >= 0], return_counts=True), strict=True)
            },
            "positions": [LABELS[column] for column in positions],
        }
        return TrnaModel.from_arrays(model.arrays(), about)  # rounded as its file will be

    def score(
        self, model: TrnaModel, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        def score(own: Indices, lineage: str) -> Doubles:
            inside = self.molecules[own] >= 0
            used, molecules = np.unique(self.molecules[own][inside], return_inverse=True)
            scores = np.full(len(own), model.rates[-1])
            scores[inside] = model.score(self.cloverleaves.take(used), lineage)[0][
                molecules, self.columns[own][inside]
            ]
            return scores

        return self._by_lineage(rows, lineage_given, score)

    def _classes(self, used: Indices) -> Indices:
        """The class of each molecule, or -1.

        A species' mitochondria are an animal's if most of their tRNAs are reduced: that needs no taxonomy.
        """
        records = self.cloverleaves.records[used]
        classes = self.lineages[records]
        if (classes < 0).all():
            return np.full(len(used), UNLABELLED)
        mitochondrial = np.flatnonzero(classes == MITOCHONDRION)
        names = [self.data.species[record] or str(record) for record in records[mitochondrial]]
        species = np.unique(names, return_inverse=True)[1]
        reduced = np.bincount(species, self.cloverleaves.reduced[used][mitochondrial]) / np.bincount(species)
        classes[mitochondrial[reduced[species] >= 0.5]] = ANIMAL
        return classes
