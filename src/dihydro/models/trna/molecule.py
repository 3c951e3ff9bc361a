"""What the tRNA model sees of aligned molecules. Features lie along the first axis, molecules the last."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles, distances_to, weighted_sums
from dihydro.models.arrays import Arrays, fetch, fetch_number, numbers, require
from dihydro.models.trna.storage import fetch_columns, fetch_weights, labels_text, singles
from dihydro.sequences import A, Bases, C, G, Indices, N, U, encode
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.cloverleaves import GAP
from dihydro.trna.sprinzl import COLUMN, LABELS, PAIRS, columns_of, run

_FIVE_PRIME_SIDES = columns_of(PAIRS)
_THREE_PRIME_SIDES = columns_of(PAIRS.values())
_STEMS = [
    [list(PAIRS).index(label) for label in run(*span)] for span in [(1, 7), (10, 13), (27, 31), (49, 53)]
]
_LOOPS = sorted(set(COLUMN.values()) - {*_FIVE_PRIME_SIDES, *_THREE_PRIME_SIDES, *ANTICODON})

_CONSERVED = columns_of(["8", "10", "14", "18", "19", "21", "33", "53", "54", "55", "56", "58", "61"])
_CONSENSUS = encode("UGAGGAUGUUCAC")[:, None]

COMPOSITION_SIZE = 24
CORE_COMPOSITION = 16  # the first so many: all but the stems' GC content and the loops' bases
_MAX_LANDMARKS = 256  # a file with more could take all memory
_LOOP_SIZES = 5  # each side of G18 G19 holds 0 to 4 bases
SHAPE_SIZE = 2 * _LOOP_SIZES
_MOLECULES_AT_ONCE = 480  # their features stay in the processor's cache


class Vocabulary(NamedTuple):
    """The bases and gaps that are features, as pairs of a column and a code, and how common each is."""

    columns: Indices
    codes: Bases
    frequencies: Doubles

    def bases(self, aligned: Bases) -> tuple[NDArray[np.bool_], Doubles]:
        """One-hot features, plain and centred on their frequencies. An unknown base is centred to 0."""
        seen = np.ascontiguousarray(aligned.T)[self.columns]
        present = seen == self.codes[:, None]
        return present, (present - self.frequencies[:, None]) * (seen != N)

    def arrays(self) -> dict[str, NDArray[Any]]:
        names = {"columns": labels_text(self.columns), "codes": self.codes}
        return names | singles(frequencies=self.frequencies)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Vocabulary":
        columns = fetch_columns(arrays, "columns")
        require(len(columns) <= (GAP + 1) * len(LABELS), "it is too large")
        codes = fetch(arrays, "codes", np.uint8, columns.shape)
        return cls(columns, codes, fetch_weights(arrays, "frequencies", len(columns)))


class Compositions(NamedTuple):
    """The spread of compositions in the training data. Composition tells clades apart."""

    mean: Doubles
    scale: Doubles
    landmarks: Doubles  # centres of clusters
    width: float  # of the Gaussian kernel round each landmark

    def standardised(self, raw: Doubles) -> Doubles:
        return np.nan_to_num((raw - self.mean[:, None]) / self.scale[:, None])

    def nearness(self, standardised: Doubles) -> Doubles:
        """[landmark, molecule]: the kernel's value, over as many dimensions as the landmarks have."""
        return nearness(self.landmarks, standardised[: self.landmarks.shape[1]], self.width)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return singles(mean=self.mean, scale=self.scale, landmarks=self.landmarks) | numbers(width=self.width)

    @classmethod
    def from_arrays(cls, arrays: Arrays, dimensions: int) -> "Compositions":
        mean, scale = (fetch_weights(arrays, name, COMPOSITION_SIZE) for name in ("mean", "scale"))
        landmarks = fetch_weights(arrays, "landmarks", None, dimensions)
        require(np.all(scale > 1e-6), "a scale is not positive")
        require(len(landmarks) <= _MAX_LANDMARKS, "it is too large")
        return cls(mean, scale, landmarks, fetch_number(arrays, "width", 1e-3, 1e3))


def shown(aligned: Bases) -> Bases:
    """The molecules as the model sees them: unknown outside 1 to 73, and beyond the ends of a fragment.

    So a gene scores as its mature tRNA does, and the search's guess at a missing arm plays no part.
    """
    columns = np.arange(len(LABELS))
    known = (aligned < N) & (columns >= COLUMN["1"]) & (columns <= COLUMN["73"])
    first, last = known.argmax(axis=1), len(LABELS) - 1 - known[:, ::-1].argmax(axis=1)
    return np.where((columns >= first[:, None]) & (columns <= last[:, None]), aligned, np.uint8(N))


def coverage(aligned: Bases) -> Doubles:
    """The share of each molecule that is known: 1 unless it is a fragment."""
    return (aligned[:, COLUMN["1"] : COLUMN["74"]] != N).mean(axis=1)


def composition(aligned: Bases, vocabulary: Vocabulary, centred: Doubles) -> Doubles:
    """Shares of kinds of pairs and bases, NaN where none is known."""
    bases = np.ascontiguousarray(aligned.T)
    left, right = bases[_FIVE_PRIME_SIDES], bases[_THREE_PRIME_SIDES]
    paired = (left < N) & (right < N)
    low, high = np.minimum(left, right), np.maximum(left, right)
    gc, au, gu = ((low == a) & (high == b) for a, b in [(C, G), (A, U), (G, U)])
    variable = bases[COLUMN["44"] : COLUMN["49"]]
    rows = [
        *(_share(kind, paired) for kind in (gc, au, gu, paired & ~(gc | au | gu))),
        *(_share(bases == base, bases < N) for base in (A, C, G, U)),
        weighted_sums(vocabulary.frequencies[None], centred)[0],  # how typical the molecule is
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


def nearness(landmarks: Doubles, points: Doubles, width: float) -> Doubles:
    """A Gaussian kernel round each landmark."""
    return np.exp(distances_to(landmarks, points, squared=True) / (-2 * width**2))


def d_loop(aligned: Bases) -> NDArray[np.bool_]:
    """How many bases lie before G18 G19 and how many after, each one-hot."""
    sizes = [(aligned[:, COLUMN[a] : COLUMN[b]] != GAP).sum(axis=1) for a, b in [("16", "18"), ("20", "21")]]
    return np.concatenate([size == np.arange(_LOOP_SIZES)[:, None] for size in sizes])


def distinct(rows: Bases) -> tuple[Indices, Indices]:
    """The first of each distinct row, and which of them each row is. Genomes and reads hold many copies."""
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel()
    _, firsts, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, copy_of


def in_parts(rows: Indices) -> list[Indices]:
    return np.split(rows, range(_MOLECULES_AT_ONCE, len(rows), _MOLECULES_AT_ONCE))
