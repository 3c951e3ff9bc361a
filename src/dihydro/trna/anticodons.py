"""What an anticodon reads."""

import numpy as np
from numpy.typing import NDArray

from dihydro.lineages import LINEAGES
from dihydro.sequences import GENETIC_CODE, Bases, Indices, N, encode
from dihydro.trna.families import ROLES, bundled_families, family_scores
from dihydro.trna.profile import BIT
from dihydro.trna.sprinzl import COLUMN, columns_of

AMINO_ACIDS = (
    "Ala", "Arg", "Asn", "Asp", "Cys", "Gln", "Glu", "Gly", "His", "Ile", "Leu", "Lys", "Met", "Phe", "Pro",
    "Ser", "Thr", "Trp", "Tyr", "Val", "Sec", "Sup",
)  # fmt: skip
UNKNOWN = len(AMINO_ACIDS)
ANTICODON = columns_of(["34", "35", "36"])

# A tRNA that reads a stop is a suppressor.
_CODE = np.array(["ARNDCQEGHILKMFPSTWYVU*".index(letter) for letter in GENETIC_CODE])

# By lineage. Bacteria and their organelles put a formyl group on the first methionine.
_INITIATORS = np.array(["iMet" if lineage in ("eukaryote", "archaea") else "fMet" for lineage in LINEAGES])
_MIN_LOG_ODDS = 5 * BIT  # by how much another role must beat the elongator's: odds of 30 to 1
_MIN_PER_BASE = BIT  # for each base. A tRNA that scores less in every family is too unlike them to be judged


def isotypes(aligned: Bases) -> Indices:
    """The index in `AMINO_ACIDS` of each aligned tRNA under the standard code, or `UNKNOWN`."""
    anticodons = aligned[:, ANTICODON].astype(np.int64)
    read = _CODE[(3 - anticodons.clip(max=3)) @ (1, 4, 16)]
    read[aligned[:, COLUMN["5a"]] < N] = AMINO_ACIDS.index("Sec")
    return np.where((anticodons < N).all(axis=1), read, UNKNOWN)


def has_anticodon(aligned: Bases, anticodon: str) -> NDArray[np.bool_]:
    return np.asarray((aligned[:, ANTICODON] == encode(anticodon)).all(axis=1))


def amino_acids(aligned: Bases, mitochondrial: np.ndarray, bacterial: np.ndarray) -> Indices:
    """Like `isotypes`, with the common departures of mitochondria and mycoplasmas from the standard code."""
    read = isotypes(aligned)
    reads_uga = has_anticodon(aligned, "UCA") & (read == AMINO_ACIDS.index("Sup"))  # not Sec
    long_loop = aligned[:, COLUMN["32a"]] < N
    no_d_arm = aligned[:, COLUMN["10"]] > N
    for amino_acid, applies in {
        "Trp": reads_uga & (mitochondrial | bacterial),
        "Thr": has_anticodon(aligned, "UAG") & long_loop & mitochondrial,  # yeasts read CUN as Thr
        "Ser": has_anticodon(aligned, "UCU") & no_d_arm,  # invertebrates read AGR as Ser
    }.items():
        read[applies] = AMINO_ACIDS.index(amino_acid)
    return read


def isotype_names(aligned: Bases, carried: Indices, reduced: NDArray[np.bool_]) -> NDArray[np.object_]:
    """The names of what `amino_acids` gave, or None, with iMet, fMet and Ile2 told from elongator Met.

    An animal's mitochondrion has one tRNA-Met for both jobs, so a `reduced` one keeps that name.
    """
    names = np.array([*AMINO_ACIDS, None], object)[carried]
    rows = np.flatnonzero(has_anticodon(aligned, "CAU") & ~reduced)
    if not len(rows):
        return names
    scores = family_scores(aligned[rows], bundled_families())
    elongator, initiator, isoleucine = (scores[:, :, ROLES.index(role)] for role in ("Met", "Ini", "Ile2"))
    needed = np.maximum(
        elongator.max(axis=1) + _MIN_LOG_ODDS, _MIN_PER_BASE * (aligned[rows] < N).sum(axis=1)
    )
    isoleucine = np.delete(isoleucine, LINEAGES.index("eukaryote"), axis=1).max(axis=1)  # whose Ile has UAU
    names[rows[isoleucine > needed]] = "Ile2"
    initiating = initiator.max(axis=1) > np.maximum(needed, isoleucine)
    names[rows[initiating]] = _INITIATORS[initiator[initiating].argmax(axis=1)]
    return names
