"""The search for cloverleaves: each kind is fitted in turn, and the best fits that do not overlap are kept.

The constants in `shortcuts.py` only save time. Those in the other files decide what is found, and that
includes the filters that drop a weak partial fit: looser ones find more decayed copies and renumber mutants.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from dihydro.sequences import Indices
from dihydro.trna.profile import BIT, Profile, bundled_profile
from dihydro.trna.search.damaged import fit_damaged
from dihydro.trna.search.fits import Fits, joined
from dihydro.trna.search.fragments import d_arm_table, fit_fragments
from dihydro.trna.search.gene_rich import fit_in_gene_rich
from dihydro.trna.search.long_introns import fit_long_introns
from dihydro.trna.search.mitochondria import fit_mitochondrial
from dihydro.trna.search.overlaps import is_confident, non_overlapping, within
from dihydro.trna.search.reduced import anticodon_loop_table
from dihydro.trna.search.seeds import Search, SeedTable
from dihydro.trna.search.strands import Strands, charge_junctions
from dihydro.trna.search.thresholds import Thresholds
from dihydro.trna.search.whole import (
    MAX_SHORT_INTRON,
    find_t_arms,
    fit_irregular_selenocysteine,
    fit_whole,
    t_loop_table,
    with_good_loops,
)
from dihydro.trna.shapes import IRREGULAR, REDUCED, SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4, STANDARD

_MIN_UNEXPLAINED = 24  # a record with fewer bases outside a confident tRNA is searched no further
_WITHOUT_BULGE = 55 * BIT  # a fit that has missed a bulge is out of register, and scores less
_FALSE_INTRONS = range(1, 15)  # unless it gets back in register by taking part of a long arm for an intron


class Scoring(NamedTuple):
    """A profile, with the tables of seeds that follow from it."""

    profile: Profile
    d_arms: SeedTable
    t_loops: SeedTable
    anticodon_loops: SeedTable

    @classmethod
    def of(cls, profile: Profile) -> "Scoring":
        return cls(profile, d_arm_table(profile), t_loop_table(profile), anticodon_loop_table(profile))


@cache
def bundled_scoring() -> Scoring:
    return Scoring.of(bundled_profile())


def best_fits(strands: Strands, scoring: Scoring, thresholds: Thresholds, mitochondrial: bool) -> Fits:
    """The fits that pass their thresholds and that no better one overlaps, best first."""
    search = Search(strands, thresholds, *scoring, mitochondrial)
    t_arms = find_t_arms(search)
    fits = _passing(strands, [fit_whole(search, t_arms, STANDARD)])

    t_arms = with_good_loops(search, t_arms)
    selenocysteine = [fit_whole(search, t_arms, kind) for kind in (SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4)]
    fits = _without_chimeras(strands, joined([fits, _passing(strands, selenocysteine)]))
    regular = fits[(fits["score"] >= _WITHOUT_BULGE) & ~np.isin(fits["intron_length"], _FALSE_INTRONS)]
    t_arms = t_arms.compress(~within(strands, regular, t_arms["at"]))
    irregular = [fit_whole(search, t_arms, IRREGULAR), fit_irregular_selenocysteine(search, t_arms)]
    fits = joined([fits, _passing(strands, irregular)])

    # What the confident genes leave unexplained may be any of the rarer things.
    confident = fits[is_confident(fits)]
    unexplained = _unexplained_bases(strands, confident) >= _MIN_UNEXPLAINED
    if unexplained.any():
        t_arms = t_arms.compress(unexplained[t_arms["target"]] & ~within(strands, confident, t_arms["at"]))
        genes = [fit_in_gene_rich(search, t_arms, confident), fit_long_introns(search, t_arms)]
        fragments = fit_fragments(search, unexplained)
        fits = joined([fits, _passing(strands, [*genes, fragments, fit_damaged(search, fragments)])])
        fits = joined([fits, fit_mitochondrial(search, unexplained, fits)])

        # A confident gene keeps its numbering, even if a reduced fit or one with a long intron scores higher.
        yielding = (fits["scheme"] >= REDUCED) | (fits["intron_length"] > MAX_SHORT_INTRON)
        fits = fits[~(yielding & within(strands, confident, (fits["start"] + fits["end"]) // 2))]
    return fits[non_overlapping(strands, fits, fits["net_score"])]


def _passing(strands: Strands, found: list[Fits]) -> Fits:
    fits = charge_junctions(strands, joined(found))
    return fits[fits["net_score"] > 0]


def _without_chimeras(strands: Strands, fits: Fits) -> Fits:
    """Drop the spliced fits that a better one overlaps. They join two genes in tandem, and would hide one."""
    kept = fits["intron_length"] == 0
    if not kept.all():
        kept[non_overlapping(strands, fits, fits["net_score"])] = True
    return fits[kept]


def _unexplained_bases(strands: Strands, fits: Fits) -> Indices:
    """For each target, how many bases of its record lie outside the longest of these fits."""
    records, longest = strands.targets["record"], np.zeros(len(strands.targets), np.int64)
    np.maximum.at(longest, records[fits["target"]], fits["end"] - fits["start"])
    return np.asarray(strands.targets["size"] - longest[records])
