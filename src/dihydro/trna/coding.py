"""Tell which records are coding sequences: one reading frame from a start codon to its first stop."""

import numpy as np
from numpy.typing import NDArray

from dihydro.formats.sequences.batching import UNCUT_BASES
from dihydro.kernels import kernel
from dihydro.sequences import A, Bases, Batch, G, Indices, U

SHORTEST = 102  # longer than any mature tRNA, so none is taken for a coding sequence by chance


@kernel
def _mark(bases: Bases, offsets: Indices, coding: NDArray[np.bool_]) -> None:
    for record in range(len(coding)):
        at, end = offsets[record], offsets[record + 1]
        if coding[record] and bases[at] == A and bases[at + 1] == U and bases[at + 2] == G:
            while at < end:
                rest = 5 * bases[at + 1] + bases[at + 2]
                if (bases[at] == U) & ((rest == 5 * A + A) | (rest == 5 * A + G) | (rest == 5 * G + A)):
                    break
                at += 3
        coding[record] &= at == end - 3


def coding_records(batch: Batch) -> NDArray[np.bool_]:
    sizes = np.diff(batch.offsets)
    coding = (sizes % 3 == 0) & (sizes >= SHORTEST) & (sizes < UNCUT_BASES)
    coding[batch.cut_records] = False
    _mark(batch.bases, batch.offsets, coding)
    return coding
