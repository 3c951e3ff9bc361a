"""The distinct tRNAs of each input that a report has room to draw."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna, trnas_of
from dihydro.prediction.score import Scored

MAX_CLOVERLEAVES = 400  # about 7 kB each
MAX_NAMES = 5_000  # of copies, about 100 bytes each
LEAST_NAMES = 5  # for each distinct tRNA, even past that limit

KINDS = ("tRNA", "fragment", "pseudogene")  # where room is short, the last gives way first
_KEPT_IN_ORDER = 12  # an input with more is sorted by isotype and anticodon


@dataclass
class Copies:
    """tRNAs that would be drawn alike. `named` has the first of them, or all."""

    named: list[Trna] = field(default_factory=list)
    count: int = 0

    @property
    def trna(self) -> Trna:
        return self.named[0]


class _Likeness(NamedTuple):
    kind: int  # in KINDS
    lineage: int
    bases: bytes
    scores: bytes


def kinds_of(scored: Scored) -> np.ndarray:
    """The place in `KINDS` of each cloverleaf."""
    found = scored.cloverleaves
    return np.select([found.pseudogene, found.fragment], [KINDS.index("pseudogene"), KINDS.index("fragment")])


class DistinctTrnas:
    """Several inputs share the room evenly, and each keeps its first."""

    def __init__(self, without: Iterable[str] = ()) -> None:
        self._without = without
        self._by_input: dict[int, dict[_Likeness, Copies]] = {}
        self._seen = Counter[int]()  # by kind
        self._share = MAX_CLOVERLEAVES
        self._names = 0

    def add(self, scored: Scored, scores: np.ndarray) -> None:
        """`scores` are its `column_scores`."""
        rows_of: dict[tuple[int, _Likeness], list[int]] = {}
        for row, number, likeness in _likenesses(scored, scores):
            rows_of.setdefault((number, likeness), []).append(row)
        for (number, likeness), rows in rows_of.items():
            self._seen[likeness.kind] += len(rows)
            if number in self._by_input or len(self._by_input) < MAX_CLOVERLEAVES:
                self._by_input.setdefault(number, {}).setdefault(likeness, Copies())
        self._make_room()

        to_name: dict[int, Copies] = {}
        for (number, likeness), rows in rows_of.items():
            if copies := self._by_input.get(number, {}).get(likeness):
                room = max(MAX_NAMES - self._names - len(to_name), LEAST_NAMES - copies.count, 0)
                to_name |= dict.fromkeys(rows[:room], copies)
                copies.count += len(rows)
        self._names += len(to_name)
        trnas = trnas_of(scored, np.array(list(to_name), np.int64), self._without)
        for copies, trna in zip(to_name.values(), trnas, strict=True):
            copies.named.append(trna)

    def _make_room(self) -> None:
        sizes = [len(groups) for groups in self._by_input.values()]
        while sum(min(size, self._share) for size in sizes) > MAX_CLOVERLEAVES:
            self._share -= 1
        for number, groups in self._by_input.items():
            if len(groups) > self._share:
                by_kind = sorted(groups.items(), key=lambda pair: pair[0].kind)
                self._by_input[number] = dict(by_kind[: self._share])

    def groups(self) -> list[Copies]:
        """Input by input."""
        return list(
            chain.from_iterable(_in_order(list(groups.values())) for groups in self._by_input.values())
        )

    def left_out(self) -> dict[str, int]:
        """How many molecules of each kind have no drawing."""
        missing = self._seen.copy()
        for groups in self._by_input.values():
            for likeness, copies in groups.items():
                missing[likeness.kind] -= copies.count
        return {name: missing[kind] for kind, name in enumerate(KINDS) if missing[kind]}


def _likenesses(scored: Scored, scores: np.ndarray) -> Iterator[tuple[int, int, _Likeness]]:
    """The row, the input's number and the likeness of each gene."""
    found, bases = scored.cloverleaves, scored.sequences.bases.tobytes()
    numbers = scored.records.input_numbers(scored.record_of)
    # A drawing shows two decimals, and whether the site is called.
    percents = np.rint(np.nan_to_num(scores) * 100).astype(np.uint8) + (scores >= CALL_THRESHOLD)
    facts = np.column_stack(
        [numbers, kinds_of(scored), scored.classification.lineages, found.five_prime, found.three_prime + 1]
    )
    for row, (number, kind, lineage, start, stop) in enumerate(facts.tolist()):
        yield row, number, _Likeness(kind, lineage, bases[start:stop], percents[row].tobytes())


def _in_order(groups: list[Copies]) -> list[Copies]:
    if len(groups) <= _KEPT_IN_ORDER:
        return groups
    return sorted(
        groups, key=lambda each: (each.trna.pseudogene, each.trna.fragment, each.trna.title.lower())
    )
