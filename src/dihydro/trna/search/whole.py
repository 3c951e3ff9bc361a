"""Fit whole cloverleaves that have a T-arm like the standard one.

The fit starts from the T-arm, whose loop is the best conserved part. That fixes the acceptor's 3′ strand;
its partner fixes where the D-arm starts, and the D-arm where the anticodon arm does. What is left between
that and the T-arm is the variable region and perhaps an intron. Weak partial fits are dropped at each step.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.profile import BIT, TABLE, Profile, Table
from dihydro.trna.search.bars import LARGEST_FLANK, Bars
from dihydro.trna.search.fits import (
    FIT,
    HOPELESS,
    NO_GAP,
    OVERHANG,
    TAIL_BONUS,
    best_d_arm,
    flank_of,
    has_tail,
    has_u8_and_a14,
    score_shape,
    skew,
)
from dihydro.trna.search.strands import Strands, Words, find_anchors, joined
from dihydro.trna.shapes import (
    ACCEPTOR,
    ANTICODON_ARM,
    D_ARM,
    IRREGULAR,
    SELENOCYSTEINE_8_5,
    SELENOCYSTEINE_9_4,
    STANDARD,
    T_ARM,
    VARIABLE,
)

# The introns that the tRNA splicing enzymes of eukaryotes and archaea take out after base 37.
SHORTEST_INTRON, LONGEST_INTRON = 6, 125
_INTRON_COST = 8 * BIT  # about one gene in twenty has one, and it has a dozen likely lengths
_INTRON_COST_PER_BASE = BIT // 20  # long ones are rare

_NEAR_END = 16  # bases after the acceptor
_PAIRS = 7  # in the usual acceptor
_LONGEST_TRNA = 100  # with its tail
_MOST_FROM_ARM = 25 * BIT  # about the most that the D-arm adds, or the anticodon arm and variable region
_MOST_FROM_VARIABLE = 5 * BIT
_STRICT_BAR = 22 * BIT  # `Limits` hold from this bar up. Below it they sink with the bar
# The limit on the T-loop holds from this bar up. Below it that sinks with the bar, until at the end of a
# record of one tRNA nearly every place is tried.
_LOOP_BAR = 23 * BIT


class Limits(NamedTuple):
    """When a partial fit is dropped. The scores lie just under those of the weakest real genes."""

    t_loop: int  # the least score of the T-loop with the pair that closes it
    t_arm: int  # of the T-arm
    acceptor: int  # of the acceptor alone
    with_acceptor: int  # of those two together
    with_d_arm: int  # of all three
    narrowest: int  # the fewest bases between the acceptor's strands
    widest: int  # the most, without an intron
    longest_intron: int


_SELENOCYSTEINE = Limits(
    t_loop=5 * BIT,
    t_arm=8 * BIT,
    acceptor=0,
    with_acceptor=18 * BIT,
    with_d_arm=22 * BIT,
    narrowest=65,
    widest=79,
    longest_intron=0,
)
_LIMITS = {
    STANDARD: Limits(
        t_loop=-9 * BIT // 2,
        t_arm=3 * BIT,
        acceptor=-15 * BIT,
        with_acceptor=11 * BIT,
        with_d_arm=17 * BIT,
        narrowest=54,
        widest=83,
        longest_intron=LONGEST_INTRON,
    ),
    SELENOCYSTEINE_8_5: _SELENOCYSTEINE,
    SELENOCYSTEINE_9_4: _SELENOCYSTEINE,
    IRREGULAR: Limits(
        t_loop=3 * BIT,  # these are rare, and have many shapes to try
        t_arm=3 * BIT,
        acceptor=2 * BIT,
        with_acceptor=11 * BIT,
        with_d_arm=13 * BIT,
        narrowest=50,
        widest=85,
        longest_intron=0,
    ),
}


def intron_costs(lengths: Indices) -> Indices:
    """What the fits with these introns have paid for them, if the introns are short."""
    short = (lengths > 0) & (lengths <= LONGEST_INTRON)
    return np.asarray(short * (_INTRON_COST + lengths * _INTRON_COST_PER_BASE))


def t_loop_words(profile: Profile) -> Words:
    """Bases 53 to 61: the T-loop and the pair that closes it. The anchor is base 66."""
    tables = profile.tables[STANDARD].reshape(-1, N + 1, N + 1)[:, :N, :N]
    loop = reduce(np.add.outer, [tables[TABLE[str(label)]].diagonal() for label in range(54, 61)])
    scores = tables[TABLE["53:61"]].reshape(N, 1, N) + loop.reshape(1, -1, 1)
    return Words(scores.ravel(), length=9, to_anchor=66 - 61)


def find_t_arms(strands: Strands, words: Words, bars: Bars) -> Table:
    """Anchors where a whole cloverleaf could have its base 66."""
    texts = strands.texts
    first = texts["start"] + _LIMITS[IRREGULAR].narrowest + _PAIRS - OVERHANG
    # A gene that crosses a seam ends in its second half.
    first = np.where(texts["seam"], (texts["start"] + texts["end"]) // 2 - 10, first)
    end = texts["end"] - _PAIRS + OVERHANG
    # A gene that ends well before its text leaves some flank, so that its T-loop must be better.
    last_few = np.maximum(first, texts["end"] - _PAIRS - _NEAR_END)
    flanks = texts["size"] - _LONGEST_TRNA
    inner = find_anchors(
        strands, words, first, last_few, _least_loops(STANDARD, flanks.clip(_NEAR_END - 3), bars)
    )
    outer = find_anchors(strands, words, last_few, end, _least_loops(STANDARD, flanks, bars))
    return joined([inner, outer])


def with_good_loops(strands: Strands, t_arms: Table, bars: Bars) -> Table:
    """The few anchors that are worth trying for more than a standard cloverleaf."""
    least = _least_loops(IRREGULAR, strands.texts["size"] - _LONGEST_TRNA, bars)
    return t_arms.compress(t_arms["score"] >= least[t_arms["text"]])


def _least_loops(kind: int, flanks: Indices, bars: Bars) -> Indices:
    lowest_bars = bars.whole[np.clip(flanks, 0, LARGEST_FLANK)]
    return np.asarray(_LIMITS[kind].t_loop + np.minimum(0, lowest_bars - _LOOP_BAR))


class _Job(NamedTuple):
    kind: int
    limits: Limits
    profile: Profile
    bars: Indices  # by flank
    t_scores: Indices  # by shape: the score of each T-arm at the present anchor


def fit_whole(strands: Strands, anchors: Table, kind: int, profile: Profile, bars: Bars) -> Table:
    """The best fit of a kind at each anchor, where it passes its bar."""
    fits = np.empty(len(anchors), FIT)
    job = _Job(kind, _LIMITS[kind], profile, bars.whole, np.empty(len(profile.shapes), np.int64))
    return fits[: _fit_each(strands, anchors, job, fits)]


@kernel
def _fit_each(strands: Strands, anchors: Table, job: _Job, fits: Table) -> int:
    """Fill `fits`, and count them."""
    bases, kind, limits, profile = strands.bases, job.kind, job.limits, job.profile
    acceptor = profile.parts[kind, ACCEPTOR]
    pairs = profile.shapes[acceptor]["before_gap"]
    found = 0
    for anchor in anchors:
        text, fit = strands.texts[anchor["text"]], fits[found]
        t_end = anchor["at"] - (kind == SELENOCYSTEINE_9_4)  # whose T-stem is a pair short
        end = t_end + pairs + 1
        tail = has_tail(bases, text, end)
        lowest_bar = job.bars[flank_of(text, t_end - limits.widest - pairs, end, tail, LARGEST_FLANK)]
        if anchor["score"] < limits.t_loop + min(0, lowest_bar - _LOOP_BAR):
            continue

        best_t = HOPELESS
        for t in range(profile.parts[kind, T_ARM], profile.parts[kind, T_ARM + 1]):
            job.t_scores[t] = score_shape(
                bases, t_end - profile.shapes[t]["length"], NO_GAP, t, kind, profile
            )
            best_t = max(best_t, job.t_scores[t])
        if best_t < limits.t_arm + min(0, lowest_bar - _STRICT_BAR):
            continue

        merit = 0
        widest = min(limits.widest + limits.longest_intron, t_end - pairs - text["start"] + OVERHANG)
        for inside in range(widest, limits.narrowest - 1, -1):
            start = t_end - inside - pairs
            if inside > limits.widest and lowest_bar >= _STRICT_BAR and not has_u8_and_a14(bases, start):
                continue  # there are many lengths of intron to try
            stem = score_shape(bases, start, inside, acceptor, kind, profile)
            flank = flank_of(text, start, end, tail, LARGEST_FLANK)
            ease = max(0, _STRICT_BAR - job.bars[flank])
            if stem + ease < limits.acceptor or stem + best_t + ease < limits.with_acceptor:
                continue
            needed = merit + job.bars[flank] - TAIL_BONUS * tail - stem  # from the other four parts
            least_d = max(limits.with_d_arm - ease - stem, needed - _MOST_FROM_ARM) - best_t
            if best_d_arm(bases, start + pairs, kind, profile) < least_d:
                continue
            skewed = skew(bases, start, end)
            inner = _fit_inside(bases, start + pairs, t_end, flank, least_d, needed + skewed, job, fit)
            if inner > needed + skewed:
                merit += inner - needed - skewed
                fit["start"], fit["merit"] = start, merit
                fit["score"] += stem - skewed
        if merit > 0:
            fit["text"], fit["scheme"], fit["acceptor"], fit["end"] = anchor["text"], kind, acceptor, end
            fit["fragment"] = False
            found += 1
    return found


@inlined
def _fit_inside(
    bases: Bases, d_start: int, t_end: int, flank: int, least_d: int, best: int, job: _Job, fit: Table
) -> int:
    """Fill the stretch between the acceptor's strands with the four other parts.

    If some way to do so scores over `best`, write it into `fit` and return its score. Else return `best`.
    """
    kind, profile, longest_intron = job.kind, job.profile, job.limits.longest_intron
    parts, shapes = profile.parts[kind], profile.shapes
    for d in range(parts[D_ARM], parts[D_ARM + 1]):
        d_score = score_shape(bases, d_start, NO_GAP, d, kind, profile)
        if d_score < least_d:
            continue
        arm_start = d_start + shapes[d]["length"]
        for arm in range(parts[ANTICODON_ARM], parts[ANTICODON_ARM + 1]):
            arm_end = arm_start + shapes[arm]["length"]
            scored_intron, arm_score = 0, score_shape(bases, arm_start, NO_GAP, arm, kind, profile)
            for t in range(parts[T_ARM], parts[T_ARM + 1]):
                if not longest_intron and d_score + arm_score + job.t_scores[t] + _MOST_FROM_VARIABLE < best:
                    continue
                room = t_end - shapes[t]["length"] - arm_end
                for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):  # shortest first
                    intron = room - shapes[variable]["length"]
                    if intron < 0:
                        break
                    if intron and not SHORTEST_INTRON <= intron <= longest_intron:
                        continue
                    if intron != scored_intron:
                        scored_intron = intron
                        arm_score = score_shape(bases, arm_start, intron, arm, kind, profile)
                        arm_score -= (_INTRON_COST + intron * _INTRON_COST_PER_BASE) * (intron > 0)
                    # An intron counts as flank, or the halves of two genes in tandem would pass for one.
                    higher_bar = job.bars[min(flank + intron, LARGEST_FLANK)] - job.bars[flank]
                    score = d_score + arm_score + job.t_scores[t]
                    if score + _MOST_FROM_VARIABLE - higher_bar < best:
                        continue
                    score += score_shape(bases, arm_end + intron, NO_GAP, variable, kind, profile)
                    if score - higher_bar > best:
                        best = score - higher_bar
                        fit["d_arm"], fit["anticodon_arm"], fit["variable"], fit["t_arm"] = (
                            d,
                            arm,
                            variable,
                            t,
                        )
                        fit["intron_start"] = arm_start + shapes[arm]["before_gap"]
                        fit["intron_length"], fit["score"] = intron, score
    return best
