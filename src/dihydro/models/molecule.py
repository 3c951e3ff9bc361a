"""What the tRNA model sees of an aligned molecule. Molecules lie along the last axis of every array."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, distances_to, weighted_sums
from dihydro.sequences import A, Bases, C, G, Indices, N, U, encode
from dihydro.trna.anticodons import ANTICODON, isotypes
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import COLUMN, PAIRS, columns_of, run

# The first and last position that each view of a molecule shows. Position -1 and the CCA tail are in none,
# so a gene scores as its mature tRNA does.
VIEWS = {"whole": ("1", "73"), "five_prime": ("1", "34"), "three_prime": ("32", "65")}

_FIVE_PRIME_SIDES = columns_of(PAIRS)
_THREE_PRIME_SIDES = columns_of(PAIRS.values())
_STEMS = [
    [list(PAIRS).index(label) for label in run(*span)] for span in [(1, 7), (10, 13), (27, 31), (49, 53)]
]
_LOOPS = sorted(set(COLUMN.values()) - {*_FIVE_PRIME_SIDES, *_THREE_PRIME_SIDES, *ANTICODON})

_CONSERVED = columns_of(["8", "10", "14", "18", "19", "21", "33", "53", "54", "55", "56", "58", "61"])
_CONSENSUS = encode("UGAGGAUGUUCAC")[:, None]

TRIPLETS = 64
COMPOSITION_SIZE = 24
CORE_COMPOSITION = 16  # the first so many: all but the stems' GC content and the loops' bases
SHAPE_SIZE = 10


class Description(NamedTuple):
    """The features of molecules. A base that is unknown counts as the average one."""

    present: NDArray[np.bool_]  # whether the molecule has each of the model's (column, base)
    centred: Doubles
    composition: Doubles  # standardised
    nearness: Doubles  # to each landmark: in all of the composition, then in its core
    d_loop: Doubles  # how many bases lie before and after G18 G19, one-hot
    triplets: Doubles  # how far the share of each is from an even one
    isotypes: Indices


class Describer(NamedTuple):
    """The parts of a description that are learned, though from no labels."""

    columns: Indices
    codes: Bases
    frequencies: Doubles
    mean: Doubles  # of the composition
    scale: Doubles
    landmarks: Doubles  # centres of clusters of compositions

    def describe(self, aligned: Bases) -> Description:
        present, centred = self.bases(aligned)
        standard = np.nan_to_num(
            (self.composition(aligned, centred) - self.mean[:, None]) / self.scale[:, None]
        )
        return Description(
            present,
            centred,
            standard,
            nearness(self.landmarks, standard),
            d_loop(aligned),
            triplets(aligned),
            isotypes(aligned),
        )

    def bases(self, aligned: Bases) -> tuple[NDArray[np.bool_], Doubles]:
        seen = np.ascontiguousarray(aligned.T)[self.columns]
        present = seen == self.codes[:, None]
        return present, (present - self.frequencies[:, None]) * (seen != N)

    def composition(self, aligned: Bases, centred: Doubles) -> Doubles:
        """Shares of kinds of pairs and bases, NaN where none is known. They tell clades apart."""
        bases = np.ascontiguousarray(aligned.T)
        left, right = bases[_FIVE_PRIME_SIDES], bases[_THREE_PRIME_SIDES]
        paired = (left < N) & (right < N)
        low, high = np.minimum(left, right), np.maximum(left, right)
        gc, au, gu = ((low == a) & (high == b) for a, b in [(C, G), (A, U), (G, U)])
        variable = bases[COLUMN["44"] : COLUMN["49"]]
        rows = [
            *(_share(kind, paired) for kind in (gc, au, gu, paired & ~(gc | au | gu))),
            *(_share(bases == base, bases < N) for base in (A, C, G, U)),
            weighted_sums(self.frequencies[None], centred)[0],  # how typical the molecule is
            _share(bases[_CONSERVED] == _CONSENSUS, bases[_CONSERVED] != N),
            bases[COLUMN["5a"]] < N,  # selenocysteine tRNA
            np.where(variable[0] == N, np.nan, (variable != GAP).sum(axis=0)),
            *(_share((left[stem] == A) | (left[stem] == G), left[stem] < N) for stem in _STEMS),
            *(_share(gc[stem], paired[stem]) for stem in _STEMS),
            *(_share(bases[_LOOPS] == base, bases[_LOOPS] < N) for base in (A, C, G, U)),
        ]
        return np.array(rows, np.float64)


def _share(hits: NDArray[np.bool_], among: NDArray[np.bool_]) -> Doubles:
    with np.errstate(invalid="ignore"):
        return hits.sum(axis=0) / among.sum(axis=0)


def nearness(landmarks: Doubles, composition: Doubles) -> Doubles:
    """Gaussian kernels, each as wide as two unrelated molecules are typically apart."""
    core = slice(CORE_COMPOSITION)
    wide = distances_to(landmarks, composition, squared=True) / (-2 * 4.5**2)
    narrow = distances_to(landmarks[:, core], composition[core], squared=True) / (-2 * 3.0**2)
    return np.exp(np.concatenate([wide, narrow]))


def d_loop(aligned: Bases) -> Doubles:
    sizes = [(aligned[:, COLUMN[a] : COLUMN[b]] != GAP).sum(axis=1) for a, b in [("16", "18"), ("20", "21")]]
    return (
        np.concatenate([size == np.arange(5)[:, None] for size in sizes])
        * (aligned[:, COLUMN["18"]] != N)
        * 1.0
    )


def triplets(aligned: Bases) -> Doubles:
    present = aligned != GAP
    bases = aligned[present].astype(np.int64)
    molecules = np.repeat(np.arange(len(aligned)), present.sum(axis=1))
    # Every view starts with an unknown column, so no triplet runs from one molecule into the next.
    known = np.maximum(np.maximum(bases[:-2], bases[1:-1]), bases[2:]) < N
    words = (16 * bases[:-2] + 4 * bases[1:-1] + bases[2:]) * len(aligned) + molecules[2:]
    counts = np.bincount(words[known], minlength=TRIPLETS * len(aligned)).reshape(TRIPLETS, -1)
    return (counts + 1 / TRIPLETS) / (counts.sum(axis=0) + 1) - 1 / TRIPLETS


def through(view: str, aligned: Bases) -> Bases:
    """The molecules with all that the view does not show made unknown."""
    first, last = columns_of(VIEWS[view])
    shown = np.full_like(aligned, N)
    shown[:, first : last + 1] = aligned[:, first : last + 1]
    return shown


def views_of(aligned: Bases, fragment: NDArray[np.bool_]) -> Indices:
    """The index in `VIEWS` that suits each molecule."""
    d_arm, t_arm = (
        (aligned[:, COLUMN[a] : COLUMN[b]] < N).sum(axis=1) >= 4 for a, b in [("14", "22"), ("54", "61")]
    )
    return np.where(~fragment | (d_arm & t_arm), 0, np.where(d_arm, 1, 2))
