"""Finding the tRNAs of mitochondria and plastids from bare sequence, beside ARAGORN."""

import csv
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

import dihydro
from benchmarks.common import SHARED, Row, quietly, race_on_one_thread
from benchmarks.trna_accuracy import share_row
from dihydro.sequences import Batch
from dihydro.training.profile_estimation import estimate_parameters
from dihydro.training.profile_estimation.sources import read_alignment, read_animal_genes
from dihydro.trna.anticodons import AMINO_ACIDS, amino_acids
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves
from dihydro.trna.profile import build_profile
from dihydro.trna.search import Scoring
from dihydro.trna.sprinzl import LABELS

MITOGENOMES = SHARED / "data/mitogenomes"
HUMAN = MITOGENOMES / "Homo_sapiens_mitochondrion.gb"


class Gene(NamedTuple):
    reverse: bool
    bases: frozenset[int]  # of its exons, 0-based
    amino_acid: str


class Tally(NamedTuple):
    genes: int
    found: int
    others: int  # hits that are no annotated gene
    flipped: int  # of those found, how many lie on the other strand than is annotated


def mitogenomes() -> list[SeqRecord]:
    return [SeqIO.read(path, "genbank") for path in sorted(MITOGENOMES.glob("*.gb"))]


def genus_of(genome: SeqRecord) -> str:
    return genome.annotations["organism"].split()[0]


def annotated(genome: SeqRecord) -> list[Gene]:
    return [
        Gene(
            gene.location.strand == -1,
            frozenset(gene.location),
            gene.qualifiers["product"][0].split("-")[1][:3],
        )
        for gene in genome.features
        if gene.type == "tRNA"
    ]


def genes_of(found: Cloverleaves) -> list[Gene]:
    found = found.take(~found.pseudogene)
    names = np.array([*AMINO_ACIDS, "?"])[amino_acids(found.aligned, np.True_, np.False_)]
    return [
        Gene(bool(reverse), frozenset(sites[sites >= 0].tolist()), name)
        for reverse, sites, name in zip(found.reverse, found.sites, names, strict=True)
    ]


def same_place(one: Gene, other: Gene, share: float = 0.5) -> bool:
    return len(one.bases & other.bases) > share * min(len(one.bases), len(other.bases))


def tally(genes: list[Gene], hits: list[Gene], share: float = 0.5) -> Tally:
    """A gene is found if it and a hit have over `share` of the shorter one in common.

    A hit on the other strand counts only if its anticodon is for the annotated amino acid. Chance seldom
    gives that, so the annotation's strand is then taken to be wrong.
    """
    same_strand = flipped = 0
    for gene in genes:
        near = [hit for hit in hits if same_place(gene, hit, share)]
        if any(hit.reverse == gene.reverse for hit in near):
            same_strand += 1
        elif any(hit.amino_acid == gene.amino_acid for hit in near):
            flipped += 1
    return Tally(len(genes), same_strand + flipped, len(hits) - same_strand - flipped, flipped)


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*np.sum(list(tallies), axis=0).tolist())


def search(genome: SeqRecord, scoring: Scoring | None = None) -> Cloverleaves:
    return find_cloverleaves(Batch.of([str(genome.seq)]), scoring=scoring)


def scoring_without(genera: list[str]) -> Scoring:
    """Scores that were estimated with no tRNA of these genera, from any source."""
    trnas, genes = ([trna for trna in source if trna.genus not in genera] for source in _sources())
    return Scoring.of(build_profile(estimate_parameters(trnas, genes)))


@cache
def _sources() -> tuple[list, list]:
    return read_alignment(), read_animal_genes()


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


def animals_held_out(folds: int | None = None) -> dict[str, Tally]:
    """By genus, each searched with scores that know nothing of it, nor of the others in its fold."""
    genomes = defaultdict(list)
    for genome in mitogenomes():
        genomes[genus_of(genome)].append(genome)
    folds, tallies = folds or len(genomes), {}
    for fold in range(folds):
        held_out = sorted(genomes)[fold::folds]
        scoring = scoring_without(held_out)
        for genus in held_out:
            tallies[genus] = total(
                tally(annotated(genome), genes_of(search(genome, scoring))) for genome in genomes[genus]
            )
    return tallies


def plastids() -> dict[str, Tally]:
    """A gene counts only if its exons are right."""
    genomes = [SeqIO.read(path, "genbank") for path in sorted(SHARED.glob("genomes/plastids/*"))]
    return {
        genus_of(genome): tally(annotated(genome), genes_of(search(genome)), share=0.9) for genome in genomes
    }


def beside_aragorn() -> list[Row]:
    genomes = mitogenomes()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "genomes.fa")
        SeqIO.write(genomes, path, "fasta")
        start = time.perf_counter()
        listed = quietly("aragorn", "-mt", "-w", path).decode().split(">")[1:]
        theirs = time.perf_counter() - start
        work, ours = "Predict on animal mitochondrial genomes", partial(dihydro.predict, path)
        speeds = race_on_one_thread(work, len(genomes), "genomes", ours, "aragorn -mt", theirs, 10)
    found = total(
        tally(annotated(genome), _aragorn_genes(lines, len(genome)))
        for genome, lines in zip(genomes, listed, strict=False)
    )
    result = (
        f"{found.found} genes, {found.flipped} of them on the other strand, and {found.others} other hits"
    )
    return [Row("Animal mitochondrial genes found by aragorn -mt", "", result), *speeds]


def _aragorn_genes(listed: str, size: int) -> list[Gene]:
    genes = []
    for name, complement, first, last in re.findall(r"RNA-(\S+) +(c?)\[(-?\d+),(\d+)\]", listed):
        places = range(int(first) - 1, int(last) + size * (int(last) < int(first)))
        genes.append(Gene(bool(complement), frozenset(place % size for place in places), name))
    return genes


def run() -> list[Row]:
    return [*accuracy(), *beside_aragorn()]


def accuracy() -> list[Row]:
    by_genus = animals_held_out()
    animals = total(by_genus.values())
    nematodes = total(by_genus[genus] for genus in ("Meloidogyne", "Romanomermis"))
    human = scoring_without(["Homo"])
    genome = SeqIO.read(HUMAN, "genbank")
    in_human = tally(annotated(genome), genes_of(search(genome, human)))
    return [
        share_row("Animal mitochondrial genes found, genus held out", (animals.found, animals.genes), 0.95),
        share_row(
            "Hits there that are annotated genes", (animals.found, animals.found + animals.others), 0.97
        ),
        Row("Of those genes, on the annotated strand", str(animals.found - animals.flipped)),
        Row("Of those genes, the two nematodes'", f"{nematodes.found} of {nematodes.genes}"),
        _genes_row("Human mitochondrial genes, held out", in_human, least=22, most_others=0),
        share_row("Their bases numbered as by Suzuki et al.", human_numbering(human), 0.95),
        *(_genes_row(f"Plastid genes, {genus}", found, 35, 1) for genus, found in plastids().items()),
    ]


def _genes_row(work: str, found: Tally, least: int, most_others: int) -> Row:
    result = f"{found.found} of {found.genes}, {found.flipped} on the other strand, and {found.others} others"
    met = found.found >= least and found.others <= most_others
    return Row(work, result, target=f"≥ {least}, and ≤ {most_others}", met=met)
