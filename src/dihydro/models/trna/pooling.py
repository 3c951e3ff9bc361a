"""Infer each record's class and where its organism makes D, with the help of the rest of its input."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.kernels import kernel
from dihydro.lineages import INFERRED, LINEAGE_CHOICES, lineage_index
from dihydro.models.arrays import Arrays, fetch, fetch_number, nest, numbers, unnest
from dihydro.models.protocol import Classification, Pool, Pooling, Sample
from dihydro.models.trna.classes import (
    CLASSES,
    CYTOSOL,
    LINEAGE_OF_CLASS,
    UNLABELLED,
    among_known,
    fetch_priors,
    prior_arrays,
)
from dihydro.models.trna.mixtures import variety_of
from dihydro.models.trna.molecule import distinct, in_parts, shown
from dihydro.models.trna.network import LineageNetwork
from dihydro.models.trna.regression import LineageRegression
from dihydro.models.trna.repertoire import Repertoire
from dihydro.sequences import Bases, Indices
from dihydro.trna.cloverleaves import Cloverleaves

_LINEAGE_NAMED = np.array([lineage_index(choice) for choice in LINEAGE_CHOICES])
_LINEAGE_IS_OPEN = np.array([choice in (*INFERRED, "eukaryote") for choice in LINEAGE_CHOICES])
_CONVERGED = 1e-9  # EM stops once no count moves by more, which is too little to show in a score


class PoolingSettings(NamedTuple):
    em_rounds: int
    max_count: float  # the most tRNAs that an input adds to the prior, lest it swamp a few foreign ones
    max_input_weight: float  # the most tRNAs that an input counts as, beside a record's tRNAs
    min_size: float  # a class with no more tRNAs than this in an input is not pooled
    max_families: float  # for each anticodon, in one organism: see `mixtures.py`
    max_changes: int  # of base pairs, within such a family

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PoolingSettings":
        return cls(
            int(fetch_number(arrays, "em_rounds", 1, 1000)),
            fetch_number(arrays, "max_count", 1, 1e6),
            fetch_number(arrays, "max_input_weight", 1, 1e6),
            fetch_number(arrays, "min_size", 0, 1e6),
            fetch_number(arrays, "max_families", 1, 1e6),
            int(fetch_number(arrays, "max_changes", 0, 100)),
        )


@dataclass(frozen=True, eq=False)
class OrganismModel:
    known_classes: NDArray[np.bool_]  # those that the training data held
    priors: Doubles  # [index in LINEAGE_CHOICES, class]
    network: LineageNetwork
    regression: LineageRegression | None  # only models from format version 2 have one
    repertoire: Repertoire
    settings: PoolingSettings

    @property
    def pooling(self) -> Pooling:
        return self

    def weigh(self, aligned: Bases) -> Doubles:
        """[molecule, class]: the log-likelihood of each molecule by itself."""
        return self.network.weigh(aligned) + (self.regression.weigh(aligned) if self.regression else 0)

    def classify_alone(self, cloverleaves: Cloverleaves, lineage: str) -> Classification:
        aligned = shown(cloverleaves.aligned)
        firsts, copy_of = distinct(aligned)
        stated = np.full(len(firsts), LINEAGE_CHOICES.index(lineage))
        sample = Sample(aligned[firsts], stated, np.zeros_like(stated))
        nothing = self.pool(Sample._make(values[:0] for values in sample), 1)
        return self.classify(sample, np.arange(len(firsts)), nothing, lineage).take(copy_of)

    def pool(self, sample: Sample, inputs: int) -> Pool:
        settings, shape = self.settings, (inputs, len(CLASSES))
        priors = self._priors[sample.stated]
        likelihoods = _likelihoods(self.weigh(sample.aligned), priors)
        posteriors, sizes, counts = np.empty_like(priors), np.zeros(shape), np.zeros(shape)
        bounds = np.searchsorted(sample.inputs, np.arange(inputs + 1))
        _em(likelihoods, priors, bounds, settings.em_rounds, settings.max_count, posteriors, sizes, counts)

        groups = np.ravel_multi_index((sample.inputs, posteriors.argmax(axis=1)), shape)
        variety = variety_of(sample.aligned, groups, sizes.size, settings.max_changes)
        mixed = variety.families.reshape(shape) > settings.max_families
        # In a mixture, the tRNAs with one anticodon may each be another organism's, and so count as one.
        limits = np.where(mixed.any(axis=1, keepdims=True), variety.anticodons.reshape(shape), np.inf)
        counts = np.minimum(counts, (limits - 1).clip(0))

        pooled = (np.minimum(sizes, limits) > settings.min_size) & ~mixed
        rows = np.where(pooled, pooled.cumsum().reshape(shape) - 1, -1)
        molecules, classes = np.nonzero(pooled[sample.inputs])
        deviations = self.repertoire.deviations(
            sample.aligned[molecules],
            rows[sample.inputs[molecules], classes],
            np.nonzero(pooled)[1].copy(),
            posteriors[molecules, classes],
        )
        deviations *= settings.max_input_weight / (sizes[pooled, None] + settings.max_input_weight)
        return Pool(sizes, counts, mixed, rows, deviations.astype(np.float32))

    def classify(self, sample: Sample, records: Indices, pool: Pool, lineage: str) -> Classification:
        starts = np.flatnonzero(np.diff(records, prepend=-1))
        stated, inputs = sample.stated[starts], sample.inputs[starts]
        priors, evidence = self._priors[stated], np.add.reduceat(self.weigh(sample.aligned), starts)
        # The prior counts as one more tRNA, so a class that the input lacks needs strong evidence.
        odds = _likelihoods(evidence, priors) * (priors + pool.counts[inputs])
        classes, certainty = odds.argmax(axis=1), odds.max(axis=1) / odds.sum(axis=1)

        bounds, pooled_rows = np.append(starts, len(records)), pool.rows[inputs, classes]
        # A nucleus spreads its genes over chromosomes, so its copies of one should score alike on all.
        by_input_alone = (classes == CYTOSOL) & (pooled_rows >= 0) & (pool.counts[inputs, classes] > 0)
        makes = np.empty((len(starts), self.repertoire.weights.shape[1]))
        for part in filter(len, in_parts(np.arange(len(starts)))):
            rows, pooled = slice(bounds[part[0]], bounds[part[-1] + 1]), pooled_rows[part]
            deviations = self.repertoire.deviations(
                sample.aligned[rows], records[rows] - part[0], classes[part]
            )
            deviations[by_input_alone[part]] = 0
            deviations[pooled >= 0] += pool.deviations[pooled[pooled >= 0]]
            makes[part] = self.repertoire.makes(deviations, classes[part])

        # A chromosome that holds nearly all of those tRNAs is one organism's, however varied they are.
        holds_nearly_all = np.diff(bounds) * self.settings.max_families > pool.sizes[inputs, classes]
        mixed = pool.mixed[inputs, classes] & ~holds_nearly_all
        inferred = _LINEAGE_IS_OPEN[stated] & (classes != UNLABELLED)
        lineages = np.where(inferred, LINEAGE_OF_CLASS[classes], _LINEAGE_NAMED[stated])
        return Classification(lineage, lineages, classes, certainty, makes, mixed)

    @cached_property
    def _priors(self) -> Doubles:
        table = among_known(self.priors, self.known_classes)
        return table / table.sum(axis=1, keepdims=True)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "known_classes": self.known_classes,
            **nest("priors", prior_arrays(self.priors)),
            **nest("network", self.network.arrays()),
            **(nest("regression", self.regression.arrays()) if self.regression else {}),
            **nest("repertoire", self.repertoire.arrays()),
            **nest("pooling", numbers(**self.settings._asdict())),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, positions: int) -> "OrganismModel":
        regression = unnest("regression", arrays)
        return cls(
            fetch(arrays, "known_classes", np.bool_, (len(CLASSES),)),
            fetch_priors(unnest("priors", arrays)),
            LineageNetwork.from_arrays(unnest("network", arrays)),
            LineageRegression.from_arrays(regression) if regression else None,
            Repertoire.from_arrays(unnest("repertoire", arrays), positions),
            PoolingSettings.from_arrays(unnest("pooling", arrays)),
        )


def _likelihoods(evidence: Doubles, priors: Doubles) -> Doubles:
    """[row, class]: relative to the best class that the priors allow, and 0 for those that they do not."""
    allowed = np.where(priors > 0, evidence, -np.inf)
    return np.exp(allowed - allowed.max(axis=1, keepdims=True))


@kernel
def _em(
    likelihoods: Doubles,
    priors: Doubles,
    bounds: Indices,
    rounds: int,
    max_count: float,
    posteriors: Doubles,
    sizes: Doubles,
    counts: Doubles,
) -> None:
    """Estimate how many of each input's tRNAs each class has, by expectation-maximisation (EM)."""
    classes = range(priors.shape[1])
    for group in range(len(sizes)):
        size, count = sizes[group], counts[group]
        for _ in range(rounds):
            size[:] = 0
            for row in range(bounds[group], bounds[group + 1]):
                total = 0.0
                for kind in classes:
                    posteriors[row, kind] = likelihoods[row, kind] * (priors[row, kind] + count[kind])
                    total += posteriors[row, kind]
                for kind in classes:
                    posteriors[row, kind] /= total
                    size[kind] += posteriors[row, kind]
            others = moved = 0.0  # a tRNA must not raise the prior for itself, so each class counts one less
            for kind in classes:
                others += max(size[kind] - 1, 0)
            for kind in classes:
                updated = max(size[kind] - 1, 0) / max(1, others / max_count)
                moved, count[kind] = max(moved, abs(updated - count[kind])), updated
            if moved < _CONVERGED:
                break
