"""The recipe `trna`: which molecules each part of the tRNA model learns from."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from dihydro.features.sums import Doubles
from dihydro.lineages import INFERRED, LINEAGE_CHOICES, LINEAGES
from dihydro.models.calls import UNMEASURED_NOISE
from dihydro.models.protocol import Classification, Sample
from dihydro.models.trna.classes import (
    ANIMAL,
    CLASSES,
    CYTOSOL,
    MITOCHONDRION,
    UNLABELLED,
    Weights,
    prior_table,
)
from dihydro.models.trna.model import TrnaModel
from dihydro.models.trna.molecule import distinct, shown
from dihydro.models.trna.pooling import OrganismModel, PoolingSettings
from dihydro.sequences import Bases, Indices
from dihydro.training.datasets.labelled_sites import COMPLETE, Dataset
from dihydro.training.fitting.learner import Progress
from dihydro.training.fitting.trna.examples import NOT_KNOWN, Classified, Mapped, Organism
from dihydro.training.fitting.trna.network import fit_network
from dihydro.training.fitting.trna.noise import measure_noise
from dihydro.training.fitting.trna.numbered import LEAST_D, CloverleafLearner
from dihydro.training.fitting.trna.repertoire import fit_repertoire, organisms_of
from dihydro.training.fitting.trna.settings import Settings
from dihydro.training.fitting.trna.sites import fit_sites
from dihydro.training.recipes import Recipe
from dihydro.training.splits.similarity import Likeness, resembling
from dihydro.trna.animals import in_animal_mitochondrion
from dihydro.trna.sprinzl import LABELS

# At the other positions: uridines' worth of pull towards their common rate, and of that towards 1 in 2,000.
_PULL_OF_OTHERS, _PULL_OF_NONE = 20, 1000
# A tRNA from a mitochondrion that is this like a cytosolic one was imported. No native one comes near.
_IMPORTED = Likeness(identity=0.88, word=64)
_EM_ROUNDS = 50  # at most; the counts have usually settled long before
_STEPS = 3  # lineage, sites and noise
_BACTERIA = CLASSES.index("bacteria")
_GIVEN = ("cytosol", *LINEAGES[1:], "auto")  # the option that names each lineage, and last for none


def _priors(settings: Settings) -> Doubles:
    rare = settings.organelle_prior
    organelles = {"animal mitochondrion": settings.animal_prior, "mitochondrion": rare, "plastid": rare}
    cells = {"eukaryote": settings.cytosol_prior, "bacteria": 1, "archaea": settings.archaeal_prior}
    weights: Weights = {
        **dict.fromkeys(INFERRED, cells | organelles | {"unknown": 1}),
        "cytosol": {"eukaryote": 1},
        "eukaryote": {"eukaryote": 5, **organelles},
        # Mitochondria import some tRNAs from the cytosol, which come with the cytosol's D.
        "mitochondrion": {"mitochondrion": 1, "animal mitochondrion": 1, "eukaryote": 0.3},
    }
    return prior_table(weights)


def _pooling(settings: Settings) -> PoolingSettings:
    return PoolingSettings(
        _EM_ROUNDS,
        settings.max_count,
        settings.max_input_weight,
        min_size=1,  # one tRNA has nothing to be pooled with
        max_families=settings.max_families,
        max_changes=settings.max_changes,
    )


def classify_together(model: OrganismModel, aligned: Bases, lineage: str) -> Classification:
    """Classify molecules as one input in which each is a record."""
    firsts, copy_of = distinct(aligned)
    stated = np.full(len(firsts), LINEAGE_CHOICES.index(lineage))
    sample = Sample(aligned[firsts], stated, np.zeros_like(stated))
    return model.classify(sample, np.arange(len(firsts)), model.pool(sample, 1), lineage).take(copy_of)


class TrnaLearner(CloverleafLearner):
    def __init__(
        self,
        recipe: Recipe,
        data: Dataset,
        progress: Progress | None = None,
        settings: Settings | None = None,
    ) -> None:
        super().__init__(recipe, data, progress)
        self.settings = settings or Settings()
        self.aligned = shown(self.cloverleaves.aligned)
        # A record with no species stands for a species by itself.
        names = [(name or f"?{record}").lower() for record, name in enumerate(data.species)]
        self.species = np.unique(names, return_inverse=True)[1]
        self.genera = np.unique([name.split()[0] for name in names], return_inverse=True)[1]

    def fit(self, rows: Indices, seed: int, records: Indices | None = None) -> TrnaModel:
        positions, rates = self._positions(rows)
        used, has_map = self._molecules(rows, records)
        classes = self._classes(used, has_map)
        settings, is_known = self.settings, classes >= 0
        counts = np.bincount(classes[is_known], minlength=len(CLASSES))
        of_records = self.cloverleaves.records[used]
        molecules = Classified(
            self.aligned[used], classes, self.genera[of_records], self.data.parts[of_records]
        )
        with threadpool_limits(1):  # sums depend on how many threads share them
            network = fit_network(molecules.take(np.flatnonzero(is_known)), settings, seed)
            self._step_done()
            guesses = network.weigh(molecules.aligned[~is_known])
            classes[~is_known] = np.where(counts > 0, guesses, -np.inf).argmax(axis=1)

            mapped = self._mapped(used[has_map], classes[has_map], rows, positions)
            from_maps = organisms_of(mapped)
            organisms = from_maps + self._known_from_genomes(used[~has_map], positions)
            repertoire, repertoire_variance = fit_repertoire(organisms, positions, settings)
            makes = np.array([organism.makes for organism in from_maps])[mapped.organisms]
            sites, site_variance = fit_sites(mapped, makes, settings, seed)
            self._step_done()

            # That takes several more fits, and a fold's model is never asked about variants.
            chosen = settings._replace(site_variances=(site_variance,))
            pairs = measure_noise(mapped, makes, chosen, seed) if len(rows) == len(self.data) else None
            self._step_done()
        about = {
            "molecules_by_lineage": {CLASSES[kind]: int(counts[kind]) for kind in np.flatnonzero(counts)},
            "positions": [LABELS[column] for column in positions],
            "chosen_variances": {"repertoire": repertoire_variance, "sites": site_variance},
            **({"near_identical_pairs": pairs._asdict()} if pairs else {}),
        }
        origins = OrganismModel(counts > 0, _priors(settings), network, None, repertoire, _pooling(settings))
        noise = pairs.noise if pairs else UNMEASURED_NOISE
        model = TrnaModel(positions, rates, origins, sites, settings.doubt, noise)
        return TrnaModel.from_arrays(model.arrays(), about)  # rounded as its file will be

    def score(
        self, model: TrnaModel, rows: Indices, lineage_given: bool = False, together: bool = False
    ) -> Doubles:
        """As `predict` would: each molecule alone, or `together` with its species as one input."""
        inside = self.molecules[rows] >= 0
        used, molecule_of = np.unique(self.molecules[rows][inside], return_inverse=True)
        records = self.cloverleaves.records[used]
        lineages = self.lineages[records] if lineage_given else np.full(len(used), -1)
        inputs = np.column_stack([lineages, self.species[records] * together])
        by_column = np.empty((len(used), len(LABELS) + 1))
        for lineage, species in np.unique(inputs, axis=0):
            members = (inputs == (lineage, species)).all(axis=1)
            found = self.cloverleaves.take(used[members])
            if together:
                organisms = classify_together(
                    model.lineage_model, self.aligned[used[members]], _GIVEN[lineage]
                )
            else:
                organisms = model.lineage_model.classify_alone(found, _GIVEN[lineage])
            by_column[members] = model.score_columns(found, organisms)
        scores = np.full(len(rows), model.rates[-1])
        scores[inside] = by_column[molecule_of, self.columns[rows][inside]]
        return scores

    def _step_done(self) -> None:
        if self.progress:
            self.progress(1, _STEPS)

    def _molecules(self, rows: Indices, records: Indices | None) -> tuple[Indices, NDArray[np.bool_]]:
        """The cloverleaves to learn from, and which of them have labelled uridines."""
        found = self.cloverleaves
        labelled = np.isin(np.arange(len(found)), self.molecules[rows])
        # With no map, only a sound cloverleaf shows that a record is the tRNA that it is said to be.
        sound = ~found.fragment & ~found.pseudogene
        used = np.flatnonzero(labelled | (sound & np.isin(found.records, [] if records is None else records)))
        return used, labelled[used]

    def _positions(self, rows: Indices) -> tuple[Indices, Doubles]:
        """The columns that get a model, and the smoothed rate of D in every column."""
        d, every = self._counts(rows)
        positions = np.flatnonzero(d[:-1] >= LEAST_D)
        self._require_d((every - d)[positions].any())
        rare = np.setdiff1d(np.arange(len(LABELS)), positions)
        background = (d[rare].sum() + 0.5) / (every[rare].sum() + _PULL_OF_NONE)
        rates = (d + _PULL_OF_OTHERS * background) / (every + _PULL_OF_OTHERS)
        rates[-1] = background
        return positions, rates

    def _classes(self, used: Indices, has_map: NDArray[np.bool_]) -> Indices:
        """The class of each molecule, or -1."""
        records = self.cloverleaves.records[used]
        classes = self.lineages[records]
        if (classes < 0).all():
            return np.full(len(used), UNLABELLED)
        # Only a molecule that was sequenced as RNA can have come from the cytosol.
        suspects, cytosolic = np.flatnonzero((classes == MITOCHONDRION) & has_map), classes == CYTOSOL
        if len(suspects) and cytosolic.any():
            texts = (
                [self.data.sequences[record] for record in records[side]] for side in (suspects, cytosolic)
            )
            classes[suspects[resembling(next(texts), next(texts), _IMPORTED)]] = CYTOSOL
        native = np.flatnonzero(classes == MITOCHONDRION)
        animal = in_animal_mitochondrion(
            self.cloverleaves.reduced[used[native]], self.species[records[native]]
        )
        classes[native[animal]] = ANIMAL
        return classes

    def _known_from_genomes(self, used: Indices, positions: Indices) -> list[Organism]:
        """The species among these molecules whose genomes show where they make D."""
        species, organisms = np.array(self.data.species)[self.cloverleaves.records[used]], []
        for name, known in self.data.makes.items():
            makes = np.array([known.get(LABELS[column], np.nan) for column in positions])
            if len(rows := used[species == name]):
                certainty = np.isfinite(makes) * 1.0
                organisms.append(Organism(self.aligned[rows], _BACTERIA, np.nan_to_num(makes), certainty))
        return organisms

    def _mapped(self, used: Indices, classes: Indices, rows: Indices, positions: Indices) -> Mapped:
        records = self.cloverleaves.records[used]
        labels = np.full((len(self.cloverleaves), len(LABELS) + 1), NOT_KNOWN, np.int8)
        inside = rows[self.molecules[rows] >= 0]
        labels[self.molecules[inside], self.columns[inside]] = self.data.labels[inside]
        # Molecules with no species are taken for one organism of each class.
        species = np.where([bool(self.data.species[record]) for record in records], self.species[records], -1)
        organisms = np.unique(species * len(CLASSES) + classes, return_inverse=True)[1]
        complete = self.data.maps[records] == COMPLETE
        return Mapped(self.aligned[used], classes, organisms, labels[used][:, positions], complete)
