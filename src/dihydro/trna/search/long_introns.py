"""Find genes with a self-splicing intron, as plastids and some bacteria have.

Such an intron is hundreds of bases long, and may lie anywhere from the D-stem to the anticodon stem. A good
T-arm that no gene explains is paired with a good 5′ end upstream. Each way to join the two that has splice
signals at its ends is written out as a spliced sequence, and fitted like any other tRNA.
"""

from typing import NamedTuple

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import A, Bases, Batch, G, Indices, U
from dihydro.trna.profile import BIT, Profile, Table
from dihydro.trna.search import whole
from dihydro.trna.search.bars import LARGEST_FLANK, Bars
from dihydro.trna.search.fits import FIT, NO_GAP, best_d_arm, has_u8_and_a14, score_shape
from dihydro.trna.search.strands import ANCHOR, Strands, lay_out
from dihydro.trna.shapes import ACCEPTOR, STANDARD, T_ARM

LONGEST_INTRON = 3000  # that of tRNA-Lys in plastids has about 2,600 bases. A gene must fit in `MARGIN`
# One gene in fifty has such an intron (6 bits), of any of 3,000 lengths (11), at one of a few places (3).
INTRON_COST = 20 * BIT

# The least scores of the T-loop, the T-arm, the acceptor, and the last two with the D-arm. They are those of
# a sound gene whose D-stem is interrupted: nothing weaker could pay for the intron.
_LEAST_LOOP, _LEAST_T_ARM, _LEAST_ACCEPTOR, _LEAST_TOGETHER = 8 * BIT, 13 * BIT, 7 * BIT, 32 * BIT
_PAIRS, _T_ARM = 7, 17  # sizes in the standard kind
_FIRST_EXONS = (20, 45)  # the range of their lengths
_GENES = (69, 92)  # and of both exons together

# The chance of A, C, G and U at the ends of a group II intron: the consensus GUGYG…AY, as loosely as the
# introns of tRNA genes keep to it.
_GROUP_II_START = [
    (0.03, 0.02, 0.70, 0.25),
    (0.02, 0.08, 0.02, 0.88),
    (0.02, 0.02, 0.94, 0.02),
    (0.04, 0.60, 0.12, 0.24),
    (0.02, 0.02, 0.94, 0.02),
]
_GROUP_II_END = [(0.76, 0.04, 0.16, 0.04), (0.03, 0.47, 0.03, 0.47)]
_GROUP_I = 4 * BIT  # for the two bases that mark one: the exon ends in U, and the intron in G
# Nearly all of them interrupt the anticodon of tRNA-Leu, as U|AA. Without this that often reads as G|AA.
_IN_LEUCINE = 4 * BIT
_LEAST_SIGNAL = 3 * BIT  # about one join in ten has this by chance

_JOIN = np.dtype(
    [(name, "i8") for name in ("text", "start", "intron_start", "intron_length", "end", "signal")]
)


class _Signals(NamedTuple):
    """Log-odds by position and base."""

    start: Indices
    end: Indices


def _log_odds(chances: list[tuple[float, float, float, float]]) -> Indices:
    return np.pad(np.rint(BIT * np.log2(4 * np.array(chances))).astype(np.int64), [(0, 0), (0, 1)])


_SIGNALS = _Signals(_log_odds(_GROUP_II_START), _log_odds(_GROUP_II_END))


def fit_spliced(strands: Strands, t_arms: Table, profile: Profile, bars: Bars) -> Table:
    """Genes with a long intron that end at one of the anchors."""
    t_arms = t_arms[t_arms["score"] >= _LEAST_LOOP]
    texts = strands.texts[t_arms["text"]]
    t_arms = t_arms[t_arms["at"] - texts["start"] > whole.LONGEST_INTRON + _GENES[0]]
    joins = _find_joins(strands, t_arms, profile)
    if not len(joins):
        return np.zeros(0, FIT)

    spliced = lay_out(_splice(strands, joins), both_strands=False, circular=False)
    anchors = np.zeros(len(joins), ANCHOR)
    anchors["text"], anchors["at"] = range(len(joins)), spliced.texts["end"] - 1 - _PAIRS
    anchors["score"] = _LEAST_LOOP
    fits = whole.fit_whole(spliced, anchors, STANDARD, profile, bars)
    fits = fits[(fits["start"] == spliced.texts["start"][fits["text"]]) & (fits["intron_length"] == 0)]

    joins = joins[fits["text"]]
    for name in ("text", "start", "intron_start", "intron_length", "end"):
        fits[name] = joins[name]
    fits["score"] += joins["signal"] - INTRON_COST
    flanks = strands.texts["size"][fits["text"]] - (fits["end"] - fits["start"] - fits["intron_length"])
    fits["merit"] = fits["score"] - bars.whole[flanks.clip(0, LARGEST_FLANK)]
    return fits[fits["merit"] > 0]


def _splice(strands: Strands, joins: Table) -> Batch:
    sizes = joins["end"] - joins["start"] - joins["intron_length"]
    offsets = np.append(0, sizes.cumsum())
    join = np.repeat(joins, sizes)
    places = join["start"] + np.arange(offsets[-1]) - np.repeat(offsets[:-1], sizes)
    places += (places >= join["intron_start"]) * join["intron_length"]
    return Batch(strands.bases[places], offsets, [""] * len(joins))


def _find_joins(strands: Strands, t_arms: Table, profile: Profile) -> Table:
    room = 1024 if len(t_arms) else 0
    joins = np.empty(0, _JOIN)
    while room > len(joins):
        joins = np.empty(room, _JOIN)
        room = _join_each(strands, t_arms, profile, _SIGNALS, joins)
    return joins[:room]


@kernel
def _join_each(strands: Strands, t_arms: Table, profile: Profile, signals: _Signals, joins: Table) -> int:
    """Fill `joins` as far as there is room, and count all."""
    bases, parts, found = strands.bases, profile.parts[STANDARD], 0
    for anchor in t_arms:
        t_end = anchor["at"]
        t_score = score_shape(bases, t_end - _T_ARM, NO_GAP, parts[T_ARM], STANDARD, profile)
        if t_score < _LEAST_T_ARM:
            continue
        end = t_end + _PAIRS + 1
        first = max(strands.texts[anchor["text"]]["start"], end - _GENES[1] - LONGEST_INTRON)
        for start in range(first, end - _GENES[0] - whole.LONGEST_INTRON):
            if not has_u8_and_a14(bases, start):
                continue
            stem = score_shape(bases, start, t_end - start - _PAIRS, parts[ACCEPTOR], STANDARD, profile)
            if stem < _LEAST_ACCEPTOR:
                continue
            if t_score + stem + best_d_arm(bases, start + _PAIRS, STANDARD, profile) < _LEAST_TOGETHER:
                continue
            for intron_start in range(start + _FIRST_EXONS[0], start + _FIRST_EXONS[1]):
                for size in range(_GENES[0], _GENES[1]):
                    length = end - start - size
                    signal = _signal(bases, intron_start, intron_start + length, signals)
                    if signal >= _LEAST_SIGNAL and whole.LONGEST_INTRON < length <= LONGEST_INTRON:
                        if found < len(joins):
                            join = joins[found]
                            join["text"], join["start"], join["end"] = anchor["text"], start, end
                            join["intron_start"], join["intron_length"] = intron_start, length
                            join["signal"] = signal
                        found += 1
    return found


@inlined
def _signal(bases: Bases, start: int, end: int, signals: _Signals) -> int:
    """How much a stretch's ends look like those of an intron of either group."""
    group_ii = 0
    for i in range(len(signals.start)):
        group_ii += signals.start[i, bases[start + i]]
    for i in range(len(signals.end)):
        group_ii += signals.end[i, bases[end - len(signals.end) + i]]
    if bases[start - 1] != U or bases[end - 1] != G:
        return group_ii
    in_leucine = bases[start - 2] == U and bases[end] == A and bases[end + 1] == A
    return max(group_ii, _GROUP_I + _IN_LEUCINE * in_leucine)
