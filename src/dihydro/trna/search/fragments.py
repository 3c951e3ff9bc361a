"""Fit part of a standard cloverleaf: a read that holds the D-loop or the T-loop, but not the whole tRNA.

Bases past the record's ends are unknown and score nothing, so a cut cloverleaf is scored like a whole one.
A fragment may also break off inside its record and give way to other sequence, such as an adapter.
"""

# Compiled with fits.py 00000000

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
from dihydro.trna.search.strands import Strands
from dihydro.trna.shapes import ACCEPTOR, ANTICODON_ARM, D_ARM, STANDARD, T_ARM, VARIABLE

_BREAK_COST = 6 * BIT  # for giving way to other sequence, which could begin at any of some sixty bases
_LEAST_ARM = 5 * BIT  # a D-arm or T-arm that scores less starts no fit
_LEAST_D_START = 0  # nor does a D-arm whose first eight bases, which all its shapes share, score less
_PAIRS, _D_START, _ANTICODON_ARM, _T_ARM = 7, 8, 17, 17  # sizes in the standard kind
_LOOP_SEEN = 11  # bases of an arm that must lie in the record, counted from either end, to show its loop
_USUAL_VARIABLE = 5  # tried before every good T-arm, in case the fragment breaks off there
_MARGIN = 64  # how far outside its text an anticodon arm may start


class _Side(NamedTuple):
    """What lies on one side of the anticodon arm."""

    score: int
    shape: (
        int  # of the D-arm, or of the variable region before a T-arm. MISSING where the fragment breaks off
    )
    edge: int  # where the fit starts, or ends


def fit_fragments(strands: Strands, texts: Indices, profile: Profile, bars: Bars) -> Table:
    """The best fragment in each of these texts, where it passes its bar."""
    fits = np.zeros(len(texts), FIT)
    if not len(texts):
        return fits
    likely = np.empty(strands.texts["size"][texts].max() + 2 * _MARGIN, np.bool_)
    return fits[: _fit_each(strands, texts, profile, bars.fragment, likely, fits)]


@kernel
def _fit_each(
    strands: Strands, texts: Indices, profile: Profile, bars: Indices, likely: NDArray[np.bool_], fits: Table
) -> int:
    """Fill `fits`, and count them."""
    found = 0
    for number in texts:
        text, fit = strands.texts[number], fits[found]
        _mark_likely(strands.bases, text, profile, likely)
        for place in range(text["size"] + 2 * _MARGIN):
            if likely[place]:
                _fit_at(strands.bases, text, text["start"] - _MARGIN + place, profile, bars, fit)
        if fit["merit"] > 0:
            fit["text"] = number
            found += 1
    return found


@inlined
def _mark_likely(bases: Bases, text: Table, profile: Profile, likely: NDArray[np.bool_]) -> None:
    """Mark where an anticodon arm would start after a good D-arm, or before a good T-arm."""
    parts, shapes = profile.parts[STANDARD], profile.shapes
    origin = text["start"] - _MARGIN
    for place in range(text["size"] + 2 * _MARGIN):
        likely[place] = False
    for at in range(text["start"] - _D_START, text["end"] - _LOOP_SEEN + 1):
        if _score_d_start(bases, at, profile) >= _LEAST_D_START:
            for d in range(parts[D_ARM], parts[D_ARM + 1]):
                if score_shape(bases, at, NO_GAP, d, STANDARD, profile) >= _LEAST_ARM:
                    likely[at + shapes[d]["length"] - origin] = True
    for at in range(text["start"] + _LOOP_SEEN - _T_ARM, text["end"] - _LOOP_SEEN + 1):
        if score_shape(bases, at, NO_GAP, parts[T_ARM], STANDARD, profile) >= _LEAST_ARM:
            for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):
                arm_start = at - shapes[variable]["length"] - _ANTICODON_ARM
                if shapes[variable]["length"] == _USUAL_VARIABLE or (
                    not likely[arm_start - origin]
                    and (score_shape(bases, arm_start, NO_GAP, parts[ANTICODON_ARM], STANDARD, profile) >= 0)
                ):
                    likely[arm_start - origin] = True


@inlined
def _score_d_start(bases: Bases, at: int, profile: Profile) -> int:
    """The score of bases 8 to 15 alone, with their partners unknown."""
    first_term, total = profile.shapes[profile.parts[STANDARD, D_ARM]]["first_term"], 0
    for offset in range(_D_START):
        term, base = profile.terms[first_term + offset], bases[np.uint64(at + offset)]
        partner = base if term["first"] == term["second"] else N
        total += profile.tables[STANDARD, term["table"], np.uint64(5 * base + partner)]
    return total


@inlined
def _left_side(bases: Bases, text: Table, arm_start: int, profile: Profile) -> _Side:
    """The best D-arm before an anticodon arm, with the acceptor's 5′ strand."""
    parts = profile.parts[STANDARD]
    best = _Side(-_BREAK_COST, MISSING, arm_start)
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
    best = _Side(-_BREAK_COST, MISSING, arm_end)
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
    arm = parts[ANTICODON_ARM]
    score = left.score + score_shape(bases, arm_start, NO_GAP, arm, STANDARD, profile) + right.score
    if max(left.score, right.score) - _BREAK_COST > score:  # it breaks off within the anticodon arm
        score, arm = max(left.score, right.score) - _BREAK_COST, MISSING
        if left.score > right.score:
            right = _Side(0, MISSING, arm_start)
        else:
            left = _Side(0, MISSING, arm_end)
    if left.shape != MISSING and right.shape != MISSING and not is_cut(text, left.edge, right.edge):
        return  # a whole cloverleaf, which is judged as one
    tail = right.shape != MISSING and has_tail(bases, text, right.edge)
    bar = bars[flank_of(text, left.edge, right.edge, tail, LARGEST_FLANK)]
    if score - bar > fit["merit"]:
        score -= skew(bases, max(left.edge, text["start"]), min(right.edge, text["end"]))
    if score - bar > fit["merit"]:
        fit["scheme"], fit["acceptor"], fit["d_arm"] = STANDARD, parts[ACCEPTOR], left.shape
        fit["anticodon_arm"], fit["variable"] = arm, right.shape
        fit["t_arm"] = MISSING if right.shape == MISSING else parts[T_ARM]
        fit["start"], fit["end"], fit["fragment"] = left.edge, right.edge, True
        fit["score"], fit["merit"] = score - TAIL_BONUS * tail, score - bar
