"""What makes a mitochondrion an animal's, and the 22 tRNAs that it has."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from dihydro.sequences import Indices, N, encode

# The anticodons of each isotype. The codes of animal groups differ in what some read, but not in these sets.
ISOTYPES = {
    "Ala": "NGC", "Arg": "NCG", "Asn": "RUU", "Asp": "RUC", "Cys": "RCA", "Gln": "YUG", "Glu": "YUC",
    "Gly": "NCC", "His": "RUG", "Ile": "RAU", "Leu1": "NAG", "Leu2": "YAA", "Lys": "YUU", "Met": "YAU",
    "Phe": "RAA", "Pro": "NGG", "Ser1": "NCU", "Ser2": "NGA", "Thr": "NGU", "Trp": "YCA", "Tyr": "RUA",
    "Val": "NAC",
}  # fmt: skip
ANY_ISOTYPE = len(ISOTYPES)

# The groups whose tRNAs have scores of their own. A genome belongs to the first that its taxonomy names.
CLADES = ("Chordata", "Deuterostomia", "Nematoda", "Ecdysozoa", "Spiralia")
ANY_CLADE = len(CLADES)


def _isotypes_by_anticodon() -> Indices:
    table = np.full((N + 1,) * 3, ANY_ISOTYPE)
    wobble = {"N": "ACGU", "R": "AG", "Y": "CU"}
    for isotype, anticodon in enumerate(ISOTYPES.values()):
        for bases in product(wobble[anticodon[0]], *anticodon[1:]):
            table[tuple(encode("".join(bases)))] = isotype
    return table


ISOTYPE_OF = _isotypes_by_anticodon()  # [base 34, base 35, base 36]


def in_animal_mitochondrion(reduced: NDArray[np.bool_], sources: Indices) -> NDArray[np.bool_]:
    """Which mitochondrial tRNAs are an animal's: those of a source where half or more are reduced.

    `reduced` is the field of `Cloverleaves`, and `sources` numbers each tRNA's species or genome from 0.
    """
    return np.asarray(2 * np.bincount(sources, reduced) >= np.bincount(sources))[sources]
