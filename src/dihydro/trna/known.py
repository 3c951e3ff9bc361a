"""Fit and score sequences that are known to be tRNAs: annotated genes, and mutants."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Bases, Batch
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves


def fit_known(batch: Batch) -> Cloverleaves:
    """The best cloverleaf of each record, which is one spliced tRNA from 5′ to 3′. At most one row each."""
    return find_cloverleaves(batch, both_strands=False)


class Rescored(NamedTuple):
    bits: NDArray[np.float64]
    fits: NDArray[np.bool_]


def rescore(found: Cloverleaves, aligned: Bases) -> Rescored:
    """Whether each cloverleaf holds with the bases of `aligned`: it does if nine in ten of them stay."""
    return Rescored(found.scores, (aligned == found.aligned).mean(axis=1) >= 0.9)
