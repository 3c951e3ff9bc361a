"""The model that scores a uridine by its place in the cloverleaf, its lineage and its whole molecule.

P(D) = Σ P(class | molecule) × P(D | position, class, molecule), over the classes of lineage that the
molecule may belong to. The second factor averages the log-odds of a linear model and of extra trees.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.lineages import INFERRED, LINEAGES, lineage_index
from dihydro.models.arrays import Arrays, as_text, fetch, fetch_text, nest, require, unnest
from dihydro.models.calls import UNMEASURED_NOISE
from dihydro.models.classifiers import Classifier
from dihydro.models.molecule import (
    COMPOSITION_SIZE,
    SHAPE_SIZE,
    TRIPLETS,
    VIEWS,
    Describer,
    Description,
    through,
    views_of,
)
from dihydro.models.other import OtherRna
from dihydro.models.protocol import ConstantOutside, LineageModel, Organisms, Outside, TrnaUridines
from dihydro.sequences import Bases, Batch, Indices, U
from dihydro.trna.anticodons import UNKNOWN
from dihydro.trna.cloverleaves import Cloverleaves
from dihydro.trna.sprinzl import COLUMN, INTRON, LABELS

# Animal mitochondria make little D and other mitochondria much. The last class is for data without lineages.
CLASSES = (*LINEAGES, "animal mitochondrion", "unknown")
ANIMAL, UNLABELLED = len(LINEAGES), len(LINEAGES) + 1
MITOCHONDRION = LINEAGES.index("mitochondrion")

# The weight of each class, for each value of --lineage. A eukaryote's tRNA genes are mostly nuclear, by far
# more than among the sequenced molecules that the inference learns from. Mitochondria import some tRNAs
# from the cytosol, which come with the cytosol's D.
_PRIORS: dict[str, dict[str, float]] = {
    "auto": dict.fromkeys(CLASSES, 1),
    "each": dict.fromkeys(CLASSES, 1),
    "cytosol": {"eukaryote": 1},
    "eukaryote": {"eukaryote": 10, "mitochondrion": 1, "animal mitochondrion": 1, "plastid": 1},
    "mitochondrion": {"mitochondrion": 1, "animal mitochondrion": 1, "eukaryote": 0.3},
}
# For the trees: each class, and the groups of classes that descend from bacteria or make little D.
_GROUPS = [(name,) for name in CLASSES] + [
    ("mitochondrion", "plastid"),
    ("bacteria", "mitochondrion", "plastid"),
    ("archaea", "animal mitochondrion"),
]
_CLASS_FEATURES = np.array([[name in group for name in CLASSES] for group in _GROUPS], np.float32)
# The mitochondria in the data hold imported tRNAs too. One that could be either is named for the cytosol.
_NATIVE = 0.3
_NEGLIGIBLE = 0.01  # a class less likely than this is not worth the trees' time
_MOLECULES_AT_ONCE = 480
MAX_LANDMARKS = 256


def linear_features(described: Description) -> Doubles:
    ones = np.ones((1, len(described.isotypes)))
    return np.concatenate([ones, described.centred, described.nearness, described.d_loop])


def site_features(
    described: Description, molecules: Indices, positions: NDArray[np.bool_], classes: Indices
) -> NDArray[np.float32]:
    """What the trees see of each site: its position (one-hot), a class of lineage and its molecule."""
    isotype = described.isotypes == np.arange(UNKNOWN)[:, None]
    own = [described.d_loop.astype(np.bool_), described.composition, isotype, described.present]
    rows = [positions, _CLASS_FEATURES[:, classes], *(part.take(molecules, axis=1) for part in own)]
    return np.concatenate(rows, dtype=np.float32)


def _distinct(rows: Bases) -> tuple[Indices, Indices]:
    """The first of each distinct row, and which of them each row is. Genomes and reads hold many copies."""
    keys = rows.view(f"V{rows.shape[1]}").ravel()
    _, firsts, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, copy_of


def _parts(rows: Indices) -> list[Indices]:
    return np.split(rows, range(_MOLECULES_AT_ONCE, len(rows), _MOLECULES_AT_ONCE))


def _labels_text(columns: Indices) -> NDArray[np.uint8]:
    """Columns are saved by label, so that a release may add labels."""
    return as_text(",".join((*LABELS, INTRON)[column] for column in columns))


def _fetch_columns(arrays: Arrays, name: str) -> Indices:
    labels = list(filter(None, fetch_text(arrays, name).split(",")))
    require(all(label in COLUMN for label in labels), f"{name!r} holds an unknown Sprinzl position")
    return np.array([COLUMN[label] for label in labels], np.int64)


def rate_arrays(rates: Doubles) -> dict[str, NDArray[Any]]:
    """`rates` has a row for each column of LABELS, and a last for any other uridine."""
    return {"rate_positions": _labels_text(np.arange(len(LABELS))), "rates": rates}


def fetch_rates(arrays: Arrays, *more_axes: int) -> Doubles:
    columns = _fetch_columns(arrays, "rate_positions")
    saved = fetch(arrays, "rates", np.float64, (len(columns) + 1, *more_axes))
    require(np.all((saved >= 0) & (saved <= 1)), "a rate is not a probability")
    rates = np.repeat(saved[-1:], len(LABELS) + 1, axis=0)
    rates[columns] = saved[:-1]
    return rates


@dataclass(frozen=True, eq=False)
class View:
    """The model of whole molecules, or of fragments from one end."""

    describer: Describer
    class_weights: Doubles  # [class, linear feature and then triplet]
    isotype_weights: Doubles  # [isotype, class, constant and then centred base]
    site_weights: Doubles  # [position, class, linear feature]
    trees: Classifier

    def class_scores(self, described: Description, features: Doubles) -> Doubles:
        scores = weighted_sums(self.class_weights, np.concatenate([features, described.triplets]))
        for isotype in np.unique(described.isotypes[described.isotypes != UNKNOWN]):
            own = described.isotypes == isotype
            weights = self.isotype_weights[isotype]
            scores[:, own] += weighted_sums(weights, features[: weights.shape[1], own])
        return scores

    def weigh(self, aligned: Bases) -> Doubles:
        """The log-odds of each class: [molecule, class]."""
        described = self.describer.describe(aligned)
        return self.class_scores(described, linear_features(described)).T

    def score(self, aligned: Bases, classes: Doubles, wanted: NDArray[np.bool_]) -> Doubles:
        """P(D) by position and molecule where `wanted`, given P(class) by class and molecule."""
        described = self.describer.describe(aligned)
        features = linear_features(described)
        log_odds = np.stack([weighted_sums(weights, features) for weights in self.site_weights], axis=1)
        log_odds = log_odds.clip(-12, 12)
        kind, position, molecule = np.nonzero(wanted & (classes > _NEGLIGIBLE)[:, None])
        sites = site_features(described, molecule, position == np.arange(len(wanted))[:, None], kind)
        votes = self.trees.score_used(sites[self.trees.used]).clip(0.01, 0.99)
        log_odds[kind, position, molecule] = (
            log_odds[kind, position, molecule] + np.log(votes / (1 - votes))
        ) / 2
        return sum(classes[:, None] / (1 + np.exp(-log_odds)), np.zeros(wanted.shape))

    def arrays(self) -> dict[str, NDArray[Any]]:
        learned = self.describer._asdict() | {
            name: getattr(self, name) for name in ("class_weights", "isotype_weights", "site_weights")
        }
        return {
            "columns": _labels_text(learned.pop("columns")),
            "codes": learned.pop("codes"),
            **{name: values.astype(np.float32) for name, values in learned.items()},
            **nest("trees", self.trees.arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, positions: int) -> "View":
        def numbers(name: str, *shape: int | None) -> Doubles:
            values = fetch(arrays, name, np.float32, shape).astype(np.float64)
            require(np.all(np.abs(values) < 1e6), f"{name!r} holds a number that is too large")
            return values

        columns = _fetch_columns(arrays, "columns")
        size = len(columns)
        describer = Describer(
            columns,
            fetch(arrays, "codes", np.uint8, (size,)),
            numbers("frequencies", size),
            numbers("mean", COMPOSITION_SIZE),
            numbers("scale", COMPOSITION_SIZE),
            numbers("landmarks", None, COMPOSITION_SIZE),
        )
        require(np.all(describer.scale > 1e-6), "a scale is not positive")
        require(size <= 6 * len(LABELS) and len(describer.landmarks) <= MAX_LANDMARKS, "it is too large")
        trees = Classifier.from_arrays(unnest("trees", arrays))
        tree_width = positions + len(_GROUPS) + SHAPE_SIZE + COMPOSITION_SIZE + UNKNOWN + size
        require(trees.width == tree_width, "its trees do not fit its features")
        width = 1 + size + 2 * len(describer.landmarks) + SHAPE_SIZE
        return cls(
            describer,
            numbers("class_weights", len(CLASSES), width + TRIPLETS),
            numbers("isotype_weights", UNKNOWN, len(CLASSES), 1 + size),
            numbers("site_weights", positions, len(CLASSES), width),
            trees,
        )


@dataclass(frozen=True, eq=False)
class TrnaModel:
    """`positions` are the columns where D is common enough to model. Elsewhere the score is its rate."""

    positions: Indices
    rates: Doubles
    known_classes: NDArray[np.bool_]  # those that the training data held
    views: Mapping[str, View]
    other: OtherRna | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "trna"
    noise: ClassVar[float] = UNMEASURED_NOISE

    @property
    def lineage_model(self) -> LineageModel:
        return self

    @property
    def outside(self) -> Outside:
        return self.other or ConstantOutside(float(self.rates[-1]))

    def weigh(self, cloverleaves: Cloverleaves) -> Doubles:
        evidence = np.empty((len(cloverleaves), len(CLASSES)))
        for view, rows, aligned in self._by_view(cloverleaves):
            firsts, copy_of = _distinct(aligned)
            evidence[rows] = np.vstack([view.weigh(aligned[part]) for part in _parts(firsts)])[copy_of]
        return evidence

    def infer(self, evidence: Doubles, lineage: str) -> Organisms:
        priors = self._priors(lineage)
        scores = np.where(priors > 0, evidence.T, -np.inf)
        classes = np.exp(scores - scores.max(axis=0)) * priors
        classes /= sum(classes)
        by_lineage = classes[:ANIMAL].copy()
        by_lineage[MITOCHONDRION] *= _NATIVE if lineage in INFERRED else 1
        by_lineage[MITOCHONDRION] += classes[ANIMAL]
        inferred = (classes[UNLABELLED] == 0) & (lineage in (*INFERRED, "eukaryote"))
        lineages = np.where(inferred, by_lineage.argmax(axis=0), lineage_index(lineage))
        return Organisms(lineage, lineages, np.ascontiguousarray(classes.T))

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Organisms
    ) -> Doubles:
        return self.score_columns(cloverleaves, organisms)[uridines.molecules, uridines.columns]

    def score_columns(self, cloverleaves: Cloverleaves, organisms: Organisms) -> Doubles:
        """P(D) by molecule and column, the last being for introns."""
        scores = np.tile(self.rates, (len(cloverleaves), 1))
        for view, rows, aligned in self._by_view(cloverleaves):
            classes = organisms.classes[rows]
            firsts, copy_of = _distinct(np.hstack([aligned, classes.view(np.uint8)]))
            found = [
                view.score(aligned[part], classes[part].T, aligned[part][:, self.positions].T == U)
                for part in _parts(firsts)
            ]
            scores[rows[:, None], self.positions] = np.hstack(found).T[copy_of]
        return scores

    def score(self, cloverleaves: Cloverleaves, lineage: str = "auto") -> tuple[Doubles, Indices]:
        """`score_columns` with each molecule judged alone, and the lineages."""
        organisms = self.infer(self.weigh(cloverleaves), lineage)
        return self.score_columns(cloverleaves, organisms), organisms.lineages

    def _by_view(self, cloverleaves: Cloverleaves) -> Iterator[tuple[View, Indices, Bases]]:
        """Each view that suits some of the molecules, with their rows and what it shows of them."""
        view_of = views_of(cloverleaves.aligned, cloverleaves.fragment)
        for index in np.unique(view_of):
            name, rows = list(VIEWS)[index], np.flatnonzero(view_of == index)
            yield self.views[name], rows, through(name, cloverleaves.aligned[rows])

    def _priors(self, lineage: str) -> Doubles:
        weights = _PRIORS.get(lineage, {lineage: 1})
        priors = np.array([weights.get(name, 0) for name in CLASSES]) * self.known_classes
        if not priors.any():  # a lineage that was never seen gets what all lineages share
            priors[UNLABELLED] = 1
        return priors[:, None].astype(np.float64)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"positions": _labels_text(self.positions), "known_classes": self.known_classes}
        for name, view in self.views.items():
            arrays |= nest(name, view.arrays())
        return arrays | rate_arrays(self.rates) | (nest("other", self.other.arrays()) if self.other else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "TrnaModel":
        positions = _fetch_columns(arrays, "positions")
        require(0 < len(positions) == len(set(positions)), "it has no positions, or one twice")
        views = {name: View.from_arrays(unnest(name, arrays), len(positions)) for name in VIEWS}
        known = fetch(arrays, "known_classes", np.bool_, (len(CLASSES),))
        other = unnest("other", arrays)
        return cls(
            positions,
            fetch_rates(arrays),
            known,
            views,
            OtherRna.from_arrays(other) if other else None,
            metadata,
        )
