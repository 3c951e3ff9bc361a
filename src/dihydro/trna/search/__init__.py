"""The search for cloverleaves: each way to explain a stretch of sequence is tried, and the best ones win."""

from functools import cache
from typing import NamedTuple

import numpy as np

from dihydro.sequences import Indices
from dihydro.trna.profile import BIT, Profile, Table, bundled_profile
from dihydro.trna.search.bars import Bars
from dihydro.trna.search.crowds import fit_in_crowds
from dihydro.trna.search.damaged import fit_damaged
from dihydro.trna.search.fragments import d_start_words, fit_fragments
from dihydro.trna.search.long_introns import fit_spliced
from dihydro.trna.search.mitochondria import Search, fit_mitochondrial
from dihydro.trna.search.overlaps import is_certain, is_due, winners
from dihydro.trna.search.reduced import anticodon_loop_words
from dihydro.trna.search.strands import Strands, Words, joined, seam_costs, within
from dihydro.trna.search.whole import LONGEST_INTRON, find_t_arms, fit_whole, t_loop_words, with_good_loops
from dihydro.trna.shapes import IRREGULAR, REDUCED, SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4, STANDARD

_SHORTEST_PIECE = 24  # a record that certain tRNAs fill but for fewer bases than this is searched no further
_WITHOUT_BULGE = 55 * BIT  # a standard fit that has missed a bulge is out of step, and scores less


class Scoring(NamedTuple):
    """A profile, with the tables of words that follow from it."""

    profile: Profile
    d_starts: Words
    t_loops: Words
    anticodon_loops: Words

    @classmethod
    def of(cls, profile: Profile) -> "Scoring":
        return cls(profile, d_start_words(profile), t_loop_words(profile), anticodon_loop_words(profile))


@cache
def bundled_scoring() -> Scoring:
    return Scoring.of(bundled_profile())


def best_fits(strands: Strands, scoring: Scoring, bars: Bars, mitochondrial: bool) -> Table:
    """The fits that pass their bars and that no better one overlaps, best first."""
    profile = scoring.profile
    t_arms = find_t_arms(strands, scoring.t_loops, bars)
    fits = _passing(strands, [fit_whole(strands, t_arms, STANDARD, profile, bars)])

    t_arms = with_good_loops(strands, t_arms, bars)
    odd = [
        fit_whole(strands, t_arms, kind, profile, bars) for kind in (SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4)
    ]
    t_arms = t_arms.compress(~within(strands, fits[fits["score"] >= _WITHOUT_BULGE], t_arms["at"]))
    odd.append(fit_whole(strands, t_arms, IRREGULAR, profile, bars))
    fits = joined([fits, _passing(strands, odd)])

    # What certain genes leave unexplained may be any of the rarer things.
    certain = fits[is_certain(fits)]
    open_texts = _unexplained(strands, certain) >= _SHORTEST_PIECE
    if open_texts.any():
        t_arms = t_arms.compress(open_texts[t_arms["text"]] & ~within(strands, certain, t_arms["at"]))
        fragments = fit_fragments(strands, open_texts, (scoring.d_starts, scoring.t_loops), profile, bars)
        rarer = [
            fit_in_crowds(strands, t_arms, certain, profile, bars),
            fit_spliced(strands, t_arms, profile, bars),
            fragments,
            fit_damaged(strands, fragments, scoring.t_loops, profile, bars),
        ]
        fits = joined([fits, _passing(strands, rarer)])
        search = Search(strands, profile, bars, scoring.anticodon_loops, mitochondrial)
        fits = joined([fits, fit_mitochondrial(search, open_texts, fits)])

        # A certain gene keeps the standard numbering, even if a mitochondrial scheme scores it higher.
        rivals = (fits["scheme"] >= REDUCED) | (fits["intron_length"] > LONGEST_INTRON)
        fits = fits[~(rivals & within(strands, certain, (fits["start"] + fits["end"]) // 2))]
    return fits[winners(strands, fits, fits["merit"])]


def _passing(strands: Strands, found: list[Table]) -> Table:
    """The fits as one table, once those across an origin have paid for it."""
    fits = joined(found)
    fits["merit"] -= seam_costs(strands.texts[fits["text"]])
    return fits[(fits["merit"] > 0) & is_due(strands, fits)]


def _unexplained(strands: Strands, fits: Table) -> Indices:
    """For each text, how many bases of its record lie outside the longest of these fits."""
    longest = np.zeros(len(strands.texts), np.int64)
    np.maximum.at(longest, strands.texts["record"][fits["text"]], fits["end"] - fits["start"])
    return np.asarray(strands.texts["size"] - longest[strands.texts["record"]])
