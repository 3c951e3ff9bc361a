"""The tRNA model of format version 1, kept so that its files score as they did. No recipe makes one now.

It classifies every molecule alone, mixes the scores of the classes that it may belong to, and has three
copies of its weights: for whole molecules, and for fragments from either end.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.lineages import INFERRED, LINEAGE_CHOICES, lineage_index
from dihydro.models.arrays import Arrays, fetch, numbers, require, unnest
from dihydro.models.classifiers import Classifier
from dihydro.models.other import OtherRna
from dihydro.models.protocol import (
    Classification,
    ConstantOutside,
    IgnoresEnzymes,
    LineageModel,
    Outside,
    TrnaUridines,
)
from dihydro.models.trna import molecule
from dihydro.models.trna.classes import (
    ANIMAL,
    CLASS_FEATURES,
    CLASSES,
    MITOCHONDRION,
    UNLABELLED,
    Weights,
    among_known,
    prior_table,
)
from dihydro.models.trna.molecule import COMPOSITION_SIZE, SHAPE_SIZE, Compositions, Vocabulary, in_parts
from dihydro.models.trna.sites import averaged
from dihydro.models.trna.storage import fetch_positions, fetch_rates, fetch_weights
from dihydro.sequences import Bases, Batch, Indices, N, U
from dihydro.trna.anticodons import UNKNOWN, isotypes
from dihydro.trna.cloverleaves import GAP, Cloverleaves
from dihydro.trna.sprinzl import COLUMN, columns_of

# These values are part of the format, and so can never change.
_VIEWS = {"whole": ("1", "73"), "five_prime": ("1", "34"), "three_prime": ("32", "65")}  # what each shows
_PRIORS: Weights = {
    **{choice: dict.fromkeys(CLASSES, 1.0) for choice in INFERRED},
    "cytosol": {"eukaryote": 1},
    "eukaryote": {"eukaryote": 10, "mitochondrion": 1, "animal mitochondrion": 1, "plastid": 1},
    "mitochondrion": {"mitochondrion": 1, "animal mitochondrion": 1, "eukaryote": 0.3},
}
_NATIVE = 0.3  # a tRNA that could be mitochondrial or imported is named for the cytosol
_NEGLIGIBLE = 0.01  # the trees skip a class less likely than this
_LEAST_OF_ARM = 4  # bases of a loop that show that a fragment holds it
_TRIPLETS = 64
_WIDE, _NARROW = 4.5, 3.0  # the kernels' widths
_MAX_LOG_ODDS, _MIN_VOTE, _DOUBT_OUTSIDE = 12, 0.01, 1e-3


class _Description(NamedTuple):
    linear: Doubles
    for_trees: NDArray[np.float32]
    isotypes: Indices


@dataclass(frozen=True, eq=False)
class _View:
    vocabulary: Vocabulary
    compositions: Compositions
    class_weights: Doubles  # [class, linear feature and then triplet]
    isotype_weights: Doubles  # [isotype, class, constant and then centred base]
    site_weights: Doubles  # [position, class, linear feature]
    trees: Classifier

    def describe(self, aligned: Bases) -> _Description:
        present, centred = self.vocabulary.bases(aligned)
        standard = self.compositions.standardised(molecule.composition(aligned, self.vocabulary, centred))
        landmarks, core = self.compositions.landmarks, slice(molecule.CORE_COMPOSITION)
        wide = self.compositions.nearness(standard)
        narrow = molecule.nearness(landmarks[:, core], standard[core], _NARROW)
        shape, read = molecule.d_loop(aligned) & (aligned[:, COLUMN["18"]] != N), isotypes(aligned)
        return _Description(
            np.concatenate([np.ones((1, len(aligned))), centred, wide, narrow, shape]),
            np.concatenate([shape, standard, read == np.arange(UNKNOWN)[:, None], present], dtype=np.float32),
            read,
        )

    def weigh(self, aligned: Bases) -> Doubles:
        """The log-odds of each class: [molecule, class]."""
        linear, _, read = self.describe(aligned)
        scores = weighted_sums(self.class_weights, np.concatenate([linear, _triplets(aligned)]))
        for isotype in np.unique(read[read != UNKNOWN]):
            weights = self.isotype_weights[isotype]
            scores[:, read == isotype] += weighted_sums(weights, linear[: weights.shape[1], read == isotype])
        return scores.T

    def score(self, aligned: Bases, classes: Doubles, wanted: NDArray[np.bool_]) -> Doubles:
        """P(D) by position and molecule where `wanted`, given P(class) by class and molecule."""
        linear, for_trees, _ = self.describe(aligned)
        log_odds = np.stack([weighted_sums(weights, linear) for weights in self.site_weights], axis=1)
        log_odds = log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        kind, position, row = at = np.nonzero(wanted & (classes > _NEGLIGIBLE)[:, None])
        one_hot = position == np.arange(len(wanted))[:, None]
        sites = np.concatenate([one_hot, CLASS_FEATURES[:, kind], for_trees[:, row]], dtype=np.float32)
        log_odds[at] = averaged(log_odds[at], self.trees.score_used(sites[self.trees.used]), _MIN_VOTE)
        return sum(classes[:, None] / (1 + np.exp(-log_odds)), np.zeros(wanted.shape))

    @classmethod
    def from_arrays(cls, arrays: Arrays, positions: int) -> "_View":
        vocabulary = Vocabulary.from_arrays(arrays)
        compositions = Compositions.from_arrays({**arrays, **numbers(width=_WIDE)}, COMPOSITION_SIZE)
        size, trees = len(vocabulary.columns), Classifier.from_arrays(unnest("trees", arrays))
        tree_width = positions + len(CLASS_FEATURES) + SHAPE_SIZE + COMPOSITION_SIZE + UNKNOWN + size
        require(trees.width == tree_width, "its trees do not fit its features")
        width = 1 + size + 2 * len(compositions.landmarks) + SHAPE_SIZE
        return cls(
            vocabulary,
            compositions,
            fetch_weights(arrays, "class_weights", len(CLASSES), width + _TRIPLETS),
            fetch_weights(arrays, "isotype_weights", UNKNOWN, len(CLASSES), 1 + size),
            fetch_weights(arrays, "site_weights", positions, len(CLASSES), width),
            trees,
        )


def _triplets(aligned: Bases) -> Doubles:
    """How far the share of each run of three bases is from an even one."""
    present = aligned != GAP
    bases = aligned[present].astype(np.int64)
    molecules = np.repeat(np.arange(len(aligned)), present.sum(axis=1))
    # Every view starts with an unknown column, so no triplet runs from one molecule into the next.
    known = np.maximum(np.maximum(bases[:-2], bases[1:-1]), bases[2:]) < N
    words = (16 * bases[:-2] + 4 * bases[1:-1] + bases[2:]) * len(aligned) + molecules[2:]
    counts = np.bincount(words[known], minlength=_TRIPLETS * len(aligned)).reshape(_TRIPLETS, -1)
    return (counts + 1 / _TRIPLETS) / (counts.sum(axis=0) + 1) - 1 / _TRIPLETS


@dataclass(frozen=True, eq=False)
class Version1Model(IgnoresEnzymes):
    positions: Indices
    rates: Doubles
    priors: Doubles
    views: Mapping[str, _View]
    outside: Outside
    saved: Arrays
    metadata: dict[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "trna"
    noise: ClassVar[float] = 0.25
    pooling: ClassVar[None] = None

    @property
    def lineage_model(self) -> LineageModel:
        return self

    def classify_alone(self, cloverleaves: Cloverleaves, lineage: str) -> Classification:
        evidence = np.empty((len(cloverleaves), len(CLASSES)))
        for view, rows, aligned in self._by_view(cloverleaves):
            firsts, copy_of = molecule.distinct(aligned)
            evidence[rows] = np.vstack([view.weigh(aligned[part]) for part in in_parts(firsts)])[copy_of]
        priors = self.priors[LINEAGE_CHOICES.index(lineage), :, None]
        scores = np.where(priors > 0, evidence.T, -np.inf)
        classes = np.exp(scores - scores.max(axis=0)) * priors
        classes /= sum(classes)
        by_lineage = classes[:ANIMAL].copy()
        by_lineage[MITOCHONDRION] *= _NATIVE if lineage in INFERRED else 1
        by_lineage[MITOCHONDRION] += classes[ANIMAL]
        inferred = (classes[UNLABELLED] == 0) & (lineage in (*INFERRED, "eukaryote"))
        lineages = np.where(inferred, by_lineage.argmax(axis=0), lineage_index(lineage))
        # This model's traits are the probabilities of the classes.
        traits, mixed = np.ascontiguousarray(classes.T), np.zeros(len(cloverleaves), np.bool_)
        return Classification(lineage, lineages, classes.argmax(axis=0), classes.max(axis=0), traits, mixed)

    def score_trnas(
        self, batch: Batch, cloverleaves: Cloverleaves, uridines: TrnaUridines, organisms: Classification
    ) -> Doubles:
        scores = np.tile(self.rates, (len(cloverleaves), 1))
        for view, rows, aligned in self._by_view(cloverleaves):
            classes = organisms.traits[rows]
            firsts, copy_of = molecule.distinct(np.hstack([aligned, classes.view(np.uint8)]))
            found = [
                view.score(aligned[part], classes[part].T, aligned[part][:, self.positions].T == U)
                for part in in_parts(firsts)
            ]
            scores[rows[:, None], self.positions] = np.hstack(found).T[copy_of]
        return scores[uridines.molecules, uridines.columns]

    def _by_view(self, cloverleaves: Cloverleaves) -> Iterator[tuple[_View, Indices, Bases]]:
        """Each view that suits some of the molecules, with their rows and what it shows of them."""
        d_arm, t_arm = (
            (cloverleaves.aligned[:, COLUMN[a] : COLUMN[b]] < N).sum(axis=1) >= _LEAST_OF_ARM
            for a, b in [("14", "22"), ("54", "61")]
        )
        whole = ~cloverleaves.fragment | (d_arm & t_arm)
        for name, suited in zip(_VIEWS, [whole, ~whole & d_arm, ~whole & ~d_arm], strict=True):
            if suited.any():
                first, last = columns_of(_VIEWS[name])
                aligned = cloverleaves.aligned[suited]
                aligned[:, :first] = aligned[:, last + 1 :] = N
                yield self.views[name], np.flatnonzero(suited), aligned

    def arrays(self) -> Arrays:
        return self.saved

    @classmethod
    def from_arrays(cls, arrays: Arrays, metadata: dict[str, Any]) -> "Version1Model":
        positions, rates, other = fetch_positions(arrays), fetch_rates(arrays), unnest("other", arrays)
        return cls(
            positions,
            rates,
            among_known(prior_table(_PRIORS), fetch(arrays, "known_classes", np.bool_, (len(CLASSES),))),
            {name: _View.from_arrays(unnest(name, arrays), len(positions)) for name in _VIEWS},
            OtherRna.from_arrays(other | numbers(doubt=_DOUBT_OUTSIDE))
            if other
            else ConstantOutside(float(rates[-1])),
            arrays,
            metadata,
        )
