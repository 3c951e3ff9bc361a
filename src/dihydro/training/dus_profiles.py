"""Build the profiles of the Dus subfamilies and of the marker genes, from Swiss-Prot and whole genomes."""

import io
import re
from collections.abc import Iterable, Mapping
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from Bio import SeqIO
from numpy.typing import NDArray
from pyhmmer import hmmalign
from pyhmmer.easel import Alphabet, DigitalMSA, DigitalSequenceBlock, TextMSA, TextSequence
from pyhmmer.plan7 import HMM, Background, Builder, Pipeline
from safetensors.numpy import save_file

from dihydro.dus.genes import CLEAR_RATIO, MIN_BITS
from dihydro.dus.profiles import MARKERS, PROFILES_FILE, SUBFAMILIES
from dihydro.dus.screen import MAX_DROP, RESIDUES, SCORE_PER_BIT, SEED_RESIDUES, translate
from dihydro.formats.reader import read_sequences
from dihydro.sequences import COMPLEMENT, A, G, U
from dihydro.training.datasets.downloads import SOURCES, fetch

_MOLLICUTES = ("Mycoplasma", "Hepatoplasmataceae")
_GENOMES = "genomes/prokaryotes/"
_ANNOTATED = _GENOMES + "Hepatoplasmataceae_AP027078.gb"  # names the markers
_MIN_ORF_RESIDUES = 150
_MARKER_SEQUENCES = 6.0  # an alignment's weight against the prior. HMMER's own is too low for short matches
_MARKER_COLUMNS = 60  # a marker is known by its best conserved stretch
# The bits that a match needs, and the share of random words that are seeds, for each profile.
_DUS_BITS, _DUS_SEEDS = 26, 5e-3
_MARKER_BITS, _MARKER_SEEDS = 45, 2e-4

_AMINO: Any = Alphabet.amino()
_BACKGROUND = np.asarray(Background(_AMINO).residue_frequencies)


class Protein(NamedTuple):
    genus: str
    sequence: str


class Family(NamedTuple):
    """Proteins to build a profile from, and a first profile to align them by."""

    guide: HMM
    members: list[Protein]


def rebuild_dus_profiles() -> Path:
    save_file(profile_arrays(gather_families()), PROFILES_FILE)
    return PROFILES_FILE


def gather_families() -> dict[str, Family]:
    """The subfamilies and the markers, each with its members in the complete genomes."""
    proteins = [protein for name in SOURCES if _is_complete_genome(name) for protein in _open_frames(name)]
    return _subfamilies(proteins) | _markers(proteins)


def profile_arrays(families: Mapping[str, Family], without: Iterable[str] = ()) -> dict[str, NDArray[Any]]:
    """What `Profiles` holds, built from all members but those of the genera `without`."""
    hmm_file, left_out = io.BytesIO(), set(without)
    emissions = []
    for name, family in families.items():
        members = [member for member in family.members if member.genus not in left_out]
        alignment = _align(name, family.guide, members)
        if name in SUBFAMILIES:
            hmm = _build(alignment)
            hmm.write(hmm_file)
            emissions.append(np.asarray(hmm.match_emissions)[1:])
        else:
            emissions.append(_best_conserved(_build(alignment, effective_number=_MARKER_SEQUENCES)))
    return _screen_arrays(emissions) | {"hmm_file": np.frombuffer(hmm_file.getvalue(), np.uint8)}


def _is_complete_genome(name: str) -> bool:
    return name.startswith(_GENOMES) and not name.startswith(_GENOMES + "MAG_")


def _open_frames(name: str) -> list[Protein]:
    """Every long stretch between two stop codons, in all six frames."""
    genus, letters = Path(name).name.partition("_")[0], np.frombuffer(RESIDUES.encode(), np.uint8)
    bases = np.concatenate([batch.bases for batch in read_sequences(fetch(name), batch_bases=10**8)])
    proteins = []
    for strand in (bases, COMPLEMENT[bases[::-1]]):
        residues = letters[translate(strand)]
        if genus not in _MOLLICUTES:
            residues[(strand[:-2] == U) & (strand[1:-1] == G) & (strand[2:] == A)] = ord("X")
        for frame in range(3):
            found = re.findall(f"[^X]{{{_MIN_ORF_RESIDUES},}}", residues[frame::3].tobytes().decode())
            proteins += [Protein(genus, sequence) for sequence in found]
    return proteins


def _subfamilies(proteins: list[Protein]) -> dict[str, Family]:
    """Swiss-Prot's members of each subfamily, and those of the genomes that clearly fit it best."""
    families, block = {}, _block(proteins)
    bits = np.zeros((len(proteins), len(SUBFAMILIES)))
    for column, name in enumerate(SUBFAMILIES):
        # The two files are separate alignments, which share most of their proteins.
        first, second = (_swiss_prot(f"dus-proteins/{file}.aln", name) for file in ("DusB", "DusA"))
        rows = [TextSequence(name=accession, sequence=row.sequence) for accession, row in first.items()]
        members = [Protein(genus, row.replace("-", "")) for genus, row in (first | second).values()]
        guide = _build(TextMSA(name=name, sequences=rows).digitize(_AMINO))
        guide = _build(_align(name, guide, members))
        families[name] = Family(guide, members)
        for hit in Pipeline(_AMINO).search_hmm(guide, block):
            bits[int(hit.name), column] = hit.score
    runner_up, best = np.sort(bits)[:, -2:].T
    for row in np.flatnonzero((best >= MIN_BITS) & (best >= CLEAR_RATIO * runner_up)):
        families[SUBFAMILIES[bits[row].argmax()]].members.append(proteins[row])
    return families


def _swiss_prot(file: str, subfamily: str) -> dict[str, Protein]:
    """A subfamily's rows of an alignment, by accession. Their headers say where they make D."""
    rows = {}
    for record in SeqIO.parse(fetch(file), "fasta"):
        header = record.description
        named = "DusA" if "(20/20a)" in header else "DusC" if "(16)" in header else "DusB"
        if "tRNA-dihydrouridine" in header and named == subfamily:
            rows[record.id] = Protein(re.findall(r"organism=\[?(\w+)", header)[0], str(record.seq))
    return rows


def _markers(proteins: list[Protein]) -> dict[str, Family]:
    """Each genus's best match to each marker, by two rounds of search from an annotated protein."""
    features = [each.qualifiers for each in SeqIO.read(fetch(_ANNOTATED), "genbank").features]
    annotated = {
        each["gene"][0]: each["translation"][0] for each in features if {"gene", "translation"} <= set(each)
    }
    families, block = {}, _block(proteins)
    for name in MARKERS:
        query = TextSequence(name=name, sequence=annotated[name]).digitize(_AMINO)
        guide = Builder(_AMINO).build(query, Background(_AMINO))[0]
        for _ in range(2):
            hits = Pipeline(_AMINO, E=1e-20, F1=2e-3, F2=1e-6, F3=1e-8).search_hmm(guide, block)
            best = {protein.genus: protein for protein in [proteins[int(hit.name)] for hit in hits][::-1]}
            members = list(best.values())
            guide = _build(_align(name, guide, members))
        families[name] = Family(guide, members)
    return families


def _best_conserved(hmm: Any) -> NDArray[np.float32]:
    """The emissions of the stretch in which a member is expected to score most, if it may have no gap."""
    emissions = np.asarray(hmm.match_emissions)[1:]
    gapless = np.asarray(hmm.transition_probabilities)[1:, 0]  # from one match to the next
    information = (emissions * np.log2(emissions / _BACKGROUND)).sum(axis=1)
    windows = partial(np.lib.stride_tricks.sliding_window_view, window_shape=_MARKER_COLUMNS)
    expected = windows(information).sum(axis=1) * windows(gapless).prod(axis=1)
    return emissions[expected.argmax() :][:_MARKER_COLUMNS]


def _screen_arrays(emissions: list[NDArray[np.float32]]) -> dict[str, NDArray[Any]]:
    barrier = np.full((1, len(RESIDUES)), -MAX_DROP)
    scores, thresholds, starts = [barrier], [0], []
    seeds: dict[int, int] = {}
    for number, columns in enumerate(emissions):
        bits, share = (_DUS_BITS, _DUS_SEEDS) if number < len(SUBFAMILIES) else (_MARKER_BITS, _MARKER_SEEDS)
        odds = np.log2(columns / _BACKGROUND)
        starts.append(len(thresholds))
        seeds = {word: starts[-1] + column for word, column in _seeds(odds, share).items()} | seeds
        with_stop = np.column_stack([odds, odds.min(axis=1)])
        scores += [np.round(SCORE_PER_BIT * with_stop).clip(min=-MAX_DROP), barrier]
        thresholds += [bits * SCORE_PER_BIT] * (len(columns) + 1)
    return {
        "scores": np.concatenate(scores).astype(np.int8),
        "starts": np.array(starts, np.int64),
        "thresholds": np.array(thresholds, np.int64),
        "seed_words": np.array(list(seeds), np.int32),
        "seed_columns": np.array(list(seeds.values()), np.int16),
    }


def _seeds(odds: NDArray[np.float32], share: float) -> dict[int, int]:
    """The words that fit a profile best, up to a share of random words, each with its column."""
    chance = reduce(np.multiply.outer, [_BACKGROUND] * SEED_RESIDUES)
    best, columns = np.full(chance.shape, -np.inf, np.float32), np.zeros(chance.shape, np.int64)
    for column in range(len(odds) - SEED_RESIDUES + 1):
        scores = reduce(np.add.outer, odds[column : column + SEED_RESIDUES])
        columns[scores > best] = column
        best = np.maximum(best, scores)
    ranked = np.argsort(-best, axis=None, kind="stable")
    chosen = np.unravel_index(ranked[np.cumsum(chance.flat[ranked]) <= share], chance.shape)
    words = np.ravel_multi_index(chosen, (len(RESIDUES),) * SEED_RESIDUES)
    return dict(zip(words.tolist(), columns[chosen].tolist(), strict=True))


def _block(proteins: list[Protein]) -> DigitalSequenceBlock:
    """The proteins as HMMER takes them, each named by its index."""
    texts = (TextSequence(name=str(index), sequence=each.sequence) for index, each in enumerate(proteins))
    return DigitalSequenceBlock(_AMINO, [text.digitize(_AMINO) for text in texts])


def _align(name: str, guide: HMM, proteins: list[Protein]) -> Any:
    alignment = hmmalign(guide, _block(proteins), trim=True, digitize=True, cpus=1)
    alignment.name = name
    return alignment


def _build(alignment: DigitalMSA, **settings: Any) -> Any:  # an HMM, whose type stub lacks its arrays
    hmm = Builder(_AMINO, **settings).build_msa(alignment, Background(_AMINO))[0]
    hmm.creation_time = hmm.command_line = None  # so that the file is the same each time
    return hmm
