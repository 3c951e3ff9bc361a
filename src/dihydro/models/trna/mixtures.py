"""Tell whether a set of tRNAs can be one organism's.

An organism has about one family of tRNAs for each anticodon, and two organisms have nearly two. Families are
told apart by compensatory changes, in which a pair in a stem becomes another Watson-Crick pair. Those build
up between species, but seldom come from sequencing errors or from the decay of a mammal's spare genes.
"""

from typing import NamedTuple

import numpy as np

from dihydro.features.sums import Doubles
from dihydro.kernels import kernel
from dihydro.sequences import A, Bases, Indices, N, U
from dihydro.trna.anticodons import ANTICODON, has_anticodon
from dihydro.trna.sprinzl import PAIRS, columns_of

_FIVE_PRIME_SIDES, _THREE_PRIME_SIDES = columns_of(PAIRS), columns_of(PAIRS.values())
_FAMILIES_WITH_CAU = 3  # the initiator, the elongator Met and Ile2


class Variety(NamedTuple):
    """Of each group of molecules."""

    anticodons: Indices  # how many distinct ones it has
    families: Doubles  # how many it has for each that those anticodons would explain


def variety_of(aligned: Bases, groups: Indices, group_count: int, max_changes: int) -> Variety:
    has_one = (aligned[:, ANTICODON] < N).all(axis=1)
    aligned, groups = aligned[has_one], groups[has_one]
    expected = np.zeros((group_count, N, N, N), np.uint8)
    expected[groups, *aligned[:, ANTICODON].T] = np.where(
        has_anticodon(aligned, "CAU"), _FAMILIES_WITH_CAU, 1
    )

    left, right = aligned[:, _FIVE_PRIME_SIDES], aligned[:, _THREE_PRIME_SIDES]
    pairs = np.where(left + right == A + U, left, np.uint8(N))  # C + G has the same sum
    # The best-paired molecules found the families, and the order of the input plays no part.
    spelled = np.einsum("mp,p->m", pairs, (N + 1) ** np.arange(len(PAIRS)))
    order = np.lexsort([spelled, (pairs == N).sum(axis=1), groups])
    families = np.zeros(group_count)
    _count_families(np.ascontiguousarray(pairs[order]), groups[order], max_changes, families)
    flat = expected.reshape(group_count, N**3)
    return Variety(np.count_nonzero(flat, axis=1), families / flat.sum(axis=1).clip(1))


@kernel
def _count_families(pairs: Bases, groups: Indices, max_changes: int, families: Doubles) -> None:
    """Greedy clustering, as in CD-HIT: a molecule that is unlike every founder so far founds a family."""
    founders = np.empty(len(pairs), np.int64)
    for row in range(len(pairs)):
        count = int(families[groups[row]])
        for founder in founders[:count]:
            changes = 0
            for pair in range(pairs.shape[1]):
                ours, theirs = pairs[row, pair], pairs[founder, pair]
                changes += (ours != theirs) & (ours != N) & (theirs != N)
            if changes <= max_changes:
                break
        else:
            founders[count] = row
            families[groups[row]] += 1
