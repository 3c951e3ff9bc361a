"""Find genes with a self-splicing intron, as plastids and some bacteria have.

Such an intron is hundreds of bases long, and may lie anywhere from the D-stem to the anticodon stem. A good
T-arm that no gene explains is paired with a good 5′ end upstream. Each way to join the two that has splice
signals at its ends is written out as a spliced sequence, and fitted like any other tRNA.
"""

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import A, Bases, Batch, G, U, spans
from dihydro.trna.profile import BIT, Profile, StructuredArray
from dihydro.trna.search import shortcuts
from dihydro.trna.search.fits import FIT, NO_GAP, Fits, best_d_arm, has_u8_and_a14, score_shape
from dihydro.trna.search.seeds import SEED, Search, Seeds
from dihydro.trna.search.strands import Strands, lay_out
from dihydro.trna.search.thresholds import MAX_FLANK
from dihydro.trna.search.whole import MAX_SHORT_INTRON, fit_whole
from dihydro.trna.shapes import ACCEPTOR, STANDARD, T_ARM
from dihydro.trna.sprinzl import ACCEPTOR_PAIRS, ARM_SIZE

# That of tRNA-Lys in plastids has about 2,600 bases. A gene must fit in the wrap of `strands.py`.
MAX_LONG_INTRON = 3000
# One gene in fifty has such an intron (6 bits), of any of 3,000 lengths (11), at one of a few places (3).
_INTRON_COST = 20 * BIT
_MIN_FIRST_EXON, _MAX_FIRST_EXON = 20, 44
_MIN_TRNA, _MAX_TRNA = 69, 91  # both exons together

# The chance of A, C, G and U at the ends of a group II intron: the consensus GUGYG…AY, as loosely as the
# introns of tRNA genes keep to it.
_GROUP_II_START_CHANCES = [
    (0.03, 0.02, 0.70, 0.25),
    (0.02, 0.08, 0.02, 0.88),
    (0.02, 0.02, 0.94, 0.02),
    (0.04, 0.60, 0.12, 0.24),
    (0.02, 0.02, 0.94, 0.02),
]
_GROUP_II_END_CHANCES = [(0.76, 0.04, 0.16, 0.04), (0.03, 0.47, 0.03, 0.47)]
_GROUP_II_START, _GROUP_II_END = (  # log-odds by position and base, and 0 for an unknown base
    np.pad(np.rint(BIT * np.log2(4 * np.array(chances))).astype(np.int64), [(0, 0), (0, 1)])
    for chances in (_GROUP_II_START_CHANCES, _GROUP_II_END_CHANCES)
)
_GROUP_I = 4 * BIT  # for the two bases that mark one: the exon ends in U, and the intron in G
# Nearly all of them interrupt the anticodon of tRNA-Leu, as U|AA. Without this that often reads as G|AA.
_IN_LEUCINE = 4 * BIT
_MIN_SIGNAL = 3 * BIT  # about one join in ten has this by chance

_PLACE_FIELDS = ("target", "start", "intron_start", "intron_length", "end")
_JOIN = np.dtype([(name, "i8") for name in (*_PLACE_FIELDS, "signal")])


def fit_long_introns(search: Search, t_arms: Seeds) -> Fits:
    """The genes with a long intron that end at one of the seeds."""
    strands = search.strands
    t_arms = t_arms[t_arms["score"] >= shortcuts.MIN_SPLICED_T_LOOP]
    t_arms = t_arms[t_arms["at"] - strands.targets["start"][t_arms["target"]] > MAX_SHORT_INTRON + _MIN_TRNA]
    minima = shortcuts.MIN_SPLICED_T_ARM, shortcuts.MIN_SPLICED_ACCEPTOR, shortcuts.MIN_SPLICED_THREE_ARMS
    joins, room = np.empty(0, _JOIN), 1024 if len(t_arms) else 0
    while room > len(joins):
        joins = np.empty(room, _JOIN)
        room = _join_each(strands, t_arms, search.profile, minima, joins)
    if not room:
        return np.zeros(0, FIT)
    joins = joins[:room]

    spliced = lay_out(_splice(strands, joins), both_strands=False, circular=False)
    seeds = np.zeros(len(joins), SEED)
    seeds["target"], seeds["at"] = range(len(joins)), spliced.targets["end"] - 1 - ACCEPTOR_PAIRS
    fits = fit_whole(search._replace(strands=spliced), seeds, STANDARD)
    fits = fits[(fits["start"] == spliced.targets["start"][fits["target"]]) & (fits["intron_length"] == 0)]

    joins = joins[fits["target"]]
    for name in _PLACE_FIELDS:
        fits[name] = joins[name]
    fits["score"] += joins["signal"] - _INTRON_COST
    flanks = strands.targets["size"][fits["target"]] - (fits["end"] - fits["start"] - fits["intron_length"])
    fits["net_score"] = fits["score"] - search.thresholds.whole[flanks.clip(0, MAX_FLANK)]
    return fits


def _splice(strands: Strands, joins: StructuredArray) -> Batch:
    sizes = joins["end"] - joins["start"] - joins["intron_length"]
    rows, places = spans(joins["start"], sizes)
    places += (places >= joins["intron_start"][rows]) * joins["intron_length"][rows]
    return Batch(strands.bases[places], np.append(0, sizes.cumsum()), [""] * len(joins))


@kernel
def _join_each(
    strands: Strands, t_arms: Seeds, profile: Profile, minima: tuple[int, int, int], joins: StructuredArray
) -> int:
    """Fill `joins` as far as there is room, and count them all."""
    bases, parts, found = strands.bases, profile.parts[STANDARD], 0
    min_t_arm, min_acceptor, min_three_arms = minima
    for seed in t_arms:
        t_end, end = seed["at"], seed["at"] + ACCEPTOR_PAIRS + 1
        t_score = score_shape(bases, t_end - ARM_SIZE, NO_GAP, parts[T_ARM], STANDARD, profile)
        if t_score < min_t_arm:
            continue
        first = max(strands.targets[seed["target"]]["start"], end - _MAX_TRNA - MAX_LONG_INTRON)
        for start in range(first, end - _MIN_TRNA - MAX_SHORT_INTRON):
            if not has_u8_and_a14(bases, start):
                continue
            d_start = start + ACCEPTOR_PAIRS
            stem = score_shape(bases, start, t_end - d_start, parts[ACCEPTOR], STANDARD, profile)
            if stem < min_acceptor:
                continue
            if t_score + stem + best_d_arm(bases, d_start, STANDARD, profile) < min_three_arms:
                continue
            for intron_start in range(start + _MIN_FIRST_EXON, start + _MAX_FIRST_EXON + 1):
                for size in range(_MIN_TRNA, _MAX_TRNA + 1):
                    length = end - start - size
                    signal = _splice_signal(bases, intron_start, intron_start + length)
                    if signal >= _MIN_SIGNAL and MAX_SHORT_INTRON < length <= MAX_LONG_INTRON:
                        if found < len(joins):
                            join = joins[found]
                            join["target"], join["start"], join["end"] = seed["target"], start, end
                            join["intron_start"], join["intron_length"] = intron_start, length
                            join["signal"] = signal
                        found += 1
    return found


@inlined
def _splice_signal(bases: Bases, start: int, end: int) -> int:
    """How much a stretch's ends look like those of an intron of either group."""
    group_ii = 0
    for i in range(len(_GROUP_II_START)):
        group_ii += _GROUP_II_START[i, bases[start + i]]
    for i in range(len(_GROUP_II_END)):
        group_ii += _GROUP_II_END[i, bases[end - len(_GROUP_II_END) + i]]
    if bases[start - 1] != U or bases[end - 1] != G:
        return group_ii
    in_leucine = bases[start - 2] == U and bases[end] == A and bases[end + 1] == A
    return max(group_ii, _GROUP_I + _IN_LEUCINE * in_leucine)
