"""Find the tRNAs of animal mitochondria, which are weak alone but make each other likely.

A screen fits only the clearest anticodon arms. If those, or the gene cox1, suggest mitochondrial DNA, a full
search follows, under the lower thresholds of `evidence.py`, and is repeated with the scores of `adapting.py`.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import UNCUT_BASES, Indices
from dihydro.trna.animals import ANY_CLADE, ANY_ISOTYPE
from dihydro.trna.profile import BIT, clade_and_isotype, reduced_scheme
from dihydro.trna.search import shortcuts
from dihydro.trna.search.adapting import adapted, count
from dihydro.trna.search.cox1 import has_cox1
from dihydro.trna.search.evidence import Evidence, evidence_by_isotype
from dihydro.trna.search.fits import TAIL_BONUS, Fits, joined
from dihydro.trna.search.overlaps import FORWARD_BONUS, is_confident, within
from dihydro.trna.search.reduced import CANDIDATE, Candidates, fit_reduced, isotypes_at, lowest_thresholds
from dihydro.trna.search.seeds import Search, Seeds, find_seeds
from dihydro.trna.search.strands import Strands, charge_junctions
from dihydro.trna.search.thresholds import MAX_FLANK, organelle_weight

Mask = NDArray[np.bool_]  # by target

_LONGEST_REDUCED = 80  # bases of a tRNA
_ARM_BEFORE_34, _ARM_FROM_34 = 7, 10  # bases of the anticodon arm
_ROOM_FOR_TWO = 120  # a shorter record holds one tRNA at most, and so no evidence from others
_ROOM_FOR_COX1 = 4000  # for several tRNAs beside that gene's 1,500 bases

# The screen tries the anticodon arms that score this. Nine in ten genes have a clear one. In a record that is
# known to be mitochondrial a fair one will do, which nearly all have.
_CLEAR_ARM, _FAIR_ARM = 11 * BIT, 4 * BIT
_FROM_OTHER_PARTS = 16 * BIT  # where the threshold is low, it tries all arms that come this close to it
_MIN_SCREENED_FIT = 16 * BIT  # chance gives this much once in a megabase or so
_MIN_EVIDENCE = 12 * BIT  # for a full search. One fit of 20 bits gives it, and so does cox1

_FROM_STEM = 7 * BIT  # what the four outer pairs add to a good anticodon loop
_CLADE_GAIN = 8 * BIT  # what a clade's scheme may add to a fit by the scheme for any clade

_EM_ROUNDS = 3  # of adapting the scores. After that, hardly a fit changes
_MIN_GENES_TO_ADAPT = 5
_SLACK = 6 * BIT  # fits this far below their threshold still count a little in adapting

_LONG_RECORD_COST = 120 * BIT  # rules out a record that is too long to be an organelle's genome


def fit_mitochondrial(search: Search, wanted: Mask, others: Fits) -> Fits:
    """The reduced fits in the wanted targets that pass. `others` are the fits of the other kinds."""
    strands = search.strands
    records, sizes = strands.targets["record"], strands.targets["size"]
    short = wanted & (sizes < UNCUT_BASES)
    if not (short.any() or search.known_mitochondrial):
        return others[:0]
    fits = _screen(search, wanted if search.known_mitochondrial else short, others)

    # Bacteria, fungi and plants have cox1 too, so it counts for no more than a full search.
    from_cox1 = np.zeros(len(records), np.int64)  # by record
    from_cox1[records[has_cox1(strands, short & (sizes >= _ROOM_FOR_COX1))]] = _MIN_EVIDENCE
    counted = fits[sizes[fits["target"]] >= _ROOM_FOR_TWO]
    rows, scores = evidence_by_isotype(strands, counted, others)
    evidence = from_cox1 + np.bincount(records[counted["target"][rows]], scores, len(records))
    likely = short & (evidence[records] >= _MIN_EVIDENCE)
    searched = [_full_search(search, group, others, from_cox1) for group in _in_groups(strands, likely)]
    fits = joined([fits[~likely[fits["target"]]], *searched])
    if not search.known_mitochondrial:
        fits["net_score"] -= (_LONG_RECORD_COST * (1 - organelle_weight(sizes[fits["target"]]))).astype(int)
    return fits[fits["net_score"] > 0]


def _screen(search: Search, wanted: Mask, others: Fits) -> Fits:
    """The fits at the clearest anticodon arms that could pass their thresholds or be evidence."""
    strands, sizes = search.strands, search.strands.targets["size"]
    good_arm = _FAIR_ARM if search.known_mitochondrial else _CLEAR_ARM
    by_target = search.thresholds.whole[np.clip(sizes - _LONGEST_REDUCED, 0, MAX_FLANK)]
    seeds = _seeds(search, wanted, np.minimum(by_target - _FROM_OTHER_PARTS, good_arm))

    # In a short record, only an arm near the middle can belong to a tRNA that fills it.
    needed = np.maximum(by_target[seeds["target"]], lowest_thresholds(strands, seeds, search.thresholds))
    needed += _scores_to_beat(strands, others)[seeds["target"]] * within(strands, others, seeds["at"])
    min_arms, min_scores = np.minimum(needed - _FROM_OTHER_PARTS, good_arm), needed - TAIL_BONUS
    may_be_evidence = sizes[seeds["target"]] >= _ROOM_FOR_TWO
    min_scores[may_be_evidence] = np.minimum(min_scores[may_be_evidence], _MIN_SCREENED_FIT)
    tried = np.flatnonzero(seeds["score"] >= min_arms - _FROM_STEM)
    tried = tried[~within(strands, others[is_confident(others)], seeds["at"][tried])]
    return _fit_by_clades(search, _candidates(strands, seeds[tried], min_arms[tried], min_scores[tried]))


def _scores_to_beat(strands: Strands, others: Fits) -> Indices:
    """By target, the net score that a fit must beat where its record has room for one tRNA only."""
    records, best = strands.targets["record"], np.zeros(len(strands.targets), np.int64)
    np.maximum.at(best, records[others["target"]], others["net_score"] - FORWARD_BONUS)
    return np.asarray(best[records] * (strands.targets["size"] < _ROOM_FOR_TWO))


def _in_groups(strands: Strands, wanted: Mask) -> Iterator[Mask]:
    """The wanted targets, a few records at a time."""
    records = strands.targets["record"]
    sizes = np.zeros(len(records), np.int64)  # by record
    sizes[records[wanted]] = strands.targets["size"][wanted]
    groups = (np.cumsum(sizes) // shortcuts.BASES_AT_ONCE)[records]
    return (wanted & (groups == group) for group in np.unique(groups[wanted]))


def _full_search(search: Search, wanted: Mask, others: Fits, from_cox1: Indices) -> Fits:
    records = search.strands.targets["record"]
    seeds = _seeds(search, wanted, np.full(len(wanted), shortcuts.MIN_ANTICODON_ARM))
    candidates = _candidates(search.strands, seeds, shortcuts.MIN_ANTICODON_ARM, 0)
    fits = _fit_by_clades(search, candidates)
    evidence = Evidence(search.strands, fits, others, from_cox1)
    fits = evidence.best(fits, _SLACK)

    adapting = np.bincount(records[fits["target"]], minlength=len(records)) >= _MIN_GENES_TO_ADAPT
    found = [fits[~adapting[records[fits["target"]]]]]
    for record in np.flatnonzero(adapting):
        in_record = (rows[records[rows["target"]] == record] for rows in (candidates, fits))
        found.append(_adapt_and_refit(search, evidence, *in_record))
    return joined(found)


def _adapt_and_refit(search: Search, evidence: Evidence, candidates: Candidates, fits: Fits) -> Fits:
    """Expectation-maximisation for one record: adapt the scores to its fits, and fit it again by them."""
    for _ in range(_EM_ROUNDS):
        # The chance that a fit is a gene, which is about three quarters at the threshold.
        weights = 1 / (1 + np.exp2(-(fits["net_score"] + _SLACK / 2) / (2 * BIT)))
        profile = adapted(search.profile, count(search.strands.bases, fits, weights, search.profile))
        fits = evidence.best(_fit_by_clades(search._replace(profile=profile), candidates), _SLACK)
    return fits


def _seeds(search: Search, wanted: Mask, min_arms: Indices) -> Seeds:
    """Each anticodon loop of the wanted targets that could belong to a good enough arm."""
    targets = search.strands.targets
    first, end = targets["start"] + _ARM_BEFORE_34, np.where(wanted, targets["end"] - _ARM_FROM_34 + 1, 0)
    return find_seeds(search.strands, search.anticodon_loops, first, end, min_arms - _FROM_STEM)


def _candidates(
    strands: Strands, seeds: Seeds, min_arm: Indices | int, min_score: Indices | int
) -> Candidates:
    candidates = np.zeros(len(seeds), CANDIDATE)
    candidates["target"], candidates["at"] = seeds["target"], seeds["at"]
    candidates["scheme"] = reduced_scheme(ANY_CLADE, isotypes_at(strands, seeds["at"]))
    candidates["min_arm"], candidates["min_score"] = min_arm, min_score
    return candidates


def _fit_by_clades(search: Search, candidates: Candidates) -> Fits:
    """Fit by the scheme for any clade, and where that comes near enough, by each clade's scheme as well."""
    lenient = candidates.copy()
    lenient["min_score"] -= _CLADE_GAIN
    near, rough = fit_reduced(search.strands, lenient, search.profile, search.thresholds)
    near["min_score"] += _CLADE_GAIN
    near["min_arm"] -= _CLADE_GAIN
    by_clade = np.repeat(near, ANY_CLADE)
    clades = np.tile(np.arange(ANY_CLADE), len(near))
    by_clade["scheme"] = reduced_scheme(clades, clade_and_isotype(by_clade["scheme"])[1])
    # A few animals read an anticodon otherwise, or edit it, so the isotype may be left open too.
    near["scheme"] = reduced_scheme(ANY_CLADE, ANY_ISOTYPE)
    _, refined = fit_reduced(search.strands, joined([by_clade, near]), search.profile, search.thresholds)
    return charge_junctions(search.strands, joined([rough[rough["score"] >= near["min_score"]], refined]))
