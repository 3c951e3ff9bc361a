"""What organism some tRNAs are from: each record's as one, informed by the rest of their input."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.lineages import INFERRED, LINEAGE_CHOICES, lineage_index
from dihydro.models.protocol import Classification, Pool, Pooling, Sample
from dihydro.models.trna.classes import CLASSES, CYTOSOL, LINEAGE_OF_CLASS, UNLABELLED, Weights, prior_table
from dihydro.models.trna.molecule import distinct, in_parts, shown
from dihydro.models.trna.network import LineageNetwork
from dihydro.models.trna.regression import LineageRegression
from dihydro.models.trna.repertoire import Repertoire
from dihydro.sequences import Bases, Indices
from dihydro.trna.cloverleaves import Cloverleaves

# A lone tRNA is seldom from a plastid or a mitochondrion that is not an animal's.
_ORGANELLES = {"animal mitochondrion": 1.0, "mitochondrion": 0.3, "plastid": 0.3}
_ANY = {"eukaryote": 1, "bacteria": 1, "archaea": 1, **_ORGANELLES, "unknown": 1}
PRIORS: Weights = {
    **dict.fromkeys(INFERRED, _ANY),
    "cytosol": {"eukaryote": 1},
    "eukaryote": {"eukaryote": 10, **_ORGANELLES},
    # Mitochondria import some tRNAs from the cytosol, which come with the cytosol's D.
    "mitochondrion": {"mitochondrion": 1, "animal mitochondrion": 1, "eukaryote": 0.3},
}
# Both read the same bases, so their full sum would count the evidence twice.
NETWORK_SAYS, REGRESSION_SAYS = 0.75, 0.5
_ROUNDS = 50  # the shares have settled long before
_MOST_COMPANY = 50  # enough to settle a genome's doubtful tRNAs; hundreds would swamp a few true strangers
_INPUT_COUNTS_AS = 20  # tRNAs at most, so that a whole chromosome speaks for itself
_LINEAGE_NAMED = np.array([lineage_index(choice) for choice in LINEAGE_CHOICES])
_LINEAGE_IS_OPEN = np.array([choice in (*INFERRED, "eukaryote") for choice in LINEAGE_CHOICES])


@dataclass(frozen=True, eq=False)
class OrganismModel:
    known_classes: NDArray[np.bool_]  # those that the training data held
    network: LineageNetwork
    regression: LineageRegression
    repertoire: Repertoire

    @property
    def pooling(self) -> Pooling:
        return self

    def weigh(self, aligned: Bases) -> Doubles:
        """[molecule, class]: what each says by itself, as log-likelihoods."""
        return NETWORK_SAYS * self.network.weigh(aligned) + REGRESSION_SAYS * self.regression.weigh(aligned)

    def classify_alone(self, cloverleaves: Cloverleaves, lineage: str) -> Classification:
        aligned = shown(cloverleaves.aligned)
        firsts, copy_of = distinct(aligned)
        stated = np.full(len(firsts), LINEAGE_CHOICES.index(lineage))
        sample = Sample(aligned[firsts], stated, np.zeros_like(stated))
        nothing = Pool(np.zeros((1, len(CLASSES))), np.zeros_like(self.repertoire.by_class)[None])
        return self.classify(sample, np.arange(len(firsts)), nothing, lineage).take(copy_of)

    def pool(self, sample: Sample, inputs: int) -> Pool:
        """Estimate how many of each input's tRNAs each class has, by expectation and maximisation."""
        evidence = self.weigh(sample.aligned)
        company = np.zeros((inputs, len(CLASSES)))
        for _ in range(_ROUNDS):
            belonging = self._probabilities(evidence, sample.stated, company[sample.inputs])
            counts = np.column_stack([np.bincount(sample.inputs, own, inputs) for own in belonging.T])
            company = (counts - 1.0).clip(0)  # a tRNA is no company for itself
            company /= np.maximum(1, company.sum(axis=1, keepdims=True) / _MOST_COMPANY)
        departures = [
            self.repertoire.departures(sample.aligned, sample.inputs, np.full(inputs, kind), own.copy())
            for kind, own in enumerate(belonging.T)
        ]
        weights = _INPUT_COUNTS_AS / (counts + _INPUT_COUNTS_AS)
        return Pool(company, np.stack(departures, axis=1) * weights[..., None])

    def classify(self, sample: Sample, records: Indices, survey: Pool, lineage: str) -> Classification:
        """A verdict on each record. `records` numbers each witness's from 0, and ascends."""
        starts = np.flatnonzero(np.diff(records, prepend=-1))
        stated, inputs = sample.stated[starts], sample.inputs[starts]
        bounds, company = np.append(starts, len(records)), survey.company[inputs]
        evidence = np.zeros((len(starts), len(CLASSES)))
        np.add.at(evidence, records, self.weigh(sample.aligned))
        probabilities = self._probabilities(evidence, stated, company)
        classes = probabilities.argmax(axis=1)
        # A nucleus spreads its genes over chromosomes, so its copies of one should score alike on all.
        by_input_alone = (classes == CYTOSOL) & (company[:, CYTOSOL] > 0)
        makes = np.empty((len(starts), self.repertoire.weights.shape[1]))
        for part in filter(len, in_parts(np.arange(len(starts)))):
            rows = slice(bounds[part[0]], bounds[part[-1] + 1])
            own = self.repertoire.departures(sample.aligned[rows], records[rows] - part[0], classes[part])
            own[by_input_alone[part]] = 0
            own += survey.departures[inputs[part], classes[part]]
            makes[part] = self.repertoire.makes(own, classes[part])
        inferred = _LINEAGE_IS_OPEN[stated] & (classes != UNLABELLED)
        lineages = np.where(inferred, LINEAGE_OF_CLASS[classes], _LINEAGE_NAMED[stated])
        return Classification(lineage, lineages, classes, probabilities.max(axis=1), makes)

    def _probabilities(self, evidence: Doubles, stated: Indices, company: Doubles) -> Doubles:
        """[row, class], for rows that each have so much `company` of each class in their input.

        The prior counts as one more tRNA, so a class that has no company needs strong evidence.
        """
        priors = self._priors[stated]
        allowed = np.where(priors > 0, evidence, -np.inf)
        odds = np.exp(allowed - allowed.max(axis=1, keepdims=True)) * (priors + company)
        return odds / odds.sum(axis=1, keepdims=True)

    @cached_property
    def _priors(self) -> Doubles:
        table = prior_table(PRIORS, self.known_classes)
        return table / table.sum(axis=1, keepdims=True)
