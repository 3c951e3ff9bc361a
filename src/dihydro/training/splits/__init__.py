"""How records are divided between training and testing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from dihydro.errors import LimitError, TrainingError, UsageError
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset, Labels
from dihydro.training.similarity import Likeness, Mask, families, resembling

PROTOCOLS = ("family", "genus", "kfold", "jackknife")
FOLDS = 5
MAX_JACKKNIFE = 5000  # records, and so fits
NEVER_TESTED = -1

# Ever narrower families, as an identity and a multiple of the word, for data that chain into one.
_NARROWER = ((0.9, 1.0), (0.9, 1.25), (0.9, 1.5))


@dataclass(frozen=True, eq=False)
class Split:
    """A fold learns from every record that it does not test, except those withheld from it."""

    protocol: str
    data: Dataset
    folds: Indices  # the fold that tests each record, or NEVER_TESTED
    groups: Indices  # records that are not independent of each other: the units of the bootstrap
    likeness: Likeness
    resembles: Mask  # which records are like one that their fold learns from
    withheld: Mapping[int, Mask] = field(default_factory=dict)

    def __len__(self) -> int:
        return int(self.folds.max()) + 1

    def __iter__(self) -> Iterator[tuple[Indices, Indices]]:
        return map(self.rows, range(len(self)))

    def rows(self, fold: int) -> tuple[Indices, Indices]:
        """The rows that a fold learns from, and those that it tests."""
        tested = self.folds == fold
        learned = ~(tested | self.withheld.get(fold, False))
        return np.flatnonzero(learned[self.data.records]), np.flatnonzero(tested[self.data.records])

    @cached_property
    def tested(self) -> Indices:
        """The rows that some fold tests."""
        return np.flatnonzero(self.folds[self.data.records] != NEVER_TESTED)


def cross_validation(
    data: Dataset, protocol: str = "family", folds: int | None = None, seed: int = 0
) -> Split:
    """Folds that test every record once. The sites of a molecule stay together under every protocol."""
    check_protocol(protocol, folds)
    if protocol == "jackknife":
        check_jackknife(len(data.batch), "records", "use the protocol family or kfold")
    genera = _genera(data) if protocol == "genus" else None
    likeness = Likeness.of(data.sequences, data.kind == "windows")
    if genera is not None:
        groups = np.unique(genera, return_inverse=True)[1]
        dealt = deal(genera, _count(groups, folds, "genera"), seed)
        return Split(protocol, data, dealt, groups, likeness, _across(data, dealt, likeness))

    whole = families(data.sequences, likeness=likeness)
    groups = _narrowed(data, whole, likeness)
    records = np.arange(len(groups))
    if protocol == "jackknife":
        return Split(protocol, data, records, groups, likeness, np.bincount(whole)[whole] > 1)
    if protocol == "kfold":
        dealt = _balanced(data, records, _count(records, folds, "records"), seed)
        return Split(protocol, data, dealt, groups, likeness, _across(data, dealt, likeness))

    count = _count(groups, folds, "families of similar sequences")
    dealt = deal(groups, count, seed) if data.kind == "molecules" else _balanced(data, groups, count, seed)
    cut = [] if groups is whole else range(dealt.max() + 1)
    withheld = {fold: _like(data, dealt != fold, dealt == fold, likeness) for fold in cut}
    return Split(protocol, data, dealt, groups, likeness, np.zeros(len(groups), np.bool_), withheld)


def independent_test(training: Dataset, test: Dataset, withhold_similar: bool = False) -> Split:
    """One fold that learns from `training`, or only from its records that are unlike `test`."""
    data = Dataset.concat([training, test])
    tested = np.arange(len(data.batch)) >= len(training.batch)
    windows = [sequence for part in (training, test) if part.kind == "windows" for sequence in part.sequences]
    likeness = Likeness.of(windows, bool(windows))
    own = Likeness.of(test.sequences, test.kind == "windows")
    groups = np.zeros(len(tested), np.int64)
    groups[tested] = _narrowed(test, families(test.sequences, likeness=own), own)
    folds = np.where(tested, 0, NEVER_TESTED)
    if withhold_similar:
        withheld = {0: _like(data, ~tested, tested, likeness)}
        return Split("test", data, folds, groups, likeness, np.zeros_like(tested), withheld)
    return Split("test", data, folds, groups, likeness, _like(data, tested, ~tested, likeness))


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


def deal(groups: ArrayLike, count: int, seed: int = 0) -> Indices:
    """The fold of each item: groups go largest first to the smallest fold, ties by their names as text.

    Any seed but 0 blurs the sizes that set the order, and so gives another deal.
    """
    _, group_of, sizes = np.unique(np.asarray(groups).astype(str), return_inverse=True, return_counts=True)
    blur = np.random.default_rng(seed).uniform(0.25, 1, len(sizes)) if seed else 1
    filled, folds = np.zeros(count), np.empty(len(sizes), np.int64)
    for group in np.argsort(-sizes * blur, kind="stable"):
        folds[group] = filled.argmin()
        filled[folds[group]] += sizes[group]
    return folds[group_of]


def stratified_folds(groups: Indices, labels: Labels, count: int, seed: int = 0) -> Indices:
    """The fold of each row. Groups stay whole, and each fold gets about the same share of both classes."""
    group_of = np.unique(groups, return_inverse=True)[1]
    sizes = np.stack([np.bincount(group_of, labels == label) for label in (0, 1)], axis=1)
    shares = sizes / np.maximum(sizes.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    filled, folds = np.zeros((count, 2)), np.empty(len(shares), np.int64)
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        # The fold with least of the group's own classes; the emptiest of those in a tie.
        folds[group] = (filled @ (shares[group] / shares[group].sum() + 1e-9)).argmin()
        filled[folds[group]] += shares[group]
    return folds[group_of]


def _balanced(data: Dataset, groups: Indices, count: int, seed: int) -> Indices:
    """`stratified_folds`, for records."""
    folds = np.zeros(len(groups), np.int64)
    folds[data.records] = stratified_folds(groups[data.records], data.labels, count, seed)
    return folds


def _count(groups: Indices, folds: int | None, what: str) -> int:
    """The number of folds. By default few groups get a fold each."""
    found = len(np.unique(groups))
    if found < (folds or 2):
        remedy = "ask for fewer folds" if found > 1 else "add unrelated data, or choose another protocol"
        raise TrainingError(f"{folds or 2} folds need as many {what}, but the data hold {found}; {remedy}")
    return folds or min(FOLDS, found)


def _narrowed(data: Dataset, groups: Indices, likeness: Likeness) -> Indices:
    """`groups` itself, unless one holds over half of a class: then the widest families of which none does.

    Overlapping windows of related molecules can chain into one family that leaves nothing to learn from.
    A family of close copies is no such chain, and stays whole.
    """
    if _lopsided(data, groups):
        for identity, multiple in _NARROWER:
            narrower = families(data.sequences, likeness=Likeness(identity, int(likeness.word * multiple)))
            if not _lopsided(data, narrower):
                return narrower
    return groups


def _lopsided(data: Dataset, groups: Indices) -> bool:
    classes = (groups[data.records[data.labels == label]] for label in (0, 1))
    return any(2 * np.bincount(rows, minlength=1).max() > len(rows) for rows in classes)


def _like(data: Dataset, queries: Mask, references: Mask, likeness: Likeness) -> Mask:
    """Which of the records `queries` are like one of `references`."""
    found = np.zeros_like(queries)
    sides = ([data.sequences[record] for record in np.flatnonzero(side)] for side in (queries, references))
    found[queries] = resembling(next(sides), next(sides), likeness)
    return found


def _across(data: Dataset, folds: Indices, likeness: Likeness) -> Mask:
    """Which records are like one in another fold."""
    return np.any([_like(data, folds == fold, folds != fold, likeness) for fold in np.unique(folds)], axis=0)


def _genera(data: Dataset) -> Sequence[str]:
    """The genus of each record. `E. coli` joins `Escherichia coli` where the data hold both."""
    names = [
        re.findall(r"[^\W_]+", (species or "").lower().removeprefix("candidatus")) for species in data.species
    ]
    if [] in names:
        raise TrainingError(
            f"the protocol genus needs a species for every record, and {names.count([]):,} of {len(names):,} "
            f"have none, such as {data.batch.ids[names.index([])]}; fill in a column 'species', or use family"
        )
    spelled_out = {(name[0][0], *name[1:2]): name[0] for name in names if len(name[0]) > 1}
    return [spelled_out.get(tuple(name[:2]), name[0]) for name in names]
