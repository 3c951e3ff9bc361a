"""The protocols of cross-validation. Each gives the records that can be tested a fold and a group."""

from typing import NamedTuple

import numpy as np

from dihydro.errors import LimitError, UsageError
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits.assignment import by_class, by_size, fold_count
from dihydro.training.splits.groups import genera, keeping_first_families, narrowed
from dihydro.training.splits.similarity import Likeness, families

PROTOCOLS = ("family", "genus", "kfold", "jackknife")
MAX_JACKKNIFE = 5000  # records, and so fits


class Assignment(NamedTuple):
    """The fold, the group and the family of each record."""

    folds: Indices
    groups: Indices  # the units of the bootstrap
    families: Indices | None  # whole, where the protocol has found them


def assign(protocol: str, data: Dataset, likeness: Likeness, folds: int | None, seed: int) -> Assignment:
    """Share records out among folds. `folds` is their number, or None for the default."""
    if protocol == "genus":
        names = genera(data)
        assigned = by_size(names, fold_count(names, folds, "genera"), seed, data.parts)
        return Assignment(assigned, np.unique(names, return_inverse=True)[1], None)
    if protocol == "jackknife":
        check_jackknife(len(data.batch), "records", "use the protocol family or kfold")

    records, whole = np.arange(len(data.batch)), families(data.sequences, likeness=likeness)
    groups = narrowed(data, whole, likeness)
    if protocol == "jackknife":
        return Assignment(records, groups, whole)
    if protocol == "kfold":
        return Assignment(by_class(data, records, fold_count(records, folds, "records"), seed), groups, whole)

    if data.kind == "molecules" and groups is whole:
        groups = keeping_first_families(data, whole, likeness)
    count = fold_count(groups, folds, "families of similar sequences")
    if data.kind == "molecules":
        return Assignment(by_size(groups, count, seed, data.parts), groups, whole)
    return Assignment(by_class(data, groups, count, seed), groups, whole)


def check_protocol(protocol: str, folds: int | None) -> None:
    if protocol not in PROTOCOLS:
        raise UsageError(
            f"unknown protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}, or give test data"
        )
    if folds is not None and protocol == "jackknife":
        raise UsageError("a jackknife has one fold for each record; leave out the number of folds")
    if folds is not None and folds < 2:
        raise UsageError(f"cross-validation needs 2 folds or more, not {folds}")


def check_jackknife(count: int, what: str, remedy: str) -> None:
    if count > MAX_JACKKNIFE:
        raise LimitError(
            f"a jackknife of {count:,} {what} needs as many fits, and the limit is "
            f"{MAX_JACKKNIFE:,}; {remedy}"
        )
