"""Adapt the reduced schemes to one genome, from the tRNAs that have been found in it.

A genome's tRNAs share their oddities: all may lack the T-arm, or pair G with U, or have the same D-loop. So
whatever those found show more often than their schemes expect is made likelier in every scheme.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Bases, N, spans
from dihydro.trna.profile import BASE_TABLES, BIT, Profile, Scores
from dihydro.trna.search.fits import Fits
from dihydro.trna.shapes import D_ARM, REDUCED, T_ARM, VARIABLE, Parts

Counts = NDArray[np.float64]

# How many tRNAs the schemes count for as a prior, against the genome's 22: for bases, and for shapes.
_BASES_PRIOR, _SHAPES_PRIOR = 20, 10


class Observed(NamedTuple):
    """Weighted counts in some fits."""

    terms: Counts  # [scheme, table, first base, second base]. An unpaired base is its own second
    shapes: Counts  # [scheme, shape]


def count(bases: Bases, fits: Fits, weights: Counts, profile: Profile) -> Observed:
    """Count the bases, pairs and shapes of fits that have all five parts and no intron."""
    seen = np.zeros((*profile.tables.shape[:2], N + 1, N + 1))
    shapes = np.zeros(profile.priors.shape)
    starts = fits["start"].copy()  # of the part
    for part in Parts._fields:
        layout = profile.shapes[fits[part]]
        np.add.at(shapes, (fits["scheme"], fits[part]), weights)
        gaps = (fits["end"] - fits["start"] - layout["length"]) * (part == "acceptor")
        first_terms = layout["first_term"].astype(int)
        rows, numbers = spans(first_terms, layout["end_term"] - first_terms)
        terms = profile.terms[numbers]
        first, second = (
            bases[starts[rows] + offsets + gaps[rows] * (offsets >= layout["before_gap"][rows])]
            for offsets in (terms["first"], terms["second"])
        )
        np.add.at(seen, (fits["scheme"][rows], terms["table"], first, second), weights[rows])
        starts += layout["before_gap"] if part == "acceptor" else layout["length"]
    return Observed(seen[..., :N, :N], shapes)


def adapted(profile: Profile, seen: Observed) -> Profile:
    """A copy of the profile, with its reduced schemes drawn towards what was observed."""
    tables, priors = profile.tables.copy(), profile.priors.copy()
    by_bases = tables.reshape(*tables.shape[:2], N + 1, N + 1)[REDUCED:]
    unpaired: Any = np.s_[:, : len(BASE_TABLES), range(N), range(N)]
    paired: Any = np.s_[:, len(BASE_TABLES) :, :N, :N]
    for terms, axes in [(unpaired, (2,)), (paired, (2, 3))]:
        by_bases[terms] += _change(by_bases[terms], seen.terms[REDUCED:][terms], axes, _BASES_PRIOR)
    for part in (D_ARM, VARIABLE, T_ARM):
        shapes = np.s_[REDUCED:, profile.parts[REDUCED, part] : profile.parts[REDUCED, part + 1]]
        priors[shapes] += _change(priors[shapes], seen.shapes[shapes], (1,), _SHAPES_PRIOR)
    return profile._replace(tables=tables, priors=priors)


def _change(scores: Scores, counts: Counts, axes: tuple[int, ...], prior: float) -> Scores:
    """What to add to the scores. Schemes lie along the first axis, and the possible outcomes along `axes`."""
    chances = np.exp2(scores / np.float32(BIT))
    chances /= chances.sum(axes, keepdims=True)
    totals = counts.sum(axes, keepdims=True)
    expected, observed, total = (totals * chances).sum(0), counts.sum(0), totals.sum(0)
    excess = np.divide(observed, expected, out=np.ones_like(observed), where=expected > 0)
    factors = ((total * excess + prior) / (total + prior)).astype(np.float32)
    change = np.log2(factors) - np.log2((chances * factors).sum(axes, keepdims=True))
    return np.asarray(np.rint(BIT * change), np.int16)
