"""The features of the `window` recipe: the exact motif at the site, and loosely placed words around it.

Each count is divided by the square root of the number of words counted. Its spread then does not grow with
the stretch that it covers, so a linear model can weigh all of these with one penalty.
"""

import numpy as np
from numpy.typing import NDArray

from dihydro.features.windows import Block, Features, count_codes, kmer_names
from dihydro.kernels import kernel
from dihydro.sequences import Bases, Indices, N

CORE_OFFSETS = range(-2, 5)
GAPS = range(1, 8)

_WORDS = {k: kmer_names(k) for k in (1, 2, 3)}
_CORE = [
    (k, offset, code)
    for k in _WORDS
    for offset in CORE_OFFSETS[: len(CORE_OFFSETS) - k + 1]
    for code in range(4**k)
]
# How much a triplet looks like a codon: genes favour purine-any-pyrimidine, and a stop all but rules it out.
_CODON_SCORES = np.array(
    [-3 if word in ("UAA", "UAG", "UGA") else word[0] in "AG" and word[2] in "CU" for word in _WORDS[3]]
    + [0],
    np.int16,
)

CORE_NAMES = [f"{offset:+d}_{_WORDS[k][code]}" for k, offset, code in _CORE]
THIRDS_NAMES = [f"{third}_{word}" for third in ("left", "middle", "right") for word in _WORDS[3]]
CODON_NAMES = _WORDS[3]
GAP_NAMES = [f"{pair[0]}{'N' * gap}{pair[1]}" for gap in GAPS for pair in _WORDS[2]]
_CORE_TABLE = np.array(_CORE)


def core(block: Block, wanted: Indices, out: Features) -> None:
    """Whether each 1-mer, 2-mer and 3-mer starts at each offset from the site."""
    sizes, offsets, codes = _CORE_TABLE[wanted].T
    for k in _WORDS:
        rows = np.flatnonzero(sizes == k)
        _match(block.kmers(k), offsets[rows] + block.length // 2, codes[rows], rows, out)


def thirds(block: Block, wanted: Indices, out: Features) -> None:
    """The 3-mers in each third of the window."""
    _tally(np.array_split(block.kmers(3), 3), 64, wanted, out)


def codons(block: Block, wanted: Indices, out: Features) -> None:
    """The 3-mers in the reading frame that looks most like a gene's."""
    triplets = block.kmers(3)
    chosen = np.empty((len(triplets) // 3, block.size), np.uint8)
    _choose_frame(triplets, _CODON_SCORES, chosen)
    _tally([chosen], 64, wanted, out)


def gaps(block: Block, wanted: Indices, out: Features) -> None:
    """The pairs of bases that have 1 to 7 others between them."""
    first = np.where(block.bases < N, block.bases * 4, 16).astype(np.uint8)
    second = np.where(block.bases < N, block.bases, 16).astype(np.uint8)
    _tally([first[: -gap - 1] + second[gap + 1 :] for gap in GAPS], 16, wanted, out)


def _tally(stretches: list[Bases], words: int, wanted: Indices, out: Features) -> None:
    """Feature `i` counts the code `i % words` in stretch `i // words`."""
    cuts = wanted.searchsorted(np.arange(len(stretches) + 1) * words)
    for codes, low, high in zip(stretches, cuts, cuts[1:], strict=False):
        factors = np.full(words, 1 / np.sqrt(max(len(codes), 1)), np.float32)
        count_codes(codes, wanted[low:high] % words, factors, out[low:high])


@kernel
def _match(kmers: Bases, positions: Indices, codes: Indices, rows: Indices, out: Features) -> None:
    for i in range(len(rows)):
        row, position, code = rows[i], positions[i], np.uint8(codes[i])
        inside = 0 <= position < len(kmers)
        for site in range(out.shape[1]):
            out[row, site] = inside and kmers[position, site] == code


@kernel
def _choose_frame(triplets: Bases, scores: NDArray[np.int16], out: Bases) -> None:
    for site in range(out.shape[1]):
        best, best_total = 0, -np.inf
        for frame in range(3):
            total = 0
            for codon in range(len(out)):
                total += scores[triplets[3 * codon + frame, site]]
            if total > best_total:
                best, best_total = frame, total
        for codon in range(len(out)):
            out[codon, site] = triplets[3 * codon + best, site]
