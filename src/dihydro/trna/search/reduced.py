"""Fit the reduced cloverleaves of animal mitochondria, whose D-arm and T-arm may be short or missing.

The fit starts from the anticodon arm, the one part that all of them keep. The anticodon names the isotype,
and so the scheme to score by. The best shapes of each length are found to its left and to its right, and
the acceptor then picks the two lengths that bring its strands together.
"""

from typing import NamedTuple

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.animals import ANY_CLADE, ISOTYPE_OF
from dihydro.trna.profile import BIT, TABLE_INDEX, Profile, StructuredArray, reduced_scheme
from dihydro.trna.search import shortcuts
from dihydro.trna.search.fits import (
    FIT,
    IMPOSSIBLE,
    NO_GAP,
    OVERHANG,
    TAIL_BONUS,
    Fits,
    composition_bias,
    flank_of,
    has_tail,
    is_cut,
    score_shape,
)
from dihydro.trna.search.seeds import Seeds, SeedTable
from dihydro.trna.search.strands import Strands
from dihydro.trna.search.thresholds import MAX_FLANK, Thresholds
from dihydro.trna.shapes import ACCEPTOR, ANTICODON_ARM, D_ARM, REDUCED, T_ARM, VARIABLE
from dihydro.trna.sprinzl import ACCEPTOR_PAIRS

# A base 34 to try, the scheme to try it by, and the least scores of the anticodon arm and of the whole fit.
Candidates = StructuredArray
CANDIDATE = np.dtype([(name, "i8") for name in ("target", "at", "scheme", "min_arm", "min_score")])

_LONGEST_SIDE = 32  # of the D-arm, or of the variable region and T-arm together
_REACH = 56  # the most bases of a fit on either side of base 34
# The arms vary so much in length that a whole tRNA with a poor acceptor could pass for a longer, cut one.
_CUT_COST = 10 * BIT
# Mitochondrial DNA is often 80% A and T, and its strands differ. So the background of a fit is the
# composition of so many bases on either side of it, with a pseudocount for each base.
_SURROUNDINGS, _PSEUDOCOUNT = 500, 25


class _Job(NamedTuple):
    strands: Strands
    profile: Profile
    thresholds: Thresholds
    max_acceptor: int  # see `shortcuts`


class _Sides(NamedTuple):
    """Work arrays. The first five hold the best score and shapes for each length of a side."""

    left: Indices
    d_arms: Indices
    right: Indices
    variables: Indices
    t_arms: Indices
    background: Indices  # what the surroundings' composition scores, summed from `_REACH` before base 34
    counts: Indices  # by base


class _Arm(NamedTuple):
    """An anticodon arm."""

    shape: int
    start: int
    end: int
    score: int


def anticodon_loop_table(profile: Profile) -> SeedTable:
    """The scores of bases 31 to 39: the anticodon loop and the pair that closes it. The seed is base 34."""
    schemes = reduced_scheme(ANY_CLADE, ISOTYPE_OF[:N, :N, :N])  # by anticodon
    tables = profile.tables[schemes].reshape(*schemes.shape, -1, N + 1, N + 1)[..., :N, :N]
    base = dict(zip(range(31, 40), np.ogrid[(slice(N),) * 9], strict=True))
    anticodon = base[34], base[35], base[36]
    scores = profile.priors[schemes, profile.parts[REDUCED, ANTICODON_ARM]][anticodon]
    for label in range(32, 39):
        scores = scores + tables[*anticodon, TABLE_INDEX[str(label)], base[label], base[label]]
    scores = scores + tables[*anticodon, TABLE_INDEX["31:39"], base[31], base[39]]
    return SeedTable(scores.ravel(), length=9, to_seed=34 - 39)


def isotypes_at(strands: Strands, places: Indices) -> Indices:
    """The isotype of the anticodon that starts at each place."""
    return ISOTYPE_OF[strands.bases[places], strands.bases[places + 1], strands.bases[places + 2]]


def lowest_thresholds(strands: Strands, seeds: Seeds, thresholds: Thresholds) -> Indices:
    """About the lowest threshold that a fit at each seed can have, given how far the target's ends are."""
    before = seeds["at"] - strands.targets["start"][seeds["target"]]
    after = strands.targets["end"][seeds["target"]] - seeds["at"]
    flanks = np.maximum(0, before - shortcuts.MAX_BEFORE_34) + np.maximum(0, after - shortcuts.MAX_FROM_34)
    flanks = np.minimum(flanks, MAX_FLANK)
    cut = (before + OVERHANG < shortcuts.MIN_BEFORE_34) | (after + OVERHANG < shortcuts.MIN_FROM_34)
    return np.where(cut, thresholds.fragment[flanks] + _CUT_COST, thresholds.whole[flanks])


def fit_reduced(
    strands: Strands, candidates: Candidates, profile: Profile, thresholds: Thresholds
) -> tuple[Candidates, Fits]:
    """The candidates that succeed, and the best fit of each, which may still fall short of its threshold."""
    fits = np.zeros(len(candidates), FIT)
    if len(candidates):
        sides = _Sides(*np.empty((len(_Sides._fields), 2 * _REACH + 1), np.int64))
        _fit_each(_Job(strands, profile, thresholds, shortcuts.MAX_REDUCED_ACCEPTOR), candidates, sides, fits)
    made = fits["end"] > 0
    return candidates[made], fits[made]


@kernel
def _fit_each(job: _Job, candidates: Candidates, sides: _Sides, fits: Fits) -> None:
    bases, profile, parts = job.strands.bases, job.profile, job.profile.parts[REDUCED]
    for number in range(len(candidates)):
        candidate, fit = candidates[number], fits[number]
        target, min_arm = job.strands.targets[candidate["target"]], candidate["min_arm"]
        fit["net_score"] = IMPOSSIBLE
        for arm in range(parts[ANTICODON_ARM], parts[ANTICODON_ARM + 1]):
            # `before_gap` counts up to base 37, so it shows whether the loop has an extra base before 34.
            arm_start = candidate["at"] + 4 - profile.shapes[arm]["before_gap"]
            arm_score = score_shape(bases, arm_start, NO_GAP, arm, candidate["scheme"], profile)
            if arm_score < min_arm:
                continue
            min_arm = arm_score  # the usual shape comes first, and an odd one must beat it
            _score_background(bases, target, candidate["at"], sides)
            placed = _Arm(arm, arm_start, arm_start + profile.shapes[arm]["length"], arm_score)
            _score_sides(bases, placed, candidate["scheme"], profile, sides)
            _join_sides(job, candidate, placed, sides, fit)
        if fit["end"] > 0:
            # The fit's bases may be more biased than the background. The greater of the two counts.
            first = candidate["at"] - _REACH
            background = sides.background[fit["end"] - first] - sides.background[fit["start"] - first]
            more = max(0, composition_bias(bases, fit["start"], fit["end"]) - background)
            fit["score"] -= more
            fit["net_score"] -= more


@inlined
def _score_background(bases: Bases, target: np.void, at: int, sides: _Sides) -> None:
    counts = sides.counts
    for base in range(N + 1):
        counts[base] = _PSEUDOCOUNT
    for i in range(max(int(target["start"]), at - _SURROUNDINGS), at - _REACH):
        counts[bases[np.uint64(i)]] += 1
    for i in range(at + _REACH, min(int(target["end"]), at + _SURROUNDINGS)):
        counts[bases[np.uint64(i)]] += 1
    known = counts[0] + counts[1] + counts[2] + counts[3]
    for base in range(N):
        counts[base] = int(BIT * np.log2(4 * counts[base] / known))  # from here on, its score
    counts[N] = sides.background[0] = 0
    for i in range(2 * _REACH):
        sides.background[i + 1] = sides.background[i] + counts[bases[at - _REACH + i]]


@inlined
def _score_sides(bases: Bases, arm: _Arm, scheme: int, profile: Profile, sides: _Sides) -> None:
    parts, shapes = profile.parts[REDUCED], profile.shapes
    for length in range(_LONGEST_SIDE):
        sides.left[length] = sides.right[length] = IMPOSSIBLE
    for d in range(parts[D_ARM], parts[D_ARM + 1]):
        length = shapes[d]["length"]
        score = score_shape(bases, arm.start - length, NO_GAP, d, scheme, profile)
        if score > sides.left[length]:
            sides.left[length], sides.d_arms[length] = score, d
    for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):
        variable_score = score_shape(bases, arm.end, NO_GAP, variable, scheme, profile)
        t_start = arm.end + shapes[variable]["length"]
        for t in range(parts[T_ARM], parts[T_ARM + 1]):
            length = shapes[variable]["length"] + shapes[t]["length"]
            score = variable_score + score_shape(bases, t_start, NO_GAP, t, scheme, profile)
            if score > sides.right[length]:
                sides.right[length], sides.variables[length], sides.t_arms[length] = score, variable, t


@inlined
def _join_sides(job: _Job, candidate: np.void, arm: _Arm, sides: _Sides, fit: np.void) -> None:
    """Close each left and right side with an acceptor, and write the best into `fit` if it is better."""
    bases, target = job.strands.bases, job.strands.targets[candidate["target"]]
    acceptor, scheme = job.profile.parts[REDUCED, ACCEPTOR], candidate["scheme"]
    first, min_score = candidate["at"] - _REACH, candidate["min_score"]
    for left in range(_LONGEST_SIDE):
        if sides.left[left] == IMPOSSIBLE:
            continue
        for right in range(_LONGEST_SIDE):
            if sides.right[right] == IMPOSSIBLE:
                continue
            inside = left + arm.end - arm.start + right
            start, end = arm.start - left - ACCEPTOR_PAIRS, arm.end + right + ACCEPTOR_PAIRS + 1
            score = sides.left[left] + arm.score + sides.right[right]
            score -= sides.background[end - first] - sides.background[start - first]
            if score + job.max_acceptor < min_score:
                continue
            score += score_shape(bases, start, inside, acceptor, scheme, job.profile)
            if score < min_score:
                continue
            tail, cut = has_tail(bases, target, end), is_cut(target, start, end)
            flank = flank_of(target, start, end, tail)
            threshold = job.thresholds.fragment[flank] + _CUT_COST if cut else job.thresholds.whole[flank]
            net_score = score + TAIL_BONUS * tail - threshold
            if net_score > fit["net_score"]:
                fit["target"], fit["scheme"], fit["acceptor"] = candidate["target"], scheme, acceptor
                fit["d_arm"], fit["anticodon_arm"] = sides.d_arms[left], arm.shape
                fit["variable"], fit["t_arm"] = sides.variables[right], sides.t_arms[right]
                fit["start"], fit["end"], fit["fragment"] = start, end, cut
                fit["score"], fit["net_score"] = score, net_score
