"""Fit whole cloverleaves that have a T-arm like the standard one.

The fit starts from the T-arm, whose loop is the best conserved part. That fixes the acceptor's 3′ strand;
its partner fixes where the D-arm starts, and the D-arm where the anticodon arm does. What is left between
that and the T-arm is the variable region and perhaps an intron. Filters drop weak partial fits at each step.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import Bases, Indices, N, encode
from dihydro.trna.profile import BIT, TABLE_INDEX, Profile
from dihydro.trna.search import shortcuts
from dihydro.trna.search.fits import (
    FIT,
    IMPOSSIBLE,
    NO_GAP,
    OVERHANG,
    TAIL_BONUS,
    Fits,
    best_d_arm,
    composition_bias,
    flank_of,
    has_tail,
    has_u8_and_a14,
    score_shape,
)
from dihydro.trna.search.seeds import Search, Seeds, SeedTable, find_seeds
from dihydro.trna.search.strands import Strands
from dihydro.trna.search.thresholds import MAX_FLANK
from dihydro.trna.shapes import (
    ACCEPTOR,
    ANTICODON_ARM,
    D_ARM,
    IRREGULAR,
    IRREGULAR_SELENOCYSTEINE,
    SELENOCYSTEINE_9_4,
    STANDARD,
    T_ARM,
    VARIABLE,
)
from dihydro.trna.sprinzl import ACCEPTOR_PAIRS

# The introns that the tRNA splicing enzymes of eukaryotes and archaea take out after base 37.
MIN_SHORT_INTRON, MAX_SHORT_INTRON = 6, 125
_INTRON_COST = 8 * BIT  # about one gene in twenty has one, and it has a dozen likely lengths
_INTRON_COST_PER_BASE = BIT // 20  # long ones are rare

# The filters hold in full from this threshold up, and the one on the T-loop from the second. Below that they
# fall with the threshold, until at the end of a record of one tRNA nearly every place is tried.
_FULL_FILTERS, _FULL_LOOP_FILTER = 22 * BIT, 23 * BIT
_VARIABLE_ALLOWANCE = 5 * BIT  # a variable region is tried where so much would win. A long arm may add more


class _Filters(NamedTuple):
    """What a partial fit must have to be continued. The scores lie just under those of the weakest genes."""

    t_loop: int  # the least score of the T-loop with the pair that closes it
    t_arm: int  # of the T-arm
    acceptor: int  # of the acceptor alone
    with_acceptor: int  # of those two together
    with_d_arm: int  # of all three
    narrowest: int  # the fewest bases between the acceptor's strands
    widest: int  # the most, without an intron
    max_intron: int = 0


_STANDARD = _Filters(
    t_loop=-9 * BIT // 2, t_arm=3 * BIT, acceptor=IMPOSSIBLE, with_acceptor=11 * BIT, with_d_arm=17 * BIT,
    narrowest=54, widest=83, max_intron=MAX_SHORT_INTRON,
)  # fmt: skip
_SELENOCYSTEINE = _Filters(
    t_loop=5 * BIT, t_arm=8 * BIT, acceptor=0, with_acceptor=18 * BIT, with_d_arm=22 * BIT,
    narrowest=65, widest=79,
)  # fmt: skip
_IRREGULAR = _Filters(
    t_loop=3 * BIT, t_arm=3 * BIT, acceptor=2 * BIT, with_acceptor=11 * BIT, with_d_arm=13 * BIT,
    narrowest=50, widest=85,
)  # fmt: skip


def short_intron_costs(lengths: Indices) -> Indices:
    """What the fits with these introns have paid for them, if the introns are short."""
    short = (lengths > 0) & (lengths <= MAX_SHORT_INTRON)
    return np.asarray(short * (_INTRON_COST + lengths * _INTRON_COST_PER_BASE))


def t_loop_table(profile: Profile) -> SeedTable:
    """The scores of bases 53 to 61: the T-loop and the pair that closes it. The seed is base 66."""
    tables = profile.tables[STANDARD].reshape(-1, N + 1, N + 1)[:, :N, :N]
    loop = reduce(np.add.outer, [tables[TABLE_INDEX[str(label)]].diagonal() for label in range(54, 61)])
    scores = tables[TABLE_INDEX["53:61"]].reshape(N, 1, N) + loop.reshape(1, -1, 1)
    return SeedTable(scores.ravel(), length=9, to_seed=66 - 61)


def find_t_arms(search: Search) -> Seeds:
    """The places where a whole cloverleaf could have its base 66."""
    targets = search.strands.targets
    first = targets["start"] + _IRREGULAR.narrowest + ACCEPTOR_PAIRS - OVERHANG
    # A gene that crosses a junction ends past the origin, and no acceptor has over 10 bases from 66 on.
    first = np.where(targets["junction"], targets["start"] + targets["wrap"] - 10, first)
    end = targets["end"] - ACCEPTOR_PAIRS + OVERHANG
    return find_seeds(search.strands, search.t_loops, first, end, _min_t_loops(search, _STANDARD))


def with_good_loops(search: Search, t_arms: Seeds) -> Seeds:
    """The few seeds that are tried for more than a standard cloverleaf."""
    return t_arms.compress(t_arms["score"] >= _min_t_loops(search, _IRREGULAR)[t_arms["target"]])


def _min_t_loops(search: Search, filters: _Filters) -> Indices:
    flanks = np.clip(search.strands.targets["size"] - shortcuts.LONGEST_TRNA, 0, MAX_FLANK)
    return np.asarray(filters.t_loop + np.minimum(0, search.thresholds.whole[flanks] - _FULL_LOOP_FILTER))


class _Job(NamedTuple):
    kind: int
    filters: _Filters
    profile: Profile
    thresholds: Indices  # by flank
    t_scores: Indices  # by shape: the score of each T-arm at the present seed


def fit_whole(search: Search, seeds: Seeds, kind: int) -> Fits:
    """The best fit of a kind at each seed, where it passes its threshold."""
    filters = {STANDARD: _STANDARD, IRREGULAR: _IRREGULAR}.get(kind, _SELENOCYSTEINE)
    t_scores, fits = np.empty(len(search.profile.shapes), np.int64), np.empty(len(seeds), FIT)
    job = _Job(kind, filters, search.profile, search.thresholds.whole, t_scores)
    return fits[: _fit_each(search.strands, seeds, job, fits)] if len(seeds) else fits


def fit_irregular_selenocysteine(search: Search, seeds: Seeds) -> Fits:
    """Fits of the kind that is loose enough to suit other tRNAs too, and so must have the anticodon UCA."""
    fits = fit_whole(search, seeds, IRREGULAR_SELENOCYSTEINE)
    anticodons = search.strands.bases[fits["intron_start"][:, None] + np.arange(34 - 38, 37 - 38)]
    return fits[(anticodons == encode("UCA")).all(axis=1)]


@kernel
def _fit_each(strands: Strands, seeds: Seeds, job: _Job, fits: Fits) -> int:
    """Fill `fits`, and count them."""
    bases, kind, filters, profile = strands.bases, job.kind, job.filters, job.profile
    acceptor = profile.parts[kind, ACCEPTOR]
    pairs = profile.shapes[acceptor]["before_gap"]
    found = 0
    for seed in seeds:
        target, fit = strands.targets[seed["target"]], fits[found]
        t_end = seed["at"] - (kind == SELENOCYSTEINE_9_4)  # whose T-stem is a pair short
        end = t_end + pairs + 1
        tail = has_tail(bases, target, end)
        lowest_threshold = job.thresholds[flank_of(target, t_end - filters.widest - pairs, end, tail)]
        if seed["score"] < filters.t_loop + min(0, lowest_threshold - _FULL_LOOP_FILTER):
            continue

        best_t = IMPOSSIBLE
        for t in range(profile.parts[kind, T_ARM], profile.parts[kind, T_ARM + 1]):
            t_start = t_end - profile.shapes[t]["length"]
            job.t_scores[t] = score_shape(bases, t_start, NO_GAP, t, kind, profile)
            best_t = max(best_t, job.t_scores[t])
        if best_t < filters.t_arm + min(0, lowest_threshold - _FULL_FILTERS):
            continue

        net_score, strict = 0, lowest_threshold >= _FULL_FILTERS
        widest = min(filters.widest + filters.max_intron, t_end - pairs - target["start"] + OVERHANG)
        for inside in range(widest, filters.narrowest - 1, -1):
            start = t_end - inside - pairs
            if inside > filters.widest and strict and not has_u8_and_a14(bases, start):
                continue  # there are many lengths of intron to try
            stem = score_shape(bases, start, inside, acceptor, kind, profile)
            flank = flank_of(target, start, end, tail)
            leeway = max(0, _FULL_FILTERS - job.thresholds[flank])
            if stem + leeway < filters.acceptor or stem + best_t + leeway < filters.with_acceptor:
                continue
            min_d = filters.with_d_arm - leeway - stem - best_t
            if best_d_arm(bases, start + pairs, kind, profile) < min_d:
                continue
            bias = composition_bias(bases, start, end)
            needed = net_score + job.thresholds[flank] + bias - TAIL_BONUS * tail - stem  # to beat the best
            inner = _fit_inside(bases, start + pairs, t_end, flank, min_d, needed, job, fit)
            if inner > needed:
                net_score += inner - needed
                fit["start"], fit["net_score"] = start, net_score
                fit["score"] += stem - bias
        if net_score > 0:
            fit["target"], fit["scheme"], fit["acceptor"], fit["end"] = seed["target"], kind, acceptor, end
            fit["fragment"] = False
            found += 1
    return found


@inlined
def _fit_inside(
    bases: Bases, d_start: int, t_end: int, flank: int, min_d: int, best: int, job: _Job, fit: np.void
) -> int:
    """Fill the stretch between the acceptor's strands with the four other parts.

    If some way to do so scores over `best`, write it into `fit` and return its score. Else return `best`.
    """
    kind, profile, max_intron = job.kind, job.profile, job.filters.max_intron
    parts, shapes = profile.parts[kind], profile.shapes
    for d in range(parts[D_ARM], parts[D_ARM + 1]):
        d_score = score_shape(bases, d_start, NO_GAP, d, kind, profile)
        if d_score < min_d:
            continue
        arm_start = d_start + shapes[d]["length"]
        for arm in range(parts[ANTICODON_ARM], parts[ANTICODON_ARM + 1]):
            arm_end = arm_start + shapes[arm]["length"]
            scored_intron, arm_score = 0, score_shape(bases, arm_start, NO_GAP, arm, kind, profile)
            for t in range(parts[T_ARM], parts[T_ARM + 1]):
                if not max_intron and d_score + arm_score + job.t_scores[t] + _VARIABLE_ALLOWANCE < best:
                    continue
                room = t_end - shapes[t]["length"] - arm_end
                for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):  # shortest first
                    intron = room - shapes[variable]["length"]
                    if intron < 0:
                        break
                    if intron and not MIN_SHORT_INTRON <= intron <= max_intron:
                        continue
                    if intron != scored_intron:
                        scored_intron = intron
                        arm_score = score_shape(bases, arm_start, intron, arm, kind, profile)
                        arm_score -= (_INTRON_COST + intron * _INTRON_COST_PER_BASE) * (intron > 0)
                    # An intron counts as flank, or the halves of two genes in tandem would pass for one.
                    flank_cost = job.thresholds[min(flank + intron, MAX_FLANK)] - job.thresholds[flank]
                    score = d_score + arm_score + job.t_scores[t]
                    if score + _VARIABLE_ALLOWANCE - flank_cost < best:
                        continue
                    score += score_shape(bases, arm_end + intron, NO_GAP, variable, kind, profile)
                    if score - flank_cost > best:
                        best = score - flank_cost
                        fit["d_arm"], fit["anticodon_arm"] = d, arm
                        fit["variable"], fit["t_arm"] = variable, t
                        fit["intron_start"] = arm_start + shapes[arm]["before_gap"]
                        fit["intron_length"], fit["score"] = intron, score
    return best
