"""Turn fits into Sprinzl numbers: where each label lies in the buffer."""

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import A, Bases, C, G, Indices, N, U
from dihydro.trna.profile import SHAPE_COLUMNS
from dihydro.trna.search.fits import MISSING, Fits
from dihydro.trna.search.strands import Strands
from dihydro.trna.sprinzl import COLUMN, GAP, LABELS, columns_of

_INNER_PARTS = ("d_arm", "anticodon_arm", "variable", "t_arm")
# The columns that are unknown where a fragment lacks a part.
_COLUMNS_OF_PART = {
    "d_arm": slice(COLUMN["1"], COLUMN["27"]),
    "anticodon_arm": slice(COLUMN["27"], COLUMN["44"]),
    "t_arm": slice(COLUMN["44"], COLUMN["74"]),
}
_TAIL = slice(COLUMN["74"], len(LABELS))


def number(strands: Strands, fits: Fits) -> tuple[Indices, Bases]:
    """For each fit and each of LABELS: the index in the buffer, or -1; and the base, N or GAP."""
    places, present = _places(fits)
    targets = strands.targets[fits["target"]]
    inside = present & (places >= targets["start"][:, None]) & (places < targets["end"][:, None])
    aligned = strands.bases[places]  # the padding is N
    aligned[~present] = GAP
    for part, columns in _COLUMNS_OF_PART.items():
        aligned[fits[part] == MISSING, columns] = N

    # The base before 1 belongs if the record starts with it, or if it is histidine tRNA's G.
    histidine = (aligned[:, columns_of(["-1", "34", "35", "36"])] == (G, G, U, G)).all(axis=1)
    inside[:, COLUMN["-1"]] &= histidine | (places[:, COLUMN["-1"]] == targets["start"])
    # So does CCA, or as much of it as the record has room for.
    inside[:, _TAIL] &= ((aligned[:, _TAIL] == (C, C, A)) | ~inside[:, _TAIL]).all(axis=1, keepdims=True)
    places[~inside] = -1
    return places, aligned


def _places(fits: Fits) -> tuple[Indices, NDArray[np.bool_]]:
    """For each fit and column: its place, and whether the fit has that column."""
    present = np.zeros((len(fits), len(LABELS) + 1), np.bool_)  # the spare column takes the shapes' -1
    rows = np.arange(len(fits))[:, None]
    present[rows, SHAPE_COLUMNS[fits["acceptor"]]] = True
    present[fits["d_arm"] == MISSING, _COLUMNS_OF_PART["d_arm"]] = False
    present[fits["t_arm"] == MISSING, _COLUMNS_OF_PART["t_arm"]] = False
    for part in _INNER_PARTS:
        present[rows, np.where(fits[part][:, None] == MISSING, -1, SHAPE_COLUMNS[fits[part]])] = True
    present = present[:, :-1]
    present[:, COLUMN["-1"]] = present[:, COLUMN["1"]]
    present[:, _TAIL] = present[:, [COLUMN["73"]]]

    # The labels are in the order of the molecule, so its bases are dealt out to them in turn.
    places = present.cumsum(axis=1) + (fits["start"] - 1 - present[:, COLUMN["-1"]])[:, None]
    spliced = np.flatnonzero(fits["intron_length"])
    after_intron = places[spliced] >= fits["intron_start"][spliced, None]
    places[spliced] += after_intron * fits["intron_length"][spliced, None]
    return places, present
