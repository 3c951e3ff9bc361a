"""Fit and score sequences that are known to be tRNAs: annotated genes, and mutants."""

from dihydro.sequences import Batch
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves


def fit_known(batch: Batch) -> Cloverleaves:
    """The best cloverleaf of each record, which is one spliced tRNA from 5′ to 3′. At most one row each."""
    return find_cloverleaves(batch, both_strands=False)
