"""Move cloverleaves from one buffer to another, as when they were fitted to a spliced copy of a gene."""

from dataclasses import fields, replace

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Batch, Indices
from dihydro.trna.cloverleaves import Cloverleaves, bounds_of


def placed_in(
    batch: Batch, found: Cloverleaves, sites: Indices, records: Indices, reverse: NDArray[np.bool_]
) -> Cloverleaves:
    """The same cloverleaves at these `sites` of `batch`. A position that one lacks stays absent."""
    sites = np.where(found.sites >= 0, sites, -1)
    return replace(found, records=records, reverse=reverse, sites=sites, bounds=bounds_of(batch, records))


def stacked(*parts: Cloverleaves) -> Cloverleaves:
    """The rows of all, one after the other."""
    names = [field.name for field in fields(Cloverleaves)]
    return Cloverleaves(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
