"""What the studies share: how they run recipes, and the tables that they return."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dihydro.training.datasets.labelled_sites import Dataset, Labels
from dihydro.training.evaluation.exploration import FeatureView
from dihydro.training.evaluation.metrics import COUNTS, METRICS, Floats
from dihydro.training.evaluation.results import Evaluation
from dihydro.training.evaluation.runner import evaluate_split
from dihydro.training.fitting.learner import Progress
from dihydro.training.fitting.selection import IfsCurve
from dihydro.training.recipes import Recipe
from dihydro.training.splits import cross_validation
from dihydro.training.splits.split import NEVER_TESTED, Split

Stage = Callable[[str], AbstractContextManager[Progress | None]]  # given a step's name, shows its progress
Results = Mapping[str, Mapping[str, Any]]  # metrics by recipe

_SCHEMA = {
    **dict.fromkeys(["table", "recipe", "protocol", "leak"], pl.String),
    **dict.fromkeys(COUNTS, pl.Int64),
    **dict.fromkeys(
        [*METRICS, *(f"{metric}_{end}" for metric in METRICS for end in ("low", "high"))], pl.Float64
    ),
}


def quietly(step: str) -> AbstractContextManager[None]:
    return nullcontext()


class Column(NamedTuple):
    """One protocol's results. `leak` says what its test sites have in common with its training data."""

    protocol: str
    heading: str
    results: Results
    leak: str | None = None

    @classmethod
    def of(cls, evaluation: Evaluation, protocol: str, heading: str, leak: str | None = None) -> "Column":
        return cls(protocol, heading, evaluation.metrics.rows_by_key("recipe", named=True, unique=True), leak)


class Table(NamedTuple):
    """A table with a row for each recipe and a column for each protocol."""

    name: str
    title: str
    recipes: Sequence[str]
    columns: Sequence[Column]
    shown: Sequence[str] = ("sn", "sp", "acc", "mcc", "auc")  # on the page; metrics.tsv has all

    def rows_in(self, column: Column) -> list[Mapping[str, Any]]:
        """List the metrics that the column holds for this table's recipes."""
        return [column.results[name] for name in self.recipes if name in column.results]


@dataclass(frozen=True)
class Reproduction:
    """A study's tables, and what its figures are drawn from."""

    title: str
    data: Dataset
    seed: int
    notes: Sequence[str]
    tables: Sequence[Table]
    evaluations: Mapping[str, Evaluation] = field(default_factory=dict)  # those reported in full
    roc: Mapping[str, tuple[Labels, Floats]] = field(default_factory=dict)
    view: FeatureView | None = None
    ifs: Mapping[str, Sequence[IfsCurve]] = field(default_factory=dict)
    sweep: Table | None = None  # its recipes are named after their window lengths

    @property
    def metrics(self) -> pl.DataFrame:
        """Every table's figures, with a row for each recipe and protocol."""
        rows = [
            {**column.results[name], "table": table.name, "recipe": name}
            | {"protocol": column.protocol, "leak": column.leak}
            for table in self.tables
            for name in table.recipes
            for column in table.columns
            if name in column.results
        ]
        return pl.DataFrame(rows, _SCHEMA).fill_nan(None)


@dataclass(frozen=True)
class Runner:
    seed: int
    threads: int | None
    stage: Stage

    def evaluate(
        self, step: str, split: Split, recipes: Sequence[Recipe], lineage_given: bool = False
    ) -> Evaluation:
        with self.stage(step) as progress:
            return evaluate_split(split, recipes, self.seed, lineage_given, self.threads, progress)

    def cross_validate(
        self, data: Dataset, recipes: Sequence[Recipe], protocol: str, folds: int | None = None
    ) -> Evaluation:
        return self.evaluate(
            f"Protocol {protocol}", cross_validation(data, protocol, folds, self.seed), recipes
        )

    def halves(self, data: Dataset) -> tuple[Dataset, Dataset]:
        """The training and the test records: the data set's own, or else four fifths and one, at random."""
        if data.held_out is None:
            tested = cross_validation(data, "kfold", 5, self.seed).folds == 0
        else:
            tested = np.isin(np.arange(len(data.batch)), data.records[data.held_out])
        return data.subset(~tested), data.subset(tested)


def withholding_note(split: Split) -> str:
    """Say how many training sites remain once those like the test sites are withheld."""
    before = split.data.labels[split.folds[split.data.records] == NEVER_TESTED]
    after = split.data.labels[split.rows(0)[0]]
    return (
        f"With similar sequences withheld ({split.likeness}), the test sites stay the same, and "
        f"{len(after):,} of the {len(before):,} training sites remain, with {after.sum():,} of the "
        f"{before.sum():,} D. Part of any drop comes from having less to learn from."
    )
