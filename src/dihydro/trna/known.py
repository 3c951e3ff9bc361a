"""Fit and score sequences that are known to be tRNAs: annotated genes, and mutants."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Bases, Batch
from dihydro.trna.cloverleaves import Cloverleaves, cloverleaves_of
from dihydro.trna.profile import BIT
from dihydro.trna.search import Scoring, best_fits, bundled_scoring
from dihydro.trna.search.strands import lay_out
from dihydro.trna.search.thresholds import known_thresholds
from dihydro.trna.terms import score_terms


class Rescored(NamedTuple):
    bits: NDArray[np.float64]
    fits: NDArray[np.bool_]  # the cloverleaf would still pass the threshold of `fit_known`


def fit_known(batch: Batch, scoring: Scoring | None = None) -> Cloverleaves:
    """The best cloverleaf of each record, which is one spliced tRNA from 5′ to 3′. At most one row each."""
    strands = lay_out(batch, both_strands=False, circular=False)
    fits = best_fits(strands, scoring or bundled_scoring(), known_thresholds(), mitochondrial=True)
    return cloverleaves_of(batch, strands, fits[np.unique(fits["target"], return_index=True)[1]])


def rescore(found: Cloverleaves, aligned: Bases) -> Rescored:
    """The score of each cloverleaf if its bases were those of `aligned`, which has the same gaps."""
    before, after = (score_terms(bases, found.schemes).sum(axis=1) for bases in (found.aligned, aligned))
    bits = found.scores + (after - before) / BIT
    # A weak mitochondrial gene, found under a lowered threshold, may be below this one before any change.
    return Rescored(bits, (bits > known_thresholds().whole[0] / BIT) | (after >= before))
