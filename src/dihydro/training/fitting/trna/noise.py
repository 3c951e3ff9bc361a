"""How far the model's scores can be trusted to follow a small change elsewhere in a molecule.

The evidence is pairs of near-identical tRNAs of one organism, scored by a model that saw neither.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dihydro.features.sums import Doubles
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.sequences import Indices
from dihydro.training.fitting.trna.examples import NOT_KNOWN, Mapped
from dihydro.training.fitting.trna.settings import Settings
from dihydro.training.fitting.trna.sites import fit_sites

MOST_DIFFERENCES = 4  # columns: fewer leave too few pairs, and more are no longer like a mutation
_FOLDS = 3
_QUANTILE = 0.99  # a saturation scan tries hundreds of changes, so even one false report in 20 is too many
_LEAST_SITES = 50  # fewer cannot show so rare an event
_MOST_COMPARED = 1000  # molecules of one organism: the time grows with their square
_MOST_LEARNED = 1000  # molecules in each fold's fit: with more, measuring would take longer than training


class Pairs(NamedTuple):
    pairs: int
    sites_alike: int  # uridines that are D in both molecules or in neither
    calls_flipped: int  # those of them that the model calls in just one
    noise: float  # the move in score that all but a few of them stay within
    sites_unlike: int  # uridines that are D in just one molecule
    unlike_reported: int  # those of them whose score moves the right way by more than the noise


def measure_noise(mapped: Mapped, makes: Doubles, settings: Settings, seed: int) -> Pairs | None:
    """None if the data hold too few pairs. `makes` is as for `fit_sites`."""
    first, second = _near_identical(mapped)
    shared = (mapped.labels[first] != NOT_KNOWN) & (mapped.labels[second] != NOT_KNOWN)
    change = (mapped.labels[second] - mapped.labels[first])[shared]
    if (change == 0).sum() < _LEAST_SITES:
        return None
    scores = _held_out_scores(mapped, first, second, makes, settings, seed)
    if scores is None:
        return None
    before, after = scores[first][shared], scores[second][shared]
    moves, alike = after - before, change == 0
    noise = round(float(np.quantile(np.abs(moves[alike]), _QUANTILE)), 2)
    flipped = (before >= CALL_THRESHOLD) != (after >= CALL_THRESHOLD)
    reported = moves * change > noise
    return Pairs(
        len(first),
        int(alike.sum()),
        int(flipped[alike].sum()),
        noise,
        int((~alike).sum()),
        int(reported.sum()),
    )


def _near_identical(mapped: Mapped) -> tuple[Indices, Indices]:
    pairs = [np.empty((0, 2), np.int64)]
    for organism in range(mapped.organisms.max() + 1):
        rows = np.flatnonzero((mapped.organisms == organism) & mapped.complete)[:_MOST_COMPARED]
        aligned = mapped.aligned[rows]
        for at, molecule in enumerate(aligned):
            differences = (aligned[:at] != molecule).sum(axis=1)
            close = rows[:at][(differences > 0) & (differences <= MOST_DIFFERENCES)]
            pairs.append(np.column_stack([close, np.full(len(close), rows[at])]))
    first, second = np.vstack(pairs).T
    return first, second


def _held_out_scores(
    mapped: Mapped, first: Indices, second: Indices, makes: Doubles, settings: Settings, seed: int
) -> np.ndarray | None:
    """By molecule and position, for the molecules in pairs. None if they leave too little to learn from."""
    size = len(mapped.aligned)
    cluster = connected_components(coo_array((np.ones(len(first)), (first, second)), (size, size)))[1]
    paired = np.isin(np.arange(size), [first, second])
    folds = np.full(size, -1)
    folds[paired] = np.unique(cluster[paired], return_inverse=True)[1] % _FOLDS
    scores = np.zeros(mapped.labels.shape)
    for fold in np.unique(folds[paired]):
        tested = folds == fold
        learned = np.random.default_rng(seed).permutation(np.flatnonzero(~tested))[:_MOST_LEARNED]
        kept = np.isin(np.arange(size), learned)
        others = mapped.take(kept)
        if not {0, 1} <= set(np.unique(others.labels[others.complete])):
            return None
        model, _ = fit_sites(others, makes[kept], settings, seed)
        wanted = mapped.labels[tested] != NOT_KNOWN
        scores[tested] = model.score(mapped.aligned[tested], mapped.classes[tested], wanted)
    return scores * makes  # a variant keeps its reference's organism
