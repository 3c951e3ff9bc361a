"""Learn from one data set and test on another, in place of cross-validation."""

import numpy as np

from dihydro.errors import TrainingError
from dihydro.training.datasets.export import distinct_ids
from dihydro.training.datasets.labelled_sites import COMPLETE, Dataset
from dihydro.training.splits.groups import like_any, narrowed
from dihydro.training.splits.relatives import like_training
from dihydro.training.splits.similarity import Likeness, families
from dihydro.training.splits.split import NEVER_TESTED, Split


def independent_test(training: Dataset, test: Dataset, withhold_similar: bool = False) -> Split:
    """One fold that learns from `training`, or only from its records that are unlike `test`.

    It tests the records of `test` that have a complete map. The others play no part.
    """
    complete = test.maps == COMPLETE
    if not complete.any():
        raise TrainingError(f"no molecule of {test.name} has a complete map of D, so none can be tested")
    ids = distinct_ids(training) + np.array(distinct_ids(test), object)[complete].tolist()
    test = test.subset(complete)
    data = Dataset.concat([training, test])
    tested = np.arange(len(data.batch)) >= len(training.batch)
    folds = np.where(tested, 0, NEVER_TESTED)

    among_tested = Likeness.of(test.sequences, test.kind == "windows")
    groups = np.full(len(tested), NEVER_TESTED)
    groups[tested] = narrowed(test, families(test.sequences, likeness=among_tested), among_tested)

    windows = [sequence for part in (training, test) if part.kind == "windows" for sequence in part.sequences]
    likeness = Likeness.of(windows, bool(windows))
    if withhold_similar:
        withheld = {0: like_any(data, ~tested, tested, likeness)}
        return Split("test", data, ids, folds, groups, likeness, np.zeros_like(tested), withheld)
    return Split("test", data, ids, folds, groups, likeness, like_training(data, folds, {}, likeness))
