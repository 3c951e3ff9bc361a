"""How records are divided between training and testing."""

import numpy as np

from dihydro.errors import TrainingError
from dihydro.sequences import Indices
from dihydro.training.comparing import Mask
from dihydro.training.datasets.export import distinct_ids
from dihydro.training.datasets.labelled_sites import COMPLETE, Dataset
from dihydro.training.splits import relatives
from dihydro.training.splits.protocols import assign, check_protocol
from dihydro.training.splits.similarity import Likeness
from dihydro.training.splits.split import NEVER_TESTED, Split


def cross_validation(
    data: Dataset,
    protocol: str = "family",
    folds: int | None = None,
    seed: int = 0,
    tested: Mask | None = None,
) -> Split:
    """Folds that test each record with a complete map once, or only those of them that are `tested`.

    Any other record only teaches, and is withheld from the folds that test its genus or a sequence like it,
    as the protocol says. The sites of a molecule stay together under every protocol.
    """
    check_protocol(protocol, folds)
    tested = (data.maps == COMPLETE) & (True if tested is None else tested)
    if not tested.any():
        raise TrainingError("no molecule has a complete map of D, so none can be tested; add some that have")
    testable = data if tested.all() else data.subset(tested)
    likeness = Likeness.of(testable.sequences, data.kind == "windows")
    assigned = assign(protocol, testable, likeness, folds, seed)
    fold_of, groups, families = (_for_every_record(values, tested) for values in assigned)

    withheld: dict[int, Mask] = {}
    if protocol == "family":
        withheld = relatives.similar(data, fold_of, families, likeness)
        resembles = np.zeros_like(tested)
    elif protocol == "jackknife":
        resembles = relatives.like_any_other(data, fold_of, families, likeness)
    else:
        withheld = relatives.same_genus(data, fold_of) if protocol == "genus" else {}
        resembles = relatives.like_training(data, fold_of, withheld, likeness)
    withheld = {fold: records for fold, records in withheld.items() if records.any()}
    return Split(protocol, data, distinct_ids(data), fold_of, groups, likeness, resembles, withheld)


def _for_every_record(values: Indices | None, tested: Mask) -> Indices:
    every = np.full(len(tested), NEVER_TESTED)
    if values is not None:
        every[tested] = values
    return every
