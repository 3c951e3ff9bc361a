"""Find the tRNAs of animal mitochondria, which are weak alone but make each other likely.

A quick look at the clearest anticodon arms shows whether a record may be an animal's mitochondrial DNA. If
so it is searched closely. The more tRNAs it then shows, the further their bar sinks: from that of any record
of its size to that of a genome which is known to hold one tRNA of each isotype.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.formats.sequences.batching import UNCUT_BASES
from dihydro.sequences import Indices
from dihydro.trna.animals import ANY_CLADE
from dihydro.trna.profile import BIT, SCHEMES, Profile, Table, clade_and_isotype, reduced_scheme
from dihydro.trna.search.bars import LARGEST_FLANK, Bars
from dihydro.trna.search.fits import HOPELESS, TAIL_BONUS
from dihydro.trna.search.overlaps import is_certain, is_due, winners
from dihydro.trna.search.reduced import TRIAL, fit_reduced, isotypes_at
from dihydro.trna.search.strands import Strands, Words, find_anchors, seam_costs, within
from dihydro.trna.shapes import REDUCED

_GENOME = 16_000  # the usual size
_SMALLEST_POOL = 120  # a record needs room for two tRNAs
# What a clade's own scheme may add to a fit by the scheme for any clade, which is tried first.
_CLADE_GAIN = 8 * BIT
_CLEAR = 16 * BIT  # what a fit scores beyond this is evidence. Chance gives this much about once in a genome
_WORTH_A_CLOSE_LOOK = 8 * BIT  # of evidence
_CONVINCING = 30 * BIT  # of evidence from a record's other tRNAs: the bar has then sunk all the way
_POOLED_BAR = 9 * BIT
_SECOND_COPY = 9 * BIT
_WEAKEST = 2 * BIT
_LONGEST_TRNA = 80
_BESIDES_ARM = 16 * BIT
_CLEAR_ARM, _FAIR_ARM, _WEAKEST_ARM = 11 * BIT, 4 * BIT, -2 * BIT
_FROM_STEM = 7 * BIT
_FULL_KIND_EDGE = 4 * BIT
_FADE_FROM, _FADE = 0.6 * UNCUT_BASES, 80 * BIT


class Search(NamedTuple):
    strands: Strands
    profile: Profile
    bars: Bars
    words: Words
    told: bool  # the user says that the records are mitochondrial


def fit_mitochondrial(search: Search, texts: NDArray[np.bool_], others: Table) -> Table:
    """The reduced fits in these texts that pass their bars. `others` are the fits of the other kinds."""
    strands = search.strands
    records, sizes = strands.texts["record"], strands.texts["size"]
    fits = _quick_look(search, texts & ((sizes < UNCUT_BASES) | search.told), others)
    pool = fits[sizes[fits["text"]] >= _SMALLEST_POOL]
    evidence = np.bincount(records[pool["text"]], _evidence(strands, pool, others), len(records))
    close = (evidence[records] >= _WORTH_A_CLOSE_LOOK) & (sizes < UNCUT_BASES)
    fits = fits[~close[fits["text"]]]
    if close.any():
        fits = np.concatenate([fits, _pooled(search, _close_look(search, close), others)])
    if not search.told:
        fits["merit"] -= _fade(sizes[fits["text"]])
    return fits[fits["merit"] > 0]


def _quick_look(search: Search, texts: NDArray[np.bool_], others: Table) -> Table:
    """Fits at the clearest anticodon arms that could pass their bars or be evidence."""
    sizes = search.strands.texts["size"]
    bars = search.bars.whole[np.clip(sizes - _LONGEST_TRNA, 0, LARGEST_FLANK)]
    least_arms = np.minimum(bars - _BESIDES_ARM, _FAIR_ARM if search.told else _CLEAR_ARM)
    least = np.where(sizes < _SMALLEST_POOL, bars - TAIL_BONUS, np.minimum(bars - TAIL_BONUS, _CLEAR))
    trials = _trials(search, texts, least_arms, least)
    return _fit_by_clades(search, trials[~within(search.strands, others[is_certain(others)], trials["at"])])


def _close_look(search: Search, texts: NDArray[np.bool_]) -> Table:
    everywhere = np.ones(len(texts), np.int64)
    return _fit_by_clades(search, _trials(search, texts, _WEAKEST_ARM * everywhere, _WEAKEST * everywhere))


def _trials(search: Search, wanted: NDArray[np.bool_], least_arms: Indices, least: Indices) -> Table:
    """A trial at each anticodon loop of the wanted texts that could belong to a good enough arm."""
    texts = search.strands.texts
    first, end = texts["start"] + 7, np.where(wanted, texts["end"] - 9, 0)  # the arm must lie in the text
    anchors = find_anchors(search.strands, search.words, first, end, least_arms - _FROM_STEM)
    trials = np.zeros(len(anchors), TRIAL)
    trials["text"], trials["at"] = anchors["text"], anchors["at"]
    trials["scheme"] = reduced_scheme(ANY_CLADE, isotypes_at(search.strands, anchors["at"]))
    trials["least_arm"], trials["least_score"] = least_arms[anchors["text"]], least[anchors["text"]]
    return trials


def _fit_by_clades(search: Search, trials: Table) -> Table:
    """Fit by the scheme for any clade, and where that comes near enough, by each clade's own as well."""
    trials["least_score"] -= _CLADE_GAIN
    trials, rough = fit_reduced(search.strands, trials, search.profile, search.bars)
    trials["least_score"] += _CLADE_GAIN
    trials["least_arm"] -= _CLADE_GAIN
    again = np.repeat(trials, ANY_CLADE)
    clades = np.tile(np.arange(ANY_CLADE), len(trials))
    again["scheme"] = reduced_scheme(clades, clade_and_isotype(again["scheme"])[1])
    fits = np.concatenate([rough, fit_reduced(search.strands, again, search.profile, search.bars)[1]])
    fits = fits[fits["score"] >= np.append(trials["least_score"], np.full(len(fits) - len(rough), HOPELESS))]
    fits["merit"] -= seam_costs(search.strands.texts[fits["text"]])
    return fits[is_due(search.strands, fits)]


def _evidence(strands: Strands, fits: Table, others: Table) -> Indices:
    """What each fit says for its record's being an animal's mitochondrial DNA, in the units of a score.

    Only the best of an isotype counts, so a repeat says little, and none that another kind explains better.
    """
    both = np.concatenate([fits, others])
    rows = winners(strands, both, both["score"] + _FULL_KIND_EDGE * (both["scheme"] < REDUCED))
    rows = rows[rows < len(fits)]
    rows = rows[np.unique(_slots(strands, fits[rows]), return_index=True)[1]]
    evidence = np.zeros(len(fits), np.int64)
    evidence[rows] = fits["score"][rows] - _CLEAR - _more_places(strands.texts["size"][fits["text"][rows]])
    return evidence.clip(min=0)


def _slots(strands: Strands, fits: Table) -> Indices:
    """A number for each record and isotype."""
    return np.asarray(strands.texts["record"][fits["text"]] * SCHEMES + clade_and_isotype(fits["scheme"])[1])


def _more_places(sizes: Indices) -> Indices:
    """A bit for each time that a record is twice as long as the usual genome."""
    return np.asarray(np.rint(BIT * np.log2(np.maximum(sizes, _GENOME) / _GENOME)), np.int64)


def _fade(sizes: Indices) -> Indices:
    return np.asarray(np.interp(sizes, [_FADE_FROM, UNCUT_BASES], [0, _FADE]), np.int64)


def _pooled(search: Search, fits: Table, others: Table) -> Table:
    """The fits, with the merits that the rest of their records gives them."""
    strands = search.strands
    texts = strands.texts[fits["text"]]
    records = texts["record"]
    evidence = _evidence(strands, fits, others)
    slots = np.unique(_slots(strands, fits), return_inverse=True)[1]
    from_others = np.bincount(records, evidence)[records] - np.bincount(slots, evidence)[slots]
    doubt = np.maximum(0, _CONVINCING - from_others.astype(np.int64))
    bars = (
        _POOLED_BAR
        + doubt
        + _more_places(texts["size"])
        + seam_costs(texts)
        + _fade(texts["size"]) * search.told
    )
    pooled = np.where(fits["fragment"], HOPELESS, fits["score"] - bars)

    # Those of an isotype that is already found elsewhere must be the rare second copies.
    second = np.zeros(len(fits), np.bool_)
    while True:
        merits = np.maximum(fits["merit"], pooled - _SECOND_COPY * second)
        taken = winners(strands, fits, merits)
        taken = taken[merits[taken] > 0]
        later = np.delete(taken, np.unique(slots[taken], return_index=True)[1])
        if second[later].all():
            fits["merit"] = merits
            return fits[taken]
        second[later] = True
