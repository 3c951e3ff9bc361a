"""Finding the tRNAs of mitochondria and plastids from bare sequence, beside ARAGORN."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

from benchmarks.common import SHARED
from dihydro.sequences import Batch
from dihydro.training.profile_estimation import estimate_parameters
from dihydro.training.profile_estimation.sources import read_alignment, read_animal_genes
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves
from dihydro.trna.profile import build_profile
from dihydro.trna.search import Scoring
from dihydro.trna.sprinzl import LABELS

HUMAN = SHARED / "data/mitogenomes/Homo_sapiens_mitochondrion.gb"


class Gene(NamedTuple):
    reverse: bool
    bases: frozenset[int]  # of its exons, 0-based


class Tally(NamedTuple):
    genes: int
    found: int
    others: int  # hits that are no annotated gene
    flipped: int  # of those found, how many on the strand opposite to the annotation's


def mitogenomes() -> list[SeqRecord]:
    return [SeqIO.read(path, "genbank") for path in sorted(SHARED.glob("data/mitogenomes/*.gb"))]


def genus_of(genome: SeqRecord) -> str:
    return genome.annotations["organism"].split()[0]


def annotated(genome: SeqRecord) -> list[Gene]:
    places = [feature.location for feature in genome.features if feature.type == "tRNA"]
    return [Gene(place.strand == -1, frozenset(place)) for place in places]


def genes_of(found: Cloverleaves) -> list[Gene]:
    found = found.take(~found.pseudogene)
    return [
        Gene(bool(r), frozenset(sites[sites >= 0].tolist()))
        for r, sites in zip(found.reverse, found.sites, strict=True)
    ]


def same_place(one: Gene, other: Gene, share: float = 0.5) -> bool:
    return len(one.bases & other.bases) > share * max(len(one.bases), len(other.bases))


def tally(genes: list[Gene], hits: list[Gene], share: float = 0.5) -> Tally:
    """A gene is found if it and a hit share over `share` of their bases."""
    strands = [{hit.reverse for hit in hits if same_place(gene, hit, share)} for gene in genes]
    found = sum(map(bool, strands))
    flipped = sum(own == {not gene.reverse} for gene, own in zip(genes, strands, strict=True))
    return Tally(len(genes), found, len(hits) - found, flipped)


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*np.sum(list(tallies), axis=0).tolist())


def search(genome: SeqRecord, scoring: Scoring | None = None) -> Cloverleaves:
    return find_cloverleaves(Batch.of([str(genome.seq)]), scoring=scoring)


def scoring_without(genera: Iterable[str]) -> dict[str, Scoring]:
    """For each genus, scores that were estimated with none of its tRNAs, from any source."""
    trnas, genes = read_alignment(), read_animal_genes()
    return {
        genus: Scoring.of(
            build_profile(
                estimate_parameters(
                    [trna for trna in trnas if trna.genus != genus],
                    [gene for gene in genes if gene.genus != genus],
                )
            )
        )
        for genus in genera
    }


def human_numbering(scoring: Scoring | None = None) -> tuple[int, int]:
    """Of the bases of the 22 human genes, how many are numbered as Suzuki et al. do."""
    genome = SeqIO.read(HUMAN, "genbank")
    with (SHARED / "genomes/human/mt_seq_to_sprinzl.tsv").open() as file:
        theirs = defaultdict(list)
        for row in csv.DictReader(file, delimiter="\t"):
            if row["sprinzl"] not in ("-1", "74", "75", "76"):  # these are added after transcription
                theirs[row["id"].replace("MT-T", "TRN")].append(row["sprinzl"].lower())
    found = search(genome, scoring)
    rows, columns = np.nonzero(found.sites >= 0)
    ours = {(found.reverse[r], found.sites[r, c]): LABELS[c] for r, c in zip(rows, columns, strict=True)}
    same = [
        ours.get((feature.location.strand == -1, place)) == label
        for feature in genome.features
        if feature.type == "tRNA"
        for place, label in zip(feature.location, theirs[feature.qualifiers["gene"][0]], strict=False)
    ]
    return sum(same), len(same)
