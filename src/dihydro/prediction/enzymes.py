"""Which dihydrouridine synthase makes each site, and which sites a knock-out loses.

The makers of a site are the enzymes that may be responsible for it, as a bit for each of `ENZYMES`. The
site's enzyme is known if it has exactly one, and a knock-out loses it if it removes them all.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dihydro.dus.enzymes import Enzymes
from dihydro.prediction.columns import texts
from dihydro.sequences import Indices
from dihydro.trna.sprinzl import D_POSITIONS, E_COLI_ENZYMES, EUKARYOTE_ENZYMES, INTRON_COLUMN, columns_of

BACTERIAL_ENZYMES = tuple(sorted(set(E_COLI_ENZYMES.values())))
ENZYMES = (*sorted(set(EUKARYOTE_ENZYMES.values())), *BACTERIAL_ENZYMES)

Makers = NDArray[np.uint8]

# For each column, its place in D_POSITIONS. Any other column, and -1, picks a last entry that has no makers.
_POSITION_OF_COLUMN = np.full(INTRON_COLUMN + 1, len(D_POSITIONS))
_POSITION_OF_COLUMN[columns_of(D_POSITIONS)] = range(len(D_POSITIONS))
_SOLE_MAKER = np.full(1 << len(ENZYMES), -1)
_SOLE_MAKER[1 << np.arange(len(ENZYMES))] = range(len(ENZYMES))


def bits_of(enzymes: Iterable[str]) -> int:
    return sum(1 << ENZYMES.index(name) for name in set(enzymes))


def makers_by_position(enzymes: Mapping[str, Iterable[str]]) -> Makers:
    """The makers of each of D_POSITIONS, from the names of the enzymes that may act there."""
    return np.array([bits_of(enzymes.get(label, ())) for label in D_POSITIONS], np.uint8)


IN_CYTOSOL = makers_by_position({label: [name] for label, name in EUKARYOTE_ENZYMES.items()})
LIKE_E_COLI = makers_by_position({label: [name] for label, name in E_COLI_ENZYMES.items()})


def bacterial_makers(enzymes: Enzymes) -> Makers:
    """The makers of each of D_POSITIONS in a bacterium of which this much is known."""
    names = {label: [each.enzyme] for label, each in enzymes.activities.items() if each.enzyme}
    # Where it is open whether DusA is there, DusB may be doing its work.
    either = ["DusA", "DusB"] if enzymes.statuses["DusA"] == "unknown" else []
    return makers_by_position({"20": either, "20a": either} | names)


def makers_at(makers: Makers, molecules: Indices, columns: Indices) -> Makers:
    """The makers of some sites, from those of each gene and position. The molecule -1 is outside tRNA."""
    return np.pad(makers, (0, 1))[molecules, _POSITION_OF_COLUMN[columns]]


def enzyme_names(makers: Makers) -> pl.Series:
    """The name of each site's enzyme, where it is known."""
    return texts(ENZYMES, _SOLE_MAKER[makers])


def enzymes_by_position(makers: Makers) -> dict[str, str]:
    """The known enzymes of one gene or organism, by Sprinzl position."""
    return {
        label: ENZYMES[sole]
        for label, sole in zip(D_POSITIONS, _SOLE_MAKER[makers], strict=True)
        if sole >= 0
    }


def are_lost(makers: Makers, without: Iterable[str]) -> NDArray[np.bool_]:
    """Which sites a knock-out of these enzymes certainly loses."""
    return (makers != 0) & (makers | bits_of(without) == bits_of(without))


def lost_positions(makers: Makers, without: Iterable[str]) -> tuple[str, ...]:
    """The Sprinzl positions that one gene or organism loses in a knock-out."""
    return tuple(label for label, lost in zip(D_POSITIONS, are_lost(makers, without), strict=True) if lost)
