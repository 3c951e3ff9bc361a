"""Where each base of a cloverleaf is drawn.

Points are complex numbers, with y downwards and one step of the backbone as the unit. The chain runs
anticlockwise on the page, so a heading times 1j points out of the molecule.
"""

import cmath
import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.trna.sprinzl import COLUMN, INTRON, PAIRS, SELENOCYSTEINE_PAIRS, run

Points = NDArray[np.complex128]
Stem = list[tuple[int, int]]  # pairs from the centre outwards; the chain leaves by the first of each

BASE_RADIUS = 0.47
INTRON_SCALE = 0.72  # an intron's bases are drawn smaller
LONGEST_OPEN_INTRON = 24  # a longer one is folded to a small loop without bases

_PAIR_WIDTH = 1.75
_UP, _DOWN, _LEFT, _RIGHT = -1j, 1j, -1 + 0j, 1 + 0j
_SLANT = cmath.rect(1, math.radians(36))  # of a variable arm
_FOLDED_STEPS = 9
_ARMS = ("1", "10", "27", "e11", "49")  # the first label of each stem


class Intron(NamedTuple):
    after: int  # index in `Layout.labels` of the base before it
    size: int
    points: Points  # of its bases, or if it is folded of the loop that stands for them
    folded: bool


class Layout(NamedTuple):
    """A whole cloverleaf. The molecule's bases are those `present`; the rest show what a fragment lacks."""

    labels: tuple[str, ...]
    points: Points
    present: slice
    pairs: Stem
    introns: list[Intron]

    def bases(self) -> tuple[Points, NDArray[np.float64]]:
        """The centre and radius of each of the molecule's bases from 5′ to 3′. A folded intron's are NaN."""
        points, radii = self.points[self.present], np.full(len(self.points[self.present]), BASE_RADIUS)
        for intron in reversed(self.introns):
            at = intron.after + 1 - self.present.start
            points = np.insert(points, at, np.full(intron.size, np.nan) if intron.folded else intron.points)
            radii = np.insert(radii, at, np.full(intron.size, BASE_RADIUS * INTRON_SCALE))
        return points, radii


@lru_cache(1024)
def lay_out(sprinzl: tuple[str, ...]) -> Layout:
    """The drawing of a tRNA or fragment with these labels."""
    exons = [label for label in sprinzl if label != INTRON]
    labels = _completed(exons)
    first = labels.index(exons[0])
    stems = _stems(labels)
    # Bulges and long loops can crowd the centre, which then widens until nothing touches.
    for room in np.arange(0, 4, 0.2):
        points = _place(len(labels), stems, room)
        if np.partition(_distances(points, points), 1)[:, 1].min() >= 2 * BASE_RADIUS + 0.02:
            break
    introns: list[Intron] = []
    after = first - 1
    for is_intron, group in itertools.groupby(sprinzl, INTRON.__eq__):
        size = len(list(group))
        if is_intron:
            introns.append(_hang_intron(points, after, size, introns))
        else:
            after += size
    pairs = [(min(pair), max(pair)) for stem in stems for pair in stem]
    return Layout(labels, points, slice(first, first + len(exons)), pairs, introns)


def _completed(labels: list[str]) -> tuple[str, ...]:
    """Extend a fragment's labels at both ends to those of an ordinary tRNA."""
    usual = set(run(1, 73))
    for pair in PAIRS.items():
        if not set(pair).isdisjoint(labels):
            usual.update(pair, ("e1", "e2", "e3") if pair[0].startswith("e") else ())
    span = range(COLUMN[labels[0]], COLUMN[labels[-1]] + 1)
    return tuple(
        sorted({label for label in usual if COLUMN[label] not in span} | {*labels}, key=COLUMN.__getitem__)
    )


def _stems(labels: Sequence[str]) -> list[Stem]:
    """The acceptor, D, anticodon, variable and T stems. A pair counts even if its bases do not match."""
    index = {label: at for at, label in enumerate(labels)}
    stems: list[Stem] = [[] for _ in _ARMS]
    for opening, closing in (PAIRS | SELENOCYSTEINE_PAIRS if "5a" in index else PAIRS).items():
        if opening in index and closing in index:
            arm = sum(COLUMN[start] <= COLUMN[opening] for start in _ARMS) - 1
            stems[arm].append((index[opening], index[closing]))
    return [sorted((b, a) for a, b in stems[0]), *map(sorted, stems[1:])]


@lru_cache(4096)
def _arc(start: complex, end: complex, count: int, step: float = 1, side: int = 1) -> list[complex]:
    """Place `count` points between two others, on an arc that bulges outwards, or inwards if `side` is -1."""
    chord = abs(end - start)
    if chord >= (count + 1) * step or not count:
        return [start + (end - start) * i / (count + 1) for i in range(1, count + 1)]
    low, high = 0.0, 2 * math.pi / (count + 1)
    for _ in range(24):
        turn = (low + high) / 2
        reach = step * math.sin((count + 1) * turn / 2) / math.sin(turn / 2)
        low, high = (turn, high) if reach > chord else (low, turn)
    steps = ((end - start) / chord * cmath.rect(step, side * turn * (count / 2 - i)) for i in range(count))
    return list(itertools.accumulate(steps, initial=start))[1:]


def _place(size: int, stems: list[Stem], room: float) -> Points:
    points = [0j] * size

    def join(a: int, b: int, side: int = 1) -> None:
        points[a + 1 : b] = _arc(points[a], points[b], b - a - 1, side=side)

    def stack(stem: Stem, at: complex, heading: complex) -> None:
        for (a, b), (last_a, last_b) in zip(stem, [stem[0], *stem], strict=False):
            if a != last_a:
                at += heading * (1 + 0.6 * (max(a - last_a, last_b - b) - 1))
            points[a], points[b] = at, at - heading * 1j * _PAIR_WIDTH
            if a != last_a:
                join(last_a, a)
                join(b, last_b)

    def hairpin(stem: Stem, at: complex, heading: complex) -> None:
        stack(stem, at, heading)
        join(*stem[-1])

    acceptor, d_arm, anticodon_arm, variable_arm, t_arm = stems
    half = _PAIR_WIDTH / 2
    stack(acceptor, half, _UP)
    three_prime, five_prime = acceptor[-1]
    for step, at in enumerate(range(five_prime - 1, -1, -1), 1):
        points[at] = points[five_prime] + step * _UP
    for step, at in enumerate(range(three_prime + 1, size)):  # CCA bends over, which saves height
        points[at] = points[at - 1] + _UP * cmath.rect(1, min(step, 2.2) * 0.55)

    hairpin(anticodon_arm, complex(-half, 5.4 + room), _DOWN)
    if d_arm:
        hairpin(d_arm, complex(-2.55, 2.3 + room / 2), _LEFT)
        join(acceptor[0][1], d_arm[0][0], -1)
        join(d_arm[0][1], anticodon_arm[0][0], -1)
    else:
        join(acceptor[0][1], anticodon_arm[0][0])

    before = anticodon_arm[0][1]
    if not t_arm:
        join(before, acceptor[0][0])
        return np.array(points)
    hairpin(t_arm, complex(1.8, 0.8 + _PAIR_WIDTH), _RIGHT)
    join(t_arm[0][1], acceptor[0][0], -1)
    last = t_arm[0][0] - 1  # usually 48, which hangs below 49 and so keeps the loop clear of the T-stem
    if variable_arm:
        opening, closing = variable_arm[0]
        points[last] = points[last + 1] + complex(0.15, 1.05 + room / 3)
        reach = max(last - closing, opening - before - 0.5) + 0.1 + room / 2
        hairpin(variable_arm, points[last] + _SLANT * (reach + 1j * _PAIR_WIDTH), _SLANT)
        join(before, opening, -1)
        join(closing, last, -1)
    elif last - before >= 2:
        points[last] = points[last + 1] + complex(0.45 + room / 3, 1.05 + room / 2)
        points[before + 1] = points[before] + complex(0.95 + room / 3, -0.4)
        join(before + 1, last)
    else:
        join(before, last + 1)
    return np.array(points)


def _distances(these: Points, those: Points) -> NDArray[np.float64]:
    return np.abs(these[:, None] - those)


def _hang_intron(points: Points, after: int, size: int, others: list[Intron]) -> Intron:
    """A loop outside the mature tRNA, between the two bases that splicing joins."""
    start, end = points[after], points[after + 1]
    heading = (end - start) / abs(end - start)
    neck = heading * 1j * (BASE_RADIUS * (1 + INTRON_SCALE) + 0.1)
    taken = np.concatenate([points, *(intron.points for intron in others)])
    if 3 <= size <= LONGEST_OPEN_INTRON:
        for tilt in (0, -0.3, 0.3, -0.6):  # away from a long variable arm
            turn = cmath.rect(1, -tilt)
            middle = (start + end) / 2 + neck * turn * (1 + abs(tilt) / 2)
            first, last = (middle + heading * turn * INTRON_SCALE * side for side in (-0.55, 0.55))
            loop = np.array([first, *_arc(first, last, size - 2, INTRON_SCALE), last])
            if _distances(loop, taken).min() >= BASE_RADIUS * (1 + INTRON_SCALE):
                return Intron(after, size, loop, folded=False)
    first, last = ((start + end) / 2 + neck + heading * side for side in (-0.2, 0.2))
    return Intron(after, size, np.array([first, *_arc(first, last, _FOLDED_STEPS, 0.5), last]), folded=True)
