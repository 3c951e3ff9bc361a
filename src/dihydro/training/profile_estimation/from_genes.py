"""Estimate the reduced schemes, one for each clade and isotype, from genes that come with no structure.

Each gene is fitted with the present scores, and the scores are estimated again from the fits. A clade has
only a few genes of an isotype, so its prior is what that isotype is like in all clades, and how that clade's
tRNAs differ from the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dihydro.sequences import Batch, Indices, N
from dihydro.training.profile_estimation.smoothing import frequencies, scores_of
from dihydro.training.profile_estimation.sources import AnimalGene
from dihydro.trna.animals import ANY_CLADE, ANY_ISOTYPE, ISOTYPES
from dihydro.trna.profile import BASE_TABLES, BIT, SHAPES, Parameters, Profile, reduced_scheme
from dihydro.trna.search.adapting import Counts, count
from dihydro.trna.search.fits import IMPOSSIBLE, Fits
from dihydro.trna.search.reduced import CANDIDATE, fit_reduced, isotypes_at
from dihydro.trna.search.strands import Strands, lay_out
from dihydro.trna.search.thresholds import known_thresholds
from dihydro.trna.shapes import ANTICODON_ARM, REDUCED, Parts

_SHAPES_PRIOR = 1.5  # shapes get a stronger prior than bases, as there are many more of them
_MUTATED = 0.02  # the share of bases and pairs that are taken to be random
_WRONG_STRAND = 10 * BIT  # what the other strand must gain to overrule an annotation
_MIN_ARM = -8 * BIT  # a triplet in a worse arm is not the anticodon
_ANTICODON_FROM_START = range(14, 40)  # where base 34 may lie in a gene


class Fitted(NamedTuple):
    strands: Strands
    fits: Fits
    genes: Indices  # of each fit


def fit_genes(genes: Sequence[AnimalGene], profile: Profile) -> Fitted:
    """The best fit of each gene that has an anticodon for its amino acid, by its clade's scheme."""
    strands = lay_out(Batch.of([gene.sequence for gene in genes]), both_strands=True, circular=False)
    candidates = np.zeros(len(strands.targets) * len(_ANTICODON_FROM_START), CANDIDATE)
    candidates["target"] = np.repeat(np.arange(len(strands.targets)), len(_ANTICODON_FROM_START))
    candidates["at"] = np.add.outer(strands.targets["start"], _ANTICODON_FROM_START).ravel()
    records = strands.targets["record"][candidates["target"]]
    isotypes = isotypes_at(strands, candidates["at"])
    candidates["scheme"] = reduced_scheme(np.array([gene.clade for gene in genes])[records], isotypes)
    candidates["min_arm"], candidates["min_score"] = _MIN_ARM, IMPOSSIBLE
    reads = np.array([*(name[:3] for name in ISOTYPES), ""])[isotypes]
    candidates = candidates[reads == np.array([gene.amino_acid for gene in genes])[records]]

    _, fits = fit_reduced(strands, candidates, profile, known_thresholds())
    targets = strands.targets[fits["target"]]
    order = np.argsort(_WRONG_STRAND * targets["reverse"] - fits["net_score"], kind="stable")
    fitted, best = np.unique(targets["record"][order], return_index=True)
    return Fitted(strands, fits[order[best]], fitted)


def _frequencies(counts: Counts, expected: Counts, prior_scale: float = 1) -> Counts:
    """From counts by clade and isotype, the frequencies of each reduced scheme."""
    by_clade, by_isotype = frequencies(counts, expected, prior_scale)
    by_clade[ANY_CLADE] = by_isotype
    return by_clade.reshape(-1, *expected.shape)


def estimate_reduced(genes: Sequence[AnimalGene], start: Parameters, profile: Profile) -> Parameters:
    """The reduced schemes, in their order. `start` is one scheme, for what the counts do not show."""
    strands, fits, fitted = fit_genes(genes, profile)
    weights = np.array([gene.weight for gene in genes])[fitted]
    seen, shapes = (
        counts[REDUCED:].reshape(ANY_CLADE + 1, ANY_ISOTYPE + 1, *counts.shape[1:])
        for counts in count(strands.bases, fits, weights, profile)
    )
    unpaired = seen[:, :, : len(BASE_TABLES)].diagonal(axis1=-2, axis2=-1)
    paired = seen[:, :, len(BASE_TABLES) :].reshape(*seen.shape[:2], -1, N * N)
    bases = N * _frequencies(unpaired, np.exp2(start.bases / BIT))
    pairs = N * N * _frequencies(paired, np.exp2(start.pairs / BIT).reshape(-1, N * N))

    chances = np.ones((len(bases), len(SHAPES)))
    for part in range(len(Parts._fields)):
        span = slice(*profile.parts[REDUCED, part : part + 2])
        chances[:, span] = _frequencies(shapes[..., span], np.ones(span.stop - span.start), _SHAPES_PRIOR)
    # A scheme is one of many, and pays for being picked. That is put on the part which is scored first.
    chances[:, slice(*profile.parts[REDUCED, ANTICODON_ARM : ANTICODON_ARM + 2])] /= len(ISOTYPES)
    return Parameters(
        scores_of((1 - _MUTATED) * bases + _MUTATED),
        scores_of((1 - _MUTATED) * pairs + _MUTATED).reshape(len(pairs), -1, N, N),
        scores_of(chances),
    )
