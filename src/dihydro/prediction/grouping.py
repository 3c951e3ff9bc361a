"""The second stage: which records are from the same organism.

Records are one organism's if they share a file and the name that it gives them, or have none. So no file
affects another. Only under the option `organism_from` does a name join the records of several files.
"""

from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from dihydro.prediction.genes import Genes
from dihydro.sequences import Indices, Input


@dataclass(frozen=True)
class Grouped(Genes):
    organism_of_record: Indices  # numbered from 0 in the run

    @property
    def organism_of(self) -> Indices:
        """The number of each gene's organism."""
        return self.organism_of_record[self.record_of]


class Group(NamedTuple):
    """The records that are taken for one organism's."""

    input: Input  # where the first of them is
    given_name: str | None

    @property
    def name(self) -> str | None:
        """The name that the input gives, or else the file's."""
        is_file = self.input.source not in (None, "-")
        return self.given_name or (PurePath(str(self.input.source)).name if is_file else None)


class Grouping:
    def __init__(self, across_files: bool) -> None:
        self.groups: list[Group] = []  # by number
        self._across_files = across_files
        self._numbers: dict[Group | str, int] = {}

    def group(self, genes: Genes) -> Grouped:
        records = genes.records
        numbers = np.empty(len(records), np.int64)
        ends = [*records.inputs, len(records)][1:]
        for (first, input_), end in zip(records.inputs.items(), ends, strict=True):
            names = list(map(records.organisms.get, range(first, end)))
            number_of = {name: self._number(Group(input_, name)) for name in dict.fromkeys(names)}
            numbers[first:end] = [number_of[name] for name in names]
        return Grouped(**vars(genes), organism_of_record=numbers)

    def _number(self, group: Group) -> int:
        key = group.given_name if self._across_files and group.given_name else group
        if key not in self._numbers:
            self._numbers[key] = len(self.groups)
            self.groups.append(group)
        return self._numbers[key]
