"""Families of tRNAs: what those of one lineage and one role are like, position by position.

The search's scores say whether a stretch is a cloverleaf at all. These say which family it is nearest to.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from dihydro.sequences import Bases, Indices, N
from dihydro.trna.profile import Scores
from dihydro.trna.sprinzl import GAP, PAIRS, columns_of, run

FAMILIES_FILE = Path(__file__).with_name("families.safetensors")

# The amino acids, and the two other tRNAs that have methionine's anticodon. Modified, Ile2 reads AUA.
ROLES = (
    "Ala", "Arg", "Asn", "Asp", "Cys", "Gln", "Glu", "Gly", "His", "Ile", "Leu", "Lys", "Met", "Phe", "Pro",
    "Ser", "Thr", "Trp", "Tyr", "Val", "Ini", "Ile2",
)  # fmt: skip

_PAIRED = [label for label in run(1, 73) if label in PAIRS]
_PARTNERS = [PAIRS[label] for label in _PAIRED]
# With 17a, 20a, 20b and the first base of a long variable arm, which most tRNAs lack.
_UNPAIRED = [*(label for label in run(1, 73) if label not in _PAIRED + _PARTNERS), "17a", "20a", "20b", "e11"]
_CODES = np.array([*range(N), GAP], np.uint8)


class Families(NamedTuple):
    """Log-odds against random sequence, by lineage and role. An absent base has its log-probability."""

    unpaired: Scores  # [lineage, role, position, A C G U or absent]
    pairs: Scores  # [lineage, role, pair, 4 × 5′ base + 3′ base]


class OneHot(NamedTuple):
    """Aligned tRNAs in one-hot form, each laid out like a family of `Families`. An unknown base is all 0."""

    unpaired: NDArray[np.bool_]
    pairs: NDArray[np.bool_]

    @classmethod
    def of(cls, aligned: Bases) -> "OneHot":
        five_prime, three_prime = (aligned[:, columns_of(side), None] for side in (_PAIRED, _PARTNERS))
        first, second = np.divmod(np.arange(N * N), N)
        return cls(
            aligned[:, columns_of(_UNPAIRED), None] == _CODES, (five_prime == first) & (three_prime == second)
        )


@cache
def bundled_families() -> Families:
    return Families(**load_file(FAMILIES_FILE))


def family_scores(aligned: Bases, families: Families) -> Indices:
    """The score of each aligned tRNA in each family, indexed by tRNA, lineage and role."""
    # Not a matrix product: BLAS would start threads that spin on, and slow down ours.
    unpaired, pairs = (
        np.einsum("tpb,lrpb->tlr", one_hot.astype(np.int32), scores.astype(np.int32))
        for one_hot, scores in zip(OneHot.of(aligned), families, strict=True)
    )
    return np.asarray(unpaired + pairs, np.int64)
