"""Infer each record's class and where its organism makes D, with the help of the rest of its input."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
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
from dihydro.models.trna.molecule import distinct, in_parts, shown
from dihydro.models.trna.network import LineageNetwork
from dihydro.models.trna.regression import LineageRegression
from dihydro.models.trna.repertoire import Repertoire
from dihydro.sequences import Bases, Indices
from dihydro.trna.cloverleaves import Cloverleaves

_LINEAGE_NAMED = np.array([lineage_index(choice) for choice in LINEAGE_CHOICES])
_LINEAGE_IS_OPEN = np.array([choice in (*INFERRED, "eukaryote") for choice in LINEAGE_CHOICES])


class PoolingSettings(NamedTuple):
    em_rounds: int
    max_count: float  # the most tRNAs that an input adds to the prior, lest it swamp a few foreign ones
    max_input_weight: float  # the most tRNAs that an input counts as, beside a record's tRNAs

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PoolingSettings":
        return cls(
            int(fetch_number(arrays, "em_rounds", 1, 1000)),
            fetch_number(arrays, "max_count", 1, 1e6),
            fetch_number(arrays, "max_input_weight", 1, 1e6),
        )


@dataclass(frozen=True, eq=False)
class OrganismModel:
    known_classes: NDArray[np.bool_]  # those that the training data held
    priors: Doubles  # [index in LINEAGE_CHOICES, class]
    network: LineageNetwork
    regression: LineageRegression
    repertoire: Repertoire
    settings: PoolingSettings

    @property
    def pooling(self) -> Pooling:
        return self

    def weigh(self, aligned: Bases) -> Doubles:
        """[molecule, class]: the log-likelihood of each molecule by itself."""
        return self.network.weigh(aligned) + self.regression.weigh(aligned)

    def classify_alone(self, cloverleaves: Cloverleaves, lineage: str) -> Classification:
        aligned = shown(cloverleaves.aligned)
        firsts, copy_of = distinct(aligned)
        stated = np.full(len(firsts), LINEAGE_CHOICES.index(lineage))
        sample = Sample(aligned[firsts], stated, np.zeros_like(stated))
        nothing = Pool(np.zeros((1, len(CLASSES))), np.zeros_like(self.repertoire.by_class)[None])
        return self.classify(sample, np.arange(len(firsts)), nothing, lineage).take(copy_of)

    def pool(self, sample: Sample, inputs: int) -> Pool:
        """Estimate how many of each input's tRNAs each class has, by expectation-maximisation (EM)."""
        evidence = self.weigh(sample.aligned)
        counts = np.zeros((inputs, len(CLASSES)))
        for _ in range(self.settings.em_rounds):
            belonging = self._probabilities(evidence, sample.stated, counts[sample.inputs])
            totals = np.column_stack([np.bincount(sample.inputs, shares, inputs) for shares in belonging.T])
            counts = (totals - 1.0).clip(0)  # a tRNA must not raise the prior for itself
            counts /= np.maximum(1, counts.sum(axis=1, keepdims=True) / self.settings.max_count)
        deviations = [
            self.repertoire.deviations(sample.aligned, sample.inputs, np.full(inputs, kind), shares.copy())
            for kind, shares in enumerate(belonging.T)
        ]
        weights = self.settings.max_input_weight / (totals + self.settings.max_input_weight)
        return Pool(counts, np.stack(deviations, axis=1) * weights[..., None])

    def classify(self, sample: Sample, records: Indices, pool: Pool, lineage: str) -> Classification:
        starts = np.flatnonzero(np.diff(records, prepend=-1))
        stated, inputs = sample.stated[starts], sample.inputs[starts]
        bounds, counts = np.append(starts, len(records)), pool.counts[inputs]
        evidence = np.zeros((len(starts), len(CLASSES)))
        np.add.at(evidence, records, self.weigh(sample.aligned))
        probabilities = self._probabilities(evidence, stated, counts)
        classes = probabilities.argmax(axis=1)
        # A nucleus spreads its genes over chromosomes, so its copies of one should score alike on all.
        by_input_alone = (classes == CYTOSOL) & (counts[:, CYTOSOL] > 0)
        makes = np.empty((len(starts), self.repertoire.weights.shape[1]))
        for part in filter(len, in_parts(np.arange(len(starts)))):
            rows = slice(bounds[part[0]], bounds[part[-1] + 1])
            deviations = self.repertoire.deviations(
                sample.aligned[rows], records[rows] - part[0], classes[part]
            )
            deviations[by_input_alone[part]] = 0
            deviations += pool.deviations[inputs[part], classes[part]]
            makes[part] = self.repertoire.makes(deviations, classes[part])
        inferred = _LINEAGE_IS_OPEN[stated] & (classes != UNLABELLED)
        lineages = np.where(inferred, LINEAGE_OF_CLASS[classes], _LINEAGE_NAMED[stated])
        mixed = np.zeros(len(starts), np.bool_)
        return Classification(lineage, lineages, classes, probabilities.max(axis=1), makes, mixed)

    def _probabilities(self, evidence: Doubles, stated: Indices, counts: Doubles) -> Doubles:
        """[row, class], given the `counts` of each class in their input.

        The prior counts as one more tRNA, so a class that the input lacks needs strong evidence.
        """
        priors = self._priors[stated]
        allowed = np.where(priors > 0, evidence, -np.inf)
        odds = np.exp(allowed - allowed.max(axis=1, keepdims=True)) * (priors + counts)
        return odds / odds.sum(axis=1, keepdims=True)

    @cached_property
    def _priors(self) -> Doubles:
        table = among_known(self.priors, self.known_classes)
        return table / table.sum(axis=1, keepdims=True)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "known_classes": self.known_classes,
            **nest("priors", prior_arrays(self.priors)),
            **nest("network", self.network.arrays()),
            **nest("regression", self.regression.arrays()),
            **nest("repertoire", self.repertoire.arrays()),
            **nest("pooling", numbers(**self.settings._asdict())),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, positions: int) -> "OrganismModel":
        return cls(
            fetch(arrays, "known_classes", np.bool_, (len(CLASSES),)),
            fetch_priors(unnest("priors", arrays)),
            LineageNetwork.from_arrays(unnest("network", arrays)),
            LineageRegression.from_arrays(unnest("regression", arrays)),
            Repertoire.from_arrays(unnest("repertoire", arrays), positions),
            PoolingSettings.from_arrays(unnest("pooling", arrays)),
        )
