"""The distinct tRNAs of each organism that a report has room to draw."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna, trnas_of
from dihydro.prediction.score import Scored
from dihydro.sequences import Indices

MAX_CLOVERLEAVES = 2_500  # about 2.5 kB each, with its row of the heat map
MAX_NAMES = 5_000  # of copies, about 100 bytes each
LEAST_NAMES = 5  # for each distinct tRNA, even past that limit

KINDS = ("tRNA", "fragment", "pseudogene")  # where room is short, the last gives way first
_KEPT_IN_ORDER = 12  # an organism with more is sorted by isotype and anticodon


@dataclass
class Copies:
    """tRNAs that would be drawn alike. `named` has the first of them, or all."""

    named: list[Trna] = field(default_factory=list)
    count: int = 0

    @property
    def trna(self) -> Trna:
        return self.named[0]


class _Likeness(NamedTuple):
    organism: int
    input: int
    kind: int  # in KINDS
    lineage: int
    bases: bytes
    scores: bytes


class _Candidate(NamedTuple):
    isoacceptor: tuple[str | None, str | None]
    bits: float  # how well it fits a cloverleaf
    best_score: float
    copies: Copies


class DistinctTrnas:
    def __init__(self, without: Iterable[str] = ()) -> None:
        self._without = without
        self._kept: dict[_Likeness, _Candidate] = {}
        self._seen = np.zeros(len(KINDS), np.int64)
        self._least_score = 0.0  # a gene whose best score of D is lower can win no place
        self._names = 0

    def add(self, scored: Scored, scores: np.ndarray) -> None:
        """`scores` are its `column_scores`."""
        scores = np.nan_to_num(scores)
        self._seen += np.bincount(_kinds_of(scored), minlength=len(KINDS))
        best = scores.max(axis=1)
        hopeful = np.flatnonzero(best >= self._least_score)
        rows_of: dict[_Likeness, list[int]] = {}
        for row, likeness in _likenesses(scored, scores, hopeful):
            rows_of.setdefault(likeness, []).append(row)
        isoacceptors, bits = scored.names["isotype", "anticodon"].rows(), scored.cloverleaves.scores
        for likeness, (row, *_) in rows_of.items():
            candidate = _Candidate(isoacceptors[row], float(bits[row]), float(best[row]), Copies())
            self._kept.setdefault(likeness, candidate)
        if len(self._kept) > MAX_CLOVERLEAVES:
            self._make_room()

        to_name: dict[int, Copies] = {}
        for likeness, rows in rows_of.items():
            if likeness in self._kept:
                copies = self._kept[likeness].copies
                room = max(MAX_NAMES - self._names - len(to_name), LEAST_NAMES - copies.count, 0)
                to_name |= dict.fromkeys(rows[:room], copies)
                copies.count += len(rows)
        self._names += len(to_name)
        trnas = trnas_of(scored, np.array(list(to_name), np.int64), self._without)
        for copies, trna in zip(to_name.values(), trnas, strict=True):
            copies.named.append(trna)

    def _make_room(self) -> None:
        """Keep the best cloverleaf of each organism's isoacceptors, then the second best, and so on.

        Among equals the highest score of D wins, as it does in the table of sites.
        """
        ranks, merits = Counter[object](), {}
        for likeness, each in sorted(self._kept.items(), key=lambda pair: -pair[1].bits):
            group = likeness.organism, likeness.lineage, likeness.kind, each.isoacceptor
            ranks[group] += 1
            merits[likeness] = likeness.kind, ranks[group], -each.best_score
        in_order = sorted(merits, key=merits.__getitem__)
        for likeness in in_order[MAX_CLOVERLEAVES:]:
            del self._kept[likeness]
        last = in_order[MAX_CLOVERLEAVES - 1]
        if KINDS[last.kind] == "tRNA" and merits[last][1] == 1:  # only the best of each are left
            self._least_score = self._kept[last].best_score

    def groups(self) -> list[Copies]:
        """Organism by organism."""
        by_organism: dict[int, list[Copies]] = {}
        for likeness, each in self._kept.items():
            by_organism.setdefault(likeness.organism, []).append(each.copies)
        return [copies for number in sorted(by_organism) for copies in _in_order(by_organism[number])]

    def left_out(self) -> dict[str, int]:
        """How many molecules of each kind have no drawing."""
        missing = self._seen.tolist()
        for likeness, each in self._kept.items():
            missing[likeness.kind] -= each.copies.count
        return {name: missing[kind] for kind, name in enumerate(KINDS) if missing[kind]}


def _kinds_of(scored: Scored) -> Indices:
    """The place in `KINDS` of each cloverleaf."""
    found = scored.cloverleaves
    return np.select([found.pseudogene, found.fragment], [KINDS.index("pseudogene"), KINDS.index("fragment")])


def _likenesses(scored: Scored, scores: np.ndarray, rows: Indices) -> Iterator[tuple[int, _Likeness]]:
    found, bases = scored.cloverleaves, scored.sequences.bases.tobytes()
    inputs, lineages = scored.records.input_numbers(scored.record_of), scored.classification.lineages
    # A drawing shows two decimals, and whether the site is called.
    percents = np.rint(scores * 100).astype(np.uint8) + (scores >= CALL_THRESHOLD)
    facts = np.column_stack(
        [scored.organism_of, inputs, _kinds_of(scored), lineages, found.five_prime, found.three_prime + 1]
    )
    for row, (organism, input_, kind, lineage, start, stop) in zip(
        rows.tolist(), facts[rows].tolist(), strict=True
    ):
        yield row, _Likeness(organism, input_, kind, lineage, bases[start:stop], percents[row].tobytes())


def _in_order(groups: list[Copies]) -> list[Copies]:
    if len(groups) <= _KEPT_IN_ORDER:
        return groups
    return sorted(
        groups, key=lambda each: (each.trna.pseudogene, each.trna.fragment, each.trna.title.lower())
    )
