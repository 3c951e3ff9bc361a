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
from dihydro.trna.profile import BIT, Profile, Table
from dihydro.trna.search.bars import LARGEST_FLANK, Bars
from dihydro.trna.search.fits import (
    FIT,
    HOPELESS,
    MISSING,
    NO_GAP,
    TAIL_BONUS,
    flank_of,
    has_tail,
    is_cut,
    score_shape,
    skew,
)
from dihydro.trna.search.strands import ANCHOR, Strands, Words, find_anchors, joined
from dihydro.trna.shapes import ACCEPTOR, ANTICODON_ARM, D_ARM, STANDARD, T_ARM, VARIABLE

BREAK_COST = 6 * BIT  # for giving way to other sequence, which could begin at any of some sixty bases
_START_BONUS = 5 * BIT  # for a 5′ half that begins with its read's first base, as one before an adapter does
_LEAST_ARM = 5 * BIT  # a D-arm or T-arm that scores less starts no fit
_LEAST_D_START = 0  # nor does a D-arm whose first eight bases, which all its shapes share, score less
_LEAST_T_LOOP = -4 * BIT  # nor a T-arm whose loop does, which no stem makes up for
_PAIRS, _D_START, _ANTICODON_ARM, _T_ARM = 7, 8, 17, 17  # sizes in the standard kind
_LOOP_SEEN = 11  # bases of an arm that must lie in the record, counted from either end, to show its loop
_USUAL_VARIABLE = 5  # tried before every good T-arm, in case the fragment breaks off there
_D_START_TO_T_END = 72  # bases, with a long variable arm
_LONGEST_FRAGMENT = 80
_NEAR_END = 120  # a fragment is cut by its record's end, or lies behind an adapter
_LONGEST_RECORD = 1500  # in a longer one no fragment could pass its bar
# Over this bar, the limits on an arm's word rise by a bit for each so many. The best words score 11 to 16.
_STRICT_BAR, _ARMS_SHARE = 20 * BIT, 6


class _Side(NamedTuple):
    """What lies on one side of the anticodon arm."""

    score: int
    shape: int  # of the D-arm, or of the variable region before a T-arm. MISSING where it breaks off
    edge: int  # where the fit starts, or ends


def d_start_words(profile: Profile) -> Words:
    """Bases 8 to 15, which all D-arms share, with their partners unknown. The anchor is base 8."""
    tables = profile.tables[STANDARD].reshape(-1, N + 1, N + 1)
    first_term = profile.shapes[profile.parts[STANDARD, D_ARM]]["first_term"]
    by_base = [
        tables[term["table"]].diagonal()[:N]
        if term["first"] == term["second"]
        else tables[term["table"], :N, N]
        for term in profile.terms[first_term : first_term + _D_START]
    ]
    return Words(reduce(np.add.outer, by_base).ravel(), length=_D_START, to_anchor=1 - _D_START)


def fit_fragments(
    strands: Strands, wanted: NDArray[np.bool_], words: tuple[Words, Words], profile: Profile, bars: Bars
) -> Table:
    """The best fragment in each wanted text, where it passes its bar. `words` mark D-arms and T-loops."""
    texts = strands.texts
    numbers = np.flatnonzero(wanted & (texts["size"] <= _LONGEST_RECORD) & ~texts["seam"])
    if not len(numbers):
        return np.zeros(0, FIT)
    reads = strands._replace(texts=texts[numbers])
    starts, ends = reads.texts["start"], reads.texts["end"]
    # The higher the bar, the more of it the arm must give.
    lowest_bars = bars.fragment[(reads.texts["size"] - _LONGEST_FRAGMENT).clip(min=0)]
    more = np.maximum(0, lowest_bars - _STRICT_BAR) // _ARMS_SHARE
    d_arms = _near_ends(reads, words[0], starts, ends - _LOOP_SEEN + 1, _LEAST_D_START + more)
    t_arms = _near_ends(
        reads, words[1], starts + _LOOP_SEEN, ends + _T_ARM - _LOOP_SEEN + 1, _LEAST_T_LOOP + more
    )

    # A D-arm that the text begins within has no word to go by. If the text is long, its T-arm will do.
    short = np.flatnonzero(reads.texts["size"] < _D_START_TO_T_END)
    cut_d_arms = np.zeros(_D_START * len(short), ANCHOR)
    cut_d_arms["text"] = np.repeat(short, _D_START)
    cut_d_arms["at"] = np.add.outer(starts[short], range(-_D_START, 0)).ravel()

    fits = np.zeros(len(numbers), FIT)
    for anchors, part in [(d_arms, D_ARM), (cut_d_arms, D_ARM), (t_arms, VARIABLE)]:
        _fit_each(reads, anchors, part, profile, bars.fragment, fits)
    fits["text"] = numbers
    return fits[fits["merit"] > 0]


def _near_ends(strands: Strands, words: Words, first: Indices, end: Indices, least: Indices) -> Table:
    """Like `find_anchors`, but for the middle of a long text."""
    gap_start = np.minimum(end, first + _NEAR_END)
    gap_end = np.maximum(gap_start, end - _NEAR_END)
    return joined(
        [find_anchors(strands, words, *bounds, least) for bounds in [(first, gap_start), (gap_end, end)]]
    )


@kernel
def _fit_each(
    strands: Strands, anchors: Table, part: int, profile: Profile, bars: Indices, fits: Table
) -> None:
    """Improve the fit of each anchor's text. Each shape of `part` leads on to an anticodon arm."""
    bases, parts = strands.bases, profile.parts[STANDARD]
    for anchor in anchors:
        at, last_length = anchor["at"], 0
        if (
            part == VARIABLE
            and score_shape(bases, at - _T_ARM, NO_GAP, parts[T_ARM], STANDARD, profile) < _LEAST_ARM
        ):
            continue
        for shape in range(parts[part], parts[part + 1]):
            length = profile.shapes[shape]["length"]
            if part == D_ARM:
                arm_start = at + length
                likely = score_shape(bases, at, NO_GAP, shape, STANDARD, profile) >= _LEAST_ARM
            else:
                arm_start = at - _T_ARM - length - _ANTICODON_ARM
                likely = length != last_length and (
                    length == _USUAL_VARIABLE
                    or score_shape(bases, arm_start, NO_GAP, parts[ANTICODON_ARM], STANDARD, profile) >= 0
                )
                last_length = length
            if likely:
                _fit_at(bases, strands.texts[anchor["text"]], arm_start, profile, bars, fits[anchor["text"]])


@inlined
def _left_side(bases: Bases, text: Table, arm_start: int, profile: Profile) -> _Side:
    """The best D-arm before an anticodon arm, with the acceptor's 5′ strand."""
    parts = profile.parts[STANDARD]
    best = _Side(-BREAK_COST, MISSING, arm_start)
    for d in range(parts[D_ARM], parts[D_ARM + 1]):
        at = arm_start - profile.shapes[d]["length"]
        score = score_shape(bases, at, NO_GAP, d, STANDARD, profile)
        if score > 0 or at < text["start"]:
            score += score_shape(bases, at - _PAIRS, text["end"] - at, parts[ACCEPTOR], STANDARD, profile)
            if score > best.score:
                best = _Side(score, d, at - _PAIRS)
    return best


@inlined
def _right_side(bases: Bases, text: Table, arm_end: int, profile: Profile) -> _Side:
    """The best variable region and T-arm after an anticodon arm, with the acceptor's 3′ strand."""
    parts = profile.parts[STANDARD]
    best = _Side(-BREAK_COST, MISSING, arm_end)
    t_start, t_score = 0, 0
    for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):  # shortest first
        if arm_end + profile.shapes[variable]["length"] != t_start:
            t_start = arm_end + profile.shapes[variable]["length"]
            t_score = score_shape(bases, t_start, NO_GAP, parts[T_ARM], STANDARD, profile)
            if t_score > 0 or t_start + _T_ARM > text["end"]:
                before = text["start"] - _PAIRS  # the 5′ strand is put in the padding
                gap = t_start + _T_ARM - text["start"]
                t_score += score_shape(bases, before, gap, parts[ACCEPTOR], STANDARD, profile)
                t_score += TAIL_BONUS * has_tail(bases, text, t_start + _T_ARM + _PAIRS + 1)
            else:
                t_score = HOPELESS
        if t_score > HOPELESS:
            score = t_score + score_shape(bases, arm_end, NO_GAP, variable, STANDARD, profile)
            if score > best.score:
                best = _Side(score, variable, t_start + _T_ARM + _PAIRS + 1)
    return best


@inlined
def _fit_at(bases: Bases, text: Table, arm_start: int, profile: Profile, bars: Indices, fit: Table) -> None:
    """Write into `fit` the fragment whose anticodon arm starts here, if it has more merit."""
    parts, arm_end = profile.parts[STANDARD], arm_start + _ANTICODON_ARM
    left, right = _left_side(bases, text, arm_start, profile), _right_side(bases, text, arm_end, profile)
    if left.shape != MISSING and right.shape != MISSING and not is_cut(text, left.edge, right.edge):
        # A whole cloverleaf is judged as one, with its acceptor paired. Only its better half is a fragment.
        if left.score > right.score:
            right = _Side(-BREAK_COST, MISSING, arm_end)
        else:
            left = _Side(-BREAK_COST, MISSING, arm_start)
    arm = parts[ANTICODON_ARM]
    score = left.score + score_shape(bases, arm_start, NO_GAP, arm, STANDARD, profile) + right.score
    if max(left.score, right.score) - BREAK_COST > score:  # it breaks off within the anticodon arm
        score, arm = max(left.score, right.score) - BREAK_COST, MISSING
        if left.score > right.score:
            right = _Side(0, MISSING, arm_start)
        else:
            left = _Side(0, MISSING, arm_end)
    tail = right.shape != MISSING and has_tail(bases, text, right.edge)
    bar = bars[flank_of(text, left.edge, right.edge, tail, LARGEST_FLANK)]
    if left.shape != MISSING and right.shape == MISSING and left.edge == text["start"]:
        bar -= _START_BONUS
    if score - bar > fit["merit"]:
        score -= skew(bases, max(left.edge, text["start"]), min(right.edge, text["end"]))
    if score - bar > fit["merit"]:
        fit["scheme"], fit["acceptor"], fit["d_arm"] = STANDARD, parts[ACCEPTOR], left.shape
        fit["anticodon_arm"], fit["variable"] = arm, right.shape
        fit["t_arm"] = MISSING if right.shape == MISSING else parts[T_ARM]
        fit["start"], fit["end"], fit["fragment"] = left.edge, right.edge, True
        fit["score"], fit["merit"] = score - TAIL_BONUS * tail, score - bar
