"""A fast search of all six frames for stretches that are like a profile, by seed and ungapped extension.

It is the method of BLAST (Altschul et al., J Mol Biol 1990, 215:403). It finds the marker genes, and the few
places that are worth HMMER's time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel
from dihydro.sequences import COMPLEMENT, GENETIC_CODE, LETTERS, Bases, Batch, Indices, N

Residues = NDArray[np.uint8]  # indices in RESIDUES

RESIDUES = "ACDEFGHIKLMNPQRSTVWYX"  # in HMMER's order. X is a stop, or a codon with an unknown base
SEED_RESIDUES = 4
SCORE_PER_BIT = 8
MAX_DROP = 12 * SCORE_PER_BIT  # an extension ends when it falls this far below its best score
# A quarter or more of a prokaryote's windows of this many codons have a frame with no stop.
_OPEN_CODONS, _SAMPLED_WINDOWS, _MIN_OPEN = 200, 64, 0.1
_RESIDUE_COUNT, _BASE_COUNT = len(RESIDUES), len(LETTERS)


def _codon_tables() -> tuple[Residues, Residues]:
    """The residue of three bases on the plus and on the minus strand. UGA is Trp, as in Mollicutes."""
    plus = np.full((_BASE_COUNT,) * 3, RESIDUES.index("X"), np.uint8)
    standard = [RESIDUES.index(letter) for letter in GENETIC_CODE.replace("*", "X")]
    plus[:N, :N, :N] = np.reshape(standard, (N, N, N))
    plus[tuple(map(LETTERS.index, "UGA"))] = RESIDUES.index("W")
    return plus, plus[np.ix_(COMPLEMENT, COMPLEMENT, COMPLEMENT)].T.copy()


CODONS, _MINUS_CODONS = _codon_tables()


class Screen(NamedTuple):
    """Profiles laid end to end. Before and after each is a column that ends any extension."""

    scores: NDArray[np.int8]  # [column, residue]
    starts: Indices  # each profile's first column
    thresholds: Indices  # [column]: the score that a match needs
    seeds: NDArray[np.int16]  # [word of SEED_RESIDUES]: the column where it fits best, or 0 for no seed


class Matches(NamedTuple):
    """Stretches of one strand that are like a profile. A stretch is listed once for each seed in it."""

    records: Indices
    profiles: Indices
    diagonals: Indices  # where the profile's first column would lie, counted along that strand of the record

    def take(self, rows: NDArray[np.bool_]) -> "Matches":
        return Matches(*(values[rows] for values in self))


def translate(bases: Bases, reverse: bool = False) -> Residues:
    """The residue of the codon that starts at each base of a strand, so a frame is every third one."""
    return _translate(bases, (_MINUS_CODONS if reverse else CODONS).ravel(), reverse)


def find_matches(batch: Batch, reverse: bool, screen: Screen) -> Matches:
    """Search the three frames of one strand."""
    residues = translate(batch.bases, reverse)
    sites, words = _find_seeds(residues, screen.seeds)
    columns = screen.seeds[words[sites]].astype(np.int64)
    matched = _extend(residues, sites, columns, screen.scores) >= screen.thresholds[columns]
    sites, columns = sites[matched], columns[matched]
    profiles = np.searchsorted(screen.starts, columns, side="right") - 1
    records = batch.records_of(len(batch.bases) - 1 - sites if reverse else sites)
    before = len(batch.bases) - batch.offsets[records + 1] if reverse else batch.offsets[records]
    return Matches(records, profiles, sites - before - 3 * (columns - screen.starts[profiles]))


def lacks_genes(bases: Bases) -> bool:
    """Whether a sample of a long sequence has far too few open reading frames for a prokaryote's DNA."""
    starts = np.linspace(0, len(bases) - 3 * _OPEN_CODONS, _SAMPLED_WINDOWS).astype(np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(bases, 3 * _OPEN_CODONS)[starts]
    is_open = (windows == N).any(axis=1)  # a gap may hide anything
    for codons in (CODONS, _MINUS_CODONS):
        residues = _translate(np.pad(windows.ravel(), (0, 2)), codons.ravel(), False)
        stops = (residues == RESIDUES.index("X")).reshape(_SAMPLED_WINDOWS, _OPEN_CODONS, 3)
        by_frame = stops.transpose(0, 2, 1).copy()
        is_open |= ~np.all(np.any(by_frame, axis=2), axis=1)
    return bool(is_open.mean() < _MIN_OPEN)


@kernel
def _translate(bases: Bases, codons: Residues, reverse: bool) -> Residues:
    residues = np.empty(max(len(bases) - 2, 0), np.uint8)
    first, second, third = bases, bases[1:], bases[2:]
    for site in range(len(residues)):
        at = np.uint64(len(residues) - 1 - site if reverse else site)  # unsigned indices are faster
        residues[site] = (first[at] * _BASE_COUNT + second[at]) * _BASE_COUNT + third[at]
    for site in range(len(residues)):
        residues[site] = codons[residues[site]]
    return residues


@kernel
def _find_seeds(residues: Residues, seeds: NDArray[np.int16]) -> tuple[Indices, NDArray[np.uint32]]:
    """The sites of the seeds, and the word that starts at every site."""
    words = np.empty(max(len(residues) - 3 * (SEED_RESIDUES - 1), 0), np.uint32)
    first, second, third, fourth = residues, residues[3:], residues[6:], residues[9:]
    for site in range(len(words)):
        pair = first[site] * _RESIDUE_COUNT + second[site]
        words[site] = (pair * _RESIDUE_COUNT + third[site]) * _RESIDUE_COUNT + fourth[site]
    sites, count = np.empty(len(words), np.int64), np.uint64(0)
    for site in range(len(words)):  # with no branch, which the processor could not foresee
        sites[count] = site
        count += np.uint64(seeds[words[site]] > 0)
    return sites[:count], words


@kernel
def _extend(residues: Residues, sites: Indices, columns: Indices, scores: NDArray[np.int8]) -> Indices:
    """The score of the best stretch with no gap around each seed."""
    totals = np.empty(len(sites), np.int64)
    for seed in range(len(sites)):
        total = 0
        for step, offset in ((1, 0), (-1, -1)):
            column, site, score, best = columns[seed] + offset, sites[seed] + 3 * offset, 0, 0
            while 0 <= site < len(residues) and score > best - MAX_DROP:
                score += scores[np.uint64(column), residues[np.uint64(site)]]
                best = max(best, score)
                column, site = column + step, site + 3 * step
            total += best
        totals[seed] = total
    return totals
