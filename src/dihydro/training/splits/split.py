"""Which records each fold tests, and which it learns from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dihydro.sequences import Indices
from dihydro.training.comparing import Mask
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits.similarity import Likeness

NEVER_TESTED = -1


@dataclass(frozen=True, eq=False)
class Split:
    """A fold learns from every record that it does not test, except those withheld from it."""

    protocol: str
    data: Dataset
    ids: Sequence[str]  # the records' ids, made distinct, by which files of folds and scores name them
    folds: Indices  # the fold that tests each record, or NEVER_TESTED
    groups: Indices  # tested records that are not independent of each other: the units of the bootstrap
    likeness: Likeness
    resembles: Mask  # which tested records are like a labelled one that their fold learns from
    withheld: Mapping[int, Mask] = field(default_factory=dict)  # by fold: relatives of what it tests

    def __len__(self) -> int:
        return int(self.folds.max()) + 1

    def __iter__(self) -> Iterator[tuple[Indices, Indices]]:
        return map(self.rows, range(len(self)))

    def records(self, fold: int) -> Indices:
        """The records that a fold learns from, including those with no labelled site."""
        return np.flatnonzero(self._learned(fold))

    def rows(self, fold: int) -> tuple[Indices, Indices]:
        """The rows that a fold learns from, and those that it tests."""
        learned, tested = self._learned(fold), self.folds == fold
        return np.flatnonzero(learned[self.data.records]), np.flatnonzero(tested[self.data.records])

    @cached_property
    def tested(self) -> Indices:
        """The rows that some fold tests."""
        return np.flatnonzero(self.folds[self.data.records] != NEVER_TESTED)

    def _learned(self, fold: int) -> Mask:
        return ~((self.folds == fold) | self.withheld.get(fold, False))
