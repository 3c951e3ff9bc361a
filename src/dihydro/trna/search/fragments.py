"""Fit part of a standard cloverleaf: a read that holds the D-loop or the T-loop, but not the whole tRNA.

Bases past the record's ends are unknown and score nothing, so a cut cloverleaf is scored like a whole one.
A fragment may also break off inside its record and give way to other sequence, such as an adapter.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import inlined, kernel
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.profile import BIT, Profile
from dihydro.trna.search import shortcuts
from dihydro.trna.search.fits import (
    FIT,
    IMPOSSIBLE,
    MISSING,
    NO_GAP,
    TAIL_BONUS,
    Fits,
    composition_bias,
    flank_of,
    has_tail,
    is_cut,
    joined,
    score_shape,
)
from dihydro.trna.search.seeds import SEED, Search, Seeds, SeedTable, find_seeds
from dihydro.trna.search.strands import Strands
from dihydro.trna.shapes import ACCEPTOR, ANTICODON_ARM, D_ARM, STANDARD, T_ARM, VARIABLE
from dihydro.trna.sprinzl import ACCEPTOR_PAIRS, ARM_SIZE

BREAK_COST = 6 * BIT  # for giving way to other sequence, which could begin at any of some sixty bases
_START_BONUS = 5 * BIT  # for a 5′ half that begins with its read's first base, as one before an adapter does
_MIN_ARM = 5 * BIT  # a D-arm or T-arm that scores less starts no fit
_D_SEED = 8  # the first bases of a D-arm, which all its shapes share
_LOOP_SEEN = 11  # bases of an arm that must lie in the record, counted from either end, to show its loop
_USUAL_VARIABLE = 5  # this length is tried before every good T-arm, in case the fragment breaks off there
_D_START_TO_T_END = 72  # bases, with a long variable arm
_NEAR_END = 120  # a fragment is cut by its record's end, or lies behind an adapter


class _Side(NamedTuple):
    """What lies on one side of the anticodon arm."""

    score: int
    shape: int  # of the D-arm, or of the variable region before a T-arm. MISSING where it breaks off
    edge: int  # where the fit starts, or ends


def d_arm_table(profile: Profile) -> SeedTable:
    """The scores of bases 8 to 15, with their partners unknown. The seed is base 8."""
    tables = profile.tables[STANDARD].reshape(-1, N + 1, N + 1)
    first_term = profile.shapes[profile.parts[STANDARD, D_ARM]]["first_term"]
    terms = profile.terms[first_term : first_term + _D_SEED].tolist()
    by_base = [tables[table].diagonal()[:N] if i == j else tables[table, :N, N] for i, j, table in terms]
    return SeedTable(reduce(np.add.outer, by_base).ravel(), length=_D_SEED, to_seed=1 - _D_SEED)


def fit_fragments(search: Search, wanted: NDArray[np.bool_]) -> Fits:
    """The best fragment in each wanted target, where it passes its threshold."""
    targets = search.strands.targets
    rows = np.flatnonzero(wanted & (targets["size"] <= shortcuts.MAX_READ) & ~targets["junction"])
    if not len(rows):
        return np.zeros(0, FIT)
    reads = search.strands._replace(targets=targets[rows])
    starts, ends, sizes = reads.targets["start"], reads.targets["end"], reads.targets["size"]
    min_d = np.maximum(0, sizes - shortcuts.LONG_READ) * shortcuts.SEED_RISE
    d_arms = _near_ends(reads, search.d_arms, starts, ends - _LOOP_SEEN + 1, min_d)
    min_t = min_d + shortcuts.MIN_FRAGMENT_T_LOOP
    t_arms = _near_ends(reads, search.t_loops, starts + _LOOP_SEEN, ends + ARM_SIZE - _LOOP_SEEN + 1, min_t)

    # A D-arm that the read begins within has no seed. If the read is long, its T-arm will do.
    short = np.flatnonzero(sizes < _D_START_TO_T_END)
    cut_d_arms = np.zeros(_D_SEED * len(short), SEED)
    cut_d_arms["target"] = np.repeat(short, _D_SEED)
    cut_d_arms["at"] = np.add.outer(starts[short], range(-_D_SEED, 0)).ravel()

    fits = np.zeros(len(rows), FIT)
    for seeds, part in [(d_arms, D_ARM), (cut_d_arms, D_ARM), (t_arms, VARIABLE)]:
        _fit_each(reads, seeds, part, search.profile, search.thresholds.fragment, fits)
    fits["target"] = rows
    return fits[fits["net_score"] > 0]


def _near_ends(strands: Strands, table: SeedTable, first: Indices, end: Indices, minimum: Indices) -> Seeds:
    """Like `find_seeds`, but it skips the middle of a long target."""
    gap_start = np.minimum(end, first + _NEAR_END)
    gap_end = np.maximum(gap_start, end - _NEAR_END)
    stretches = [(first, gap_start), (gap_end, end)]
    return joined([find_seeds(strands, table, *stretch, minimum) for stretch in stretches])


@kernel
def _fit_each(
    strands: Strands, seeds: Seeds, part: int, profile: Profile, thresholds: Indices, fits: Fits
) -> None:
    """Improve the fit of each seed's target. Each shape of `part` leads on to an anticodon arm."""
    bases, parts = strands.bases, profile.parts[STANDARD]
    for seed in seeds:
        target, fit = strands.targets[seed["target"]], fits[seed["target"]]
        at, last_length = seed["at"], 0
        if part == VARIABLE and _score(bases, at - ARM_SIZE, parts[T_ARM], profile) < _MIN_ARM:
            continue
        for shape in range(parts[part], parts[part + 1]):
            length = profile.shapes[shape]["length"]
            if part == D_ARM:
                arm_start = at + length
                likely = _score(bases, at, shape, profile) >= _MIN_ARM
            else:
                arm_start = at - ARM_SIZE - length - ARM_SIZE
                likely = length != last_length and (
                    length == _USUAL_VARIABLE or _score(bases, arm_start, parts[ANTICODON_ARM], profile) >= 0
                )
                last_length = length
            if likely:
                _fit_at(bases, target, arm_start, profile, thresholds, fit)


@inlined
def _score(bases: Bases, at: int, shape: int, profile: Profile) -> int:
    return int(score_shape(bases, at, NO_GAP, shape, STANDARD, profile))


@inlined
def _left_side(bases: Bases, target: np.void, arm_start: int, profile: Profile) -> _Side:
    """The best D-arm before an anticodon arm, with the acceptor's 5′ strand."""
    parts = profile.parts[STANDARD]
    best = _Side(-BREAK_COST, MISSING, arm_start)
    for d in range(parts[D_ARM], parts[D_ARM + 1]):
        at = arm_start - profile.shapes[d]["length"]
        score = _score(bases, at, d, profile)
        if score > 0 or at < target["start"]:
            start, gap = at - ACCEPTOR_PAIRS, target["end"] - at  # the 3′ strand is put in the padding
            score += score_shape(bases, start, gap, parts[ACCEPTOR], STANDARD, profile)
            if score > best.score:
                best = _Side(score, d, start)
    return best


@inlined
def _right_side(bases: Bases, target: np.void, arm_end: int, profile: Profile) -> _Side:
    """The best variable region and T-arm after an anticodon arm, with the acceptor's 3′ strand."""
    parts = profile.parts[STANDARD]
    best = _Side(-BREAK_COST, MISSING, arm_end)
    t_start, t_score = 0, 0
    for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):  # shortest first
        if arm_end + profile.shapes[variable]["length"] != t_start:
            t_start = arm_end + profile.shapes[variable]["length"]
            t_score = _score(bases, t_start, parts[T_ARM], profile)
            if t_score > 0 or t_start + ARM_SIZE > target["end"]:
                before = target["start"] - ACCEPTOR_PAIRS  # the 5′ strand is put in the padding
                gap = t_start + ARM_SIZE - target["start"]
                t_score += score_shape(bases, before, gap, parts[ACCEPTOR], STANDARD, profile)
                t_score += TAIL_BONUS * has_tail(bases, target, t_start + ARM_SIZE + ACCEPTOR_PAIRS + 1)
            else:
                t_score = IMPOSSIBLE
        if t_score > IMPOSSIBLE:
            score = t_score + _score(bases, arm_end, variable, profile)
            if score > best.score:
                best = _Side(score, variable, t_start + ARM_SIZE + ACCEPTOR_PAIRS + 1)
    return best


@inlined
def _fit_at(
    bases: Bases, target: np.void, arm_start: int, profile: Profile, thresholds: Indices, fit: np.void
) -> None:
    """Write into `fit` the fragment whose anticodon arm starts here, if its net score is higher."""
    parts, arm_end = profile.parts[STANDARD], arm_start + ARM_SIZE
    left, right = _left_side(bases, target, arm_start, profile), _right_side(bases, target, arm_end, profile)
    if left.shape != MISSING and right.shape != MISSING and not is_cut(target, left.edge, right.edge):
        # A whole cloverleaf is judged as one, with its acceptor paired. Only its better half is a fragment.
        if left.score > right.score:
            right = _Side(-BREAK_COST, MISSING, arm_end)
        else:
            left = _Side(-BREAK_COST, MISSING, arm_start)
    arm = parts[ANTICODON_ARM]
    score = left.score + _score(bases, arm_start, arm, profile) + right.score
    if max(left.score, right.score) - BREAK_COST > score:  # it breaks off within the anticodon arm
        score, arm = max(left.score, right.score) - BREAK_COST, MISSING
        if left.score > right.score:
            right = _Side(0, MISSING, arm_start)
        else:
            left = _Side(0, MISSING, arm_end)
    tail = right.shape != MISSING and has_tail(bases, target, right.edge)
    threshold = thresholds[flank_of(target, left.edge, right.edge, tail)]
    if left.shape != MISSING and right.shape == MISSING and left.edge == target["start"]:
        threshold -= _START_BONUS
    if score - threshold > fit["net_score"]:
        score -= composition_bias(bases, max(left.edge, target["start"]), min(right.edge, target["end"]))
    if score - threshold > fit["net_score"]:
        fit["scheme"], fit["acceptor"], fit["d_arm"] = STANDARD, parts[ACCEPTOR], left.shape
        fit["anticodon_arm"], fit["variable"] = arm, right.shape
        fit["t_arm"] = MISSING if right.shape == MISSING else parts[T_ARM]
        fit["start"], fit["end"], fit["fragment"] = left.edge, right.edge, True
        fit["score"], fit["net_score"] = score - TAIL_BONUS * tail, score - threshold
