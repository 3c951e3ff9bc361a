"""Find the tRNAs of animal mitochondria, which are weak alone but make each other likely.

A quick look at the clearest anticodon arms shows whether a record may be an animal's mitochondrial DNA. If
so it is searched closely, under bars that its tRNAs lower together, and again with scores adapted to them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import UNCUT_BASES, Indices
from dihydro.trna.animals import ANY_CLADE, ANY_ISOTYPE
from dihydro.trna.profile import BIT, Profile, Table, clade_and_isotype, reduced_scheme
from dihydro.trna.search.adapting import adapted, count
from dihydro.trna.search.bars import LARGEST_FLANK, Bars, organelle_share
from dihydro.trna.search.cox1 import has_cox1
from dihydro.trna.search.fits import TAIL_BONUS
from dihydro.trna.search.overlaps import FORWARD_EDGE, is_certain, is_due
from dihydro.trna.search.pooling import Pool, evidence_by_isotype
from dihydro.trna.search.reduced import TRIAL, fit_reduced, isotypes_at, lowest_bars
from dihydro.trna.search.strands import Strands, Words, find_anchors, joined, seam_costs, within

_LONGEST_TRNA = 80
_ARM_BEFORE_34, _ARM_FROM_34 = 7, 10  # bases of the anticodon arm
_SMALLEST_POOL = 120  # bases: a record needs room for two tRNAs
_SMALLEST_WITH_COX1 = 4000  # or, for that gene to matter, for several beside its 1,500 bases

# The quick look tries anticodon arms that score this: nine in ten genes have one so clear, and nearly
# all one that is fair. Where the bar is low it tries all within `_BESIDES_ARM` of it.
_CLEAR_ARM, _FAIR_ARM, _BESIDES_ARM = 11 * BIT, 4 * BIT, 16 * BIT
_CLEAR_FIT = 16 * BIT  # the least that it notes. Chance gives this much once in a megabase or so
_WORTH_A_CLOSE_LOOK = 12 * BIT  # of evidence, which one fit of 20 bits gives
_COX1 = 12 * BIT  # as evidence: no more than that, since bacteria, fungi and plants have the gene too

# The close look tries all arms that score this, and notes all fits that do. Lower limits find nothing more.
_WEAKEST_ARM, _WEAKEST_FIT = -2 * BIT, 0
_BASES_AT_ONCE = 100_000  # it takes some hundred bytes for each
_FROM_STEM = 7 * BIT  # what the four outer pairs add to a good anticodon loop
# What a clade's own scheme may add to a fit by the scheme for any clade, which is tried first.
_CLADE_GAIN = 8 * BIT

_ROUNDS = 3  # of adapting the scores. After that, hardly a fit changes
_FEWEST_TO_LEARN_FROM = 5  # tRNAs. Fewer change the scores too little to be worth the time
# Fits this far under their bar still teach a little, and those at it count for three quarters.
_SLACK = 6 * BIT

_OUT_OF_REACH = 120 * BIT  # what the bar has gained where a record is too long to be an organelle's genome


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
    whole = texts & (sizes < UNCUT_BASES)
    if not (whole.any() or search.told):
        return others[:0]
    fits = _quick_look(search, texts if search.told else whole, others)

    from_cox1 = np.zeros(len(records), np.int64)  # by record
    from_cox1[records[has_cox1(strands, whole & (sizes >= _SMALLEST_WITH_COX1))]] = _COX1
    pooled = fits[sizes[fits["text"]] >= _SMALLEST_POOL]
    rows, scores = evidence_by_isotype(strands, pooled, others)
    evidence = from_cox1 + np.bincount(records[pooled["text"][rows]], scores, len(records))
    close = whole & (evidence[records] >= _WORTH_A_CLOSE_LOOK)
    looks = [_close_look(search, group, others, from_cox1) for group in _in_groups(strands, close)]
    fits = joined([fits[~close[fits["text"]]], *looks])
    if not search.told:
        fits["merit"] -= (_OUT_OF_REACH * (1 - organelle_share(sizes[fits["text"]]))).astype(np.int64)
    return fits[fits["merit"] > 0]


def _quick_look(search: Search, texts: NDArray[np.bool_], others: Table) -> Table:
    """Fits at the clearest anticodon arms that could pass their bars or be evidence."""
    strands, most = search.strands, _FAIR_ARM if search.told else _CLEAR_ARM
    sizes = strands.texts["size"]
    bars = search.bars.whole[np.clip(sizes - _LONGEST_TRNA, 0, LARGEST_FLANK)]
    anchors = _anchors(search, texts, np.minimum(bars - _BESIDES_ARM, most))

    # In a short record, only an arm near the middle can belong to a tRNA that fills it.
    bars = np.maximum(bars[anchors["text"]], lowest_bars(strands, anchors, search.bars))
    bars += _rivals(strands, others)[anchors["text"]] * within(strands, others, anchors["at"])
    least_arms, least = np.minimum(bars - _BESIDES_ARM, most), bars - TAIL_BONUS
    least = np.where(sizes[anchors["text"]] < _SMALLEST_POOL, least, np.minimum(least, _CLEAR_FIT))
    tried = np.flatnonzero(anchors["score"] >= least_arms - _FROM_STEM)
    tried = tried[~within(strands, others[is_certain(others)], anchors["at"][tried])]
    return _fit_by_clades(search, _trials(strands, anchors[tried], least_arms[tried], least[tried]))


def _rivals(strands: Strands, others: Table) -> Indices:
    """By text, the merit that a fit must beat where a record has no room for two tRNAs."""
    records, best = strands.texts["record"], np.zeros(len(strands.texts), np.int64)
    np.maximum.at(best, records[others["text"]], others["merit"] - FORWARD_EDGE)
    return np.asarray(best[records] * (strands.texts["size"] < _SMALLEST_POOL))


def _in_groups(strands: Strands, texts: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
    """These texts, a few records at a time."""
    records = strands.texts["record"]
    sizes = np.zeros(len(records), np.int64)  # by record
    sizes[records[texts]] = strands.texts["size"][texts]
    groups = (np.cumsum(sizes) // _BASES_AT_ONCE)[records]
    return (texts & (groups == group) for group in np.unique(groups[texts]))


def _close_look(search: Search, texts: NDArray[np.bool_], others: Table, from_cox1: Indices) -> Table:
    records = search.strands.texts["record"]
    anchors = _anchors(search, texts, np.full(len(texts), _WEAKEST_ARM))
    trials = _trials(search.strands, anchors, _WEAKEST_ARM, _WEAKEST_FIT)
    fits = _fit_by_clades(search, trials)
    pool = Pool(search.strands, fits, others, from_cox1)
    fits = pool.best(fits, _SLACK)

    learning = np.bincount(records[fits["text"]], minlength=len(records)) >= _FEWEST_TO_LEARN_FROM
    found = [fits[~learning[records[fits["text"]]]]]
    for record in np.flatnonzero(learning):
        own_trials, own_fits = (rows[records[rows["text"]] == record] for rows in (trials, fits))
        found.append(_adapt_and_refit(search, pool, own_trials, own_fits))
    return joined(found)


def _adapt_and_refit(search: Search, pool: Pool, trials: Table, fits: Table) -> Table:
    """The fits of one record, under scores that are learned in turn from its fits."""
    for _ in range(_ROUNDS):
        weights = 1 / (1 + np.exp2(-(fits["merit"] + _SLACK / 2) / (2 * BIT)))
        profile = adapted(search.profile, count(search.strands.bases, fits, weights, search.profile))
        fits = pool.best(_fit_by_clades(search._replace(profile=profile), trials), _SLACK)
    return fits


def _anchors(search: Search, wanted: NDArray[np.bool_], least_arms: Indices) -> Table:
    """Each anticodon loop of the wanted texts that could belong to a good enough arm."""
    texts = search.strands.texts
    first, end = texts["start"] + _ARM_BEFORE_34, np.where(wanted, texts["end"] - _ARM_FROM_34 + 1, 0)
    return find_anchors(search.strands, search.words, first, end, least_arms - _FROM_STEM)


def _trials(strands: Strands, anchors: Table, least_arms: Indices | int, least: Indices | int) -> Table:
    trials = np.zeros(len(anchors), TRIAL)
    trials["text"], trials["at"] = anchors["text"], anchors["at"]
    trials["scheme"] = reduced_scheme(ANY_CLADE, isotypes_at(strands, anchors["at"]))
    trials["least_arm"], trials["least_score"] = least_arms, least
    return trials


def _fit_by_clades(search: Search, trials: Table) -> Table:
    """Fit by the scheme for any clade, and where that comes near enough, by each clade's own as well."""
    lenient = trials.copy()
    lenient["least_score"] -= _CLADE_GAIN
    near, rough = fit_reduced(search.strands, lenient, search.profile, search.bars)
    near["least_score"] += _CLADE_GAIN
    near["least_arm"] -= _CLADE_GAIN
    again = np.repeat(near, ANY_CLADE)
    clades = np.tile(np.arange(ANY_CLADE), len(near))
    again["scheme"] = reduced_scheme(clades, clade_and_isotype(again["scheme"])[1])
    # A few animals read an anticodon otherwise, or edit it, so the isotype may be left open too.
    near["scheme"] = reduced_scheme(ANY_CLADE, ANY_ISOTYPE)
    _, own = fit_reduced(search.strands, joined([again, near]), search.profile, search.bars)
    fits = joined([rough[rough["score"] >= near["least_score"]], own])
    fits["merit"] -= seam_costs(search.strands.texts[fits["text"]])
    return fits[is_due(search.strands, fits)]
