"""Align the Dus profiles to the places that the screen picked, and say what gene each holds."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from dihydro.dus.profiles import SUBFAMILIES, Profiles
from dihydro.dus.screen import RESIDUES, Matches, translate
from dihydro.sequences import COMPLEMENT, Bases, Batch, N, decode

State = Literal["intact", "damaged", "cut"]  # cut by a contig's end, or by a gap in a scaffold

MIN_BITS = 100  # other flavin enzymes score less
MIN_CUT_BITS = 60
CLEAR_RATIO = 1.5  # a subfamily is clear if its score is this many times the next one's
_MIN_PIECE_BITS = 5  # of a stretch that goes on from the rest of a gene in another frame
_SLACK = 300  # bases by which insertions and deletions may move a gene's parts from where a profile puts them
_GENE_BASES = 1000
_LOOSE_END = 25  # so many of a profile's last columns vary too much for their loss to be damage
_MIN_COVERAGE = 0.7  # the share of a profile that an intact gene aligns to
_MIN_ACROSS = 30  # bases on each side of the origin that show that a record is a circle
_STARTS, _STOPS = {"AUG", "GUG", "UUG"}, {"UAA", "UAG"}
_LETTERS = np.frombuffer(RESIDUES.encode(), np.uint8)


class DusGene(NamedTuple):
    """A Dus gene, placed by the stretch that aligns to its profile. Across an origin, `start > end`."""

    record: int
    start: int  # the leftmost base, from 1
    end: int
    strand: str
    subfamilies: tuple[str, ...]  # those that fit it about equally well, the best first
    state: State
    bits: float
    has_uga: bool  # an inner UGA, which is damage unless the organism reads it as an amino acid

    @property
    def subfamily(self) -> str | None:
        """The one subfamily that fits, or None if that is not clear."""
        return self.subfamilies[0] if len(self.subfamilies) == 1 else None


class _Window(NamedTuple):
    """One strand around a likely gene. Past an end of its record it goes round, as on a circle."""

    record: int
    reverse: bool
    start: int  # counted along that strand of the record, and so negative if it begins before the origin
    record_length: int
    bases: Bases


class _Piece(NamedTuple):
    """An alignment of one frame of a window to a profile. Ranges are half-open and count from 0."""

    start: int
    end: int
    first_column: int
    end_column: int
    bits: float

    @property
    def diagonal(self) -> int:
        """Where in the window the profile's first column would lie."""
        return self.start - 3 * self.first_column


def genes_at(batch: Batch, matches: list[Matches], profiles: Profiles) -> list[DusGene]:
    """The genes around the screen's matches to the Dus profiles, on the plus strand and on the minus."""
    windows = [window for reverse in (False, True) for window in _windows(batch, reverse, matches[reverse])]
    if not windows:
        return []
    candidates = map(partial(_gene_in, profiles=profiles), windows, _align(windows, profiles))
    genes: list[DusGene] = []
    for gene in sorted(filter(None, candidates), key=lambda gene: -gene.bits):
        if not any(_overlap(gene, better) for better in genes):
            genes.append(gene)
    return sorted(genes)


def _windows(batch: Batch, reverse: bool, matches: Matches) -> list[_Window]:
    windows: list[_Window] = []
    for record, diagonal in sorted(zip(matches.records.tolist(), matches.diagonals.tolist(), strict=True)):
        start = diagonal - _SLACK
        if windows and windows[-1].record == record and start - windows[-1].start < _SLACK:
            continue
        whole = batch.bases[batch.offsets[record] : batch.offsets[record + 1]]
        sites = np.arange(start, diagonal + _GENE_BASES + _SLACK) % len(whole)
        bases = COMPLEMENT[whole[::-1][sites]] if reverse else whole[sites]
        windows.append(_Window(record, reverse, start, len(whole), bases))
    return windows


def _align(windows: list[_Window], profiles: Profiles) -> list[list[list[_Piece]]]:
    """The pieces of each window, by subfamily."""
    from pyhmmer.easel import Alphabet, DigitalSequenceBlock, TextSequence
    from pyhmmer.plan7 import Pipeline

    alphabet = Alphabet.amino()
    frames = DigitalSequenceBlock(alphabet)
    for window in windows:
        letters = _LETTERS[translate(window.bases)].tobytes().decode()
        for frame in range(3):
            frames.append(TextSequence(name=str(len(frames)), sequence=letters[frame::3]).digitize(alphabet))

    pieces: list[list[list[_Piece]]] = [[[] for _ in SUBFAMILIES] for _ in windows]
    for subfamily, hmm in enumerate(profiles.hmms):
        # HMMER's later filters are loosened, to let through the short piece beyond a frameshift.
        pipeline = Pipeline(alphabet, F2=0.01, F3=0.01, T=_MIN_PIECE_BITS)
        for hit in pipeline.search_hmm(hmm.copy(), frames):
            number, frame = divmod(int(hit.name), 3)
            for domain in hit.domains:
                found = domain.alignment
                start, end = 3 * (found.target_from - 1) + frame, 3 * found.target_to + frame
                piece = _Piece(start, end, found.hmm_from - 1, found.hmm_to, domain.score)
                if piece.bits >= _MIN_PIECE_BITS and 0 <= piece.diagonal < 2 * _SLACK:
                    pieces[number][subfamily].append(piece)
    return pieces


def _gene_in(window: _Window, by_subfamily: list[list[_Piece]], profiles: Profiles) -> DusGene | None:
    totals = [sum(piece.bits for piece in pieces) for pieces in by_subfamily]
    ranked = np.argsort(totals)[::-1]
    pieces, bits = sorted(by_subfamily[ranked[0]]), totals[ranked[0]]
    if bits < MIN_CUT_BITS:
        return None
    state, has_uga = _state(window, pieces, profiles.hmms[ranked[0]].consensus)
    if bits < MIN_BITS and state != "cut":
        return None

    length = window.record_length
    first, last = window.start + pieces[0].start, window.start + pieces[-1].end - 1
    first, last = first % length, last % length
    if first > last and min(length - first, last + 1) < _MIN_ACROSS:  # an alignment that ran on by chance
        first, last = (first, length - 1) if length - first > last else (0, last)
        state = "cut"
    start, end = (length - last, length - first) if window.reverse else (first + 1, last + 1)
    fitting = tuple(SUBFAMILIES[each] for each in ranked if totals[each] * CLEAR_RATIO > bits)
    return DusGene(window.record, start, end, "+-"[window.reverse], fitting, state, round(bits, 1), has_uga)


def _state(window: _Window, pieces: list[_Piece], consensus: str) -> tuple[State, bool]:
    """Whether one reading frame holds the gene from its first conserved residue on, and if that has a UGA."""
    first, last, columns = pieces[0], pieces[-1], len(consensus)
    conserved = next(column for column, residue in enumerate(consensus) if residue.isupper())
    start = first.diagonal + 3 * conserved
    end = last.end + 3 * (columns - _LOOSE_END - last.end_column)
    text = decode(window.bases)
    codons = {text[site : site + 3] for site in range(start, end, 3)}
    upstream = (text[site : site + 3] for site in range(start, -1, -3))
    opener = next((codon for codon in upstream if codon in _STARTS | _STOPS), "AUG")
    if (
        all((piece.start - start) % 3 == 0 for piece in pieces)
        and first.first_column <= conserved
        and last.end_column >= _MIN_COVERAGE * columns
        and opener in _STARTS
        and not codons & _STOPS
    ):
        return "intact", "UGA" in codons
    passes_an_end = window.start + first.diagonal < 0 or window.start + end > window.record_length
    return "cut" if passes_an_end or N in window.bases[start:end] else "damaged", False


def _overlap(one: DusGene, other: DusGene) -> bool:
    """Whether the middle of one gene lies in the other. Two windows may show the same gene."""
    if one.record != other.record:
        return False
    middle = (one.start + one.end) // 2 if one.start < one.end else one.start
    if other.start < other.end:
        return other.start <= middle <= other.end
    return middle >= other.start or middle <= other.end
