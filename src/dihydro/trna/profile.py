"""The cloverleaf's scores, as they are stored and as the search reads them.

A scoring scheme is one set of scores for bases, pairs and shapes. Each kind of cloverleaf has one, numbered
as the kind is, except the reduced kind, which has one for each clade and isotype.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from dihydro.sequences import N
from dihydro.trna.animals import ANY_CLADE, ANY_ISOTYPE
from dihydro.trna.shapes import KINDS, REDUCED, Shape, terms_of
from dihydro.trna.sprinzl import COLUMN

PARAMETERS_FILE = Path(__file__).with_name("parameters.safetensors")
BIT = 100  # scores are whole hundredths of a bit, so that sums do not depend on their order

Scores = NDArray[np.int16]
StructuredArray = NDArray[Any]  # a NumPy array with named fields, which kernels can read


def reduced_scheme(clade: Any, isotype: Any) -> Any:
    return REDUCED + clade * (ANY_ISOTYPE + 1) + isotype


def clade_and_isotype(schemes: Any) -> tuple[Any, Any]:
    """The inverse of `reduced_scheme`."""
    return np.divmod(schemes - REDUCED, ANY_ISOTYPE + 1)


SCHEMES = reduced_scheme(ANY_CLADE, ANY_ISOTYPE) + 1

# The shapes of all kinds and parts are numbered in one run, and so are the tables that their terms name.
SHAPES: list[tuple[int, Shape]] = [
    (kind, shape) for kind, parts in enumerate(KINDS.values()) for part in parts for shape in part
]
_TERMS = [terms_of(kind, shape) for kind, shape in SHAPES]
BASE_TABLES = sorted({term.name for terms in _TERMS for term in terms if term.first == term.second})
PAIR_TABLES = sorted({term.name for terms in _TERMS for term in terms if term.first != term.second})
TABLE_INDEX = {name: number for number, name in enumerate(BASE_TABLES + PAIR_TABLES)}


def _columns() -> NDArray[np.int32]:
    longest = max(len(shape) for _, shape in SHAPES)
    rows = [[COLUMN[label] for label in shape] + [-1] * (longest - len(shape)) for _, shape in SHAPES]
    return np.array(rows, np.int32)


SHAPE_COLUMNS = _columns()  # [shape, base]: its column in LABELS, and -1 past the shape's end


class Parameters(NamedTuple):
    """The learned scores. Those of bases and pairs are log-odds against even frequencies."""

    bases: Scores  # [scheme, BASE_TABLES, base]
    pairs: Scores  # [scheme, PAIR_TABLES, 5′ base, 3′ base]
    priors: Scores  # [scheme, shape]: its log-probability among the shapes of its part


class Profile(NamedTuple):
    """The shapes and their scores, laid out for compiled code."""

    parts: NDArray[np.int64]  # [kind, part]: its first shape; the next entry ends the run
    shapes: StructuredArray  # of _SHAPE
    terms: StructuredArray  # of _TERM
    tables: Scores  # [scheme, table, 5 × first base + second base]
    priors: Scores


# Other bases may lie inside a shape, after `before_gap` of its own: the rest of the molecule between the
# acceptor's strands, and an intron after 37.
_SHAPE = np.dtype([("length", "i4"), ("before_gap", "i4"), ("first_term", "u4"), ("end_term", "u4")])
_TERM = np.dtype([("first", "u2"), ("second", "u2"), ("table", "u4")])


def _tables(parameters: Parameters) -> Scores:
    """Scores by two base codes. An unknown base scores what the four bases do on average."""
    unpaired = np.zeros((SCHEMES, len(BASE_TABLES), N + 1, N + 1), np.int16)
    unpaired[:, :, range(N), range(N)] = parameters.bases
    paired = np.zeros((SCHEMES, len(PAIR_TABLES), N + 1, N + 1), np.int16)
    paired[:, :, :N, :N] = parameters.pairs
    odds = np.exp2(parameters.pairs / BIT)
    paired[:, :, :N, N] = np.rint(BIT * np.log2(odds.mean(axis=3)))
    paired[:, :, N, :N] = np.rint(BIT * np.log2(odds.mean(axis=2)))
    return np.concatenate([unpaired, paired], axis=1).reshape(SCHEMES, len(TABLE_INDEX), -1)


def build_profile(parameters: Parameters) -> Profile:
    """Lay out the shapes and the learned scores for the search."""
    shapes, terms = [], []
    for (_, shape), shape_terms in zip(SHAPES, _TERMS, strict=True):
        before_gap = next((shape.index(label) + 1 for label in ("7", "37") if label in shape), len(shape))
        terms += [(term.first, term.second, TABLE_INDEX[term.name]) for term in shape_terms]
        shapes.append((len(shape), before_gap, len(terms) - len(shape_terms), len(terms)))
    sizes = np.array([[0, *map(len, parts)] for parts in KINDS.values()], np.int64)
    parts = sizes.cumsum().reshape(sizes.shape)
    tables = _tables(parameters)
    return Profile(parts, np.array(shapes, _SHAPE), np.array(terms, _TERM), tables, parameters.priors)


def bundled_parameters() -> Parameters:
    return Parameters(**load_file(PARAMETERS_FILE))


@cache
def bundled_profile() -> Profile:
    return build_profile(bundled_parameters())
