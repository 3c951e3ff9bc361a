"""The cloverleaf's scores, laid out as the arrays that the search reads."""

import json
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from dihydro.trna.shapes import KINDS, Shape
from dihydro.trna.sprinzl import COLUMN, PAIRS, SELENOCYSTEINE_PAIRS

PARAMETERS_FILE = Path(__file__).with_name("parameters.json")
BIT = 100  # scores are whole hundredths of a bit, so that sums do not depend on their order
LONGEST_SHAPE = 26


class KindParameters(TypedDict):
    """Log-odds of each base ("8": 4 values) or pair ("1:72": 16), and log-probabilities of the shapes."""

    bases: dict[str, list[int]]
    shapes: list[list[int]]


Parameters = dict[str, KindParameters]


class Profile(NamedTuple):
    """Shapes of all kinds and parts, numbered in one run."""

    parts: NDArray[np.int32]  # [kind, part]: the first shape; the next entry ends the run
    shapes: NDArray[np.int32]  # [shape]: length, prior, first term, end of terms, bases before the gap
    terms: NDArray[np.int32]  # [term]: offsets of two bases (the same for an unpaired one), and their table
    tables: NDArray[np.int32]  # [table, 5 × first base + second base]
    columns: NDArray[np.int32]  # [shape, base]: its column in LABELS
    seeds: NDArray[np.bool_]  # [bases 53 to 61, two bits each]: worth a search in a long record


def terms_of(kind: str, shape: Shape) -> list[tuple[int, int, str]]:
    """The two offsets and the name of each pair or unpaired base of a shape."""
    partners = PAIRS | SELENOCYSTEINE_PAIRS if kind.startswith("selenocysteine") else PAIRS
    offset = {label: i for i, label in enumerate(shape)}
    pairs = {label: partners[label] for label in shape if partners.get(label) in offset}
    return [
        (i, offset[pairs[label]], f"{label}:{pairs[label]}") if label in pairs else (i, i, label)
        for i, label in enumerate(shape)
        if label not in pairs.values()
    ]


def _table(log_odds: list[int]) -> NDArray[np.float64]:
    """Scores by two base codes. An unknown base scores what the four bases do on average."""
    table = np.zeros((5, 5))
    if len(log_odds) == 4:
        table[range(4), range(4)] = log_odds
        return table
    table[:4, :4] = np.reshape(log_odds, (4, 4))
    odds = 2 ** (table[:4, :4] / BIT)
    table[:4, 4], table[4, :4] = BIT * np.log2(odds.mean(axis=1)), BIT * np.log2(odds.mean(axis=0))
    return table


def _seeds(bases: dict[str, list[int]]) -> NDArray[np.bool_]:
    loop = reduce(np.add.outer, [np.array(bases[str(label)], np.int16) for label in range(54, 61)])
    closing = np.array(bases["53:61"], np.int16).reshape(4, 1, 4)
    return (closing + loop.reshape(1, -1, 1) >= 2 * BIT).ravel()


def build_profile(parameters: Parameters) -> Profile:
    parts, columns = [], []
    shapes: list[tuple[int, ...]] = []
    terms: list[tuple[int, int, int]] = []
    tables: list[NDArray[np.float64]] = []
    for kind, kind_parts in KINDS.items():
        bases = parameters[kind]["bases"]
        table_of = {name: len(tables) + i for i, name in enumerate(bases)}
        tables += map(_table, bases.values())
        parts.append(np.cumsum([len(shapes), *map(len, kind_parts)]))
        for part, priors in zip(kind_parts, parameters[kind]["shapes"], strict=True):
            for shape, prior in zip(part, priors, strict=True):
                first = len(terms)
                terms += [(i, j, table_of[name]) for i, j, name in terms_of(kind, shape) if name in table_of]
                # The rest of the molecule lies between the acceptor's strands, and an intron follows 37.
                before_gap = next(
                    (shape.index(label) + 1 for label in ("7", "37") if label in shape), len(shape)
                )
                shapes.append((len(shape), prior, first, len(terms), before_gap))
                columns.append([COLUMN[label] for label in shape] + [0] * (LONGEST_SHAPE - len(shape)))
    return Profile(
        np.array(parts, np.int32),
        np.array(shapes, np.int32),
        np.array(terms, np.int32),
        np.rint(tables).astype(np.int32).reshape(-1, 25),
        np.array(columns, np.int32),
        _seeds(parameters["standard"]["bases"]),
    )


@cache
def bundled_profile() -> Profile:
    return build_profile(json.loads(PARAMETERS_FILE.read_bytes()))
