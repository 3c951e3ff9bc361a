"""Finding the tRNAs of mitochondria and plastids from bare sequence, beside ARAGORN."""

import csv
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

import dihydro
from benchmarks.common import SHARED, THREADS, Row, best_time, quietly, race
from benchmarks.trna_accuracy import share_row
from dihydro.sequences import Batch
from dihydro.training.profile_estimation import estimate_parameters
from dihydro.training.profile_estimation.sources import read_alignment, read_animal_genes
from dihydro.trna.cloverleaves import Cloverleaves, find_cloverleaves
from dihydro.trna.profile import build_profile
from dihydro.trna.search import Scoring
from dihydro.trna.sprinzl import LABELS

MITOGENOMES = SHARED / "data/mitogenomes"
HUMAN = MITOGENOMES / "Homo_sapiens_mitochondrion.gb"


class Gene(NamedTuple):
    reverse: bool
    bases: frozenset[int]  # of its exons, 0-based


class Tally(NamedTuple):
    genes: int
    found: int
    others: int  # hits that are no annotated gene
    flipped: int  # of those found, how many on the strand opposite to the annotation's


def mitogenomes() -> list[SeqRecord]:
    return [SeqIO.read(path, "genbank") for path in sorted(MITOGENOMES.glob("*.gb"))]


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
    return len(one.bases & other.bases) > share * min(len(one.bases), len(other.bases))


def tally(genes: list[Gene], hits: list[Gene], share: float = 0.5) -> Tally:
    """A gene is found if it and a hit have over `share` of the shorter one in common."""
    strands = [{hit.reverse for hit in hits if same_place(gene, hit, share)} for gene in genes]
    found = sum(map(bool, strands))
    flipped = sum(own == {not gene.reverse} for gene, own in zip(genes, strands, strict=True))
    return Tally(len(genes), found, len(hits) - found, flipped)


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
                tally(annotated(own), genes_of(search(own, scoring))) for own in genomes[genus]
            )
    return tallies


def plastids() -> dict[str, Tally]:
    """A gene counts only if its exons are right."""
    genomes = [SeqIO.read(path, "genbank") for path in sorted(SHARED.glob("genomes/plastids/*"))]
    return {genus_of(own): tally(annotated(own), genes_of(search(own)), share=0.9) for own in genomes}


def _aragorn() -> list[Row]:
    genomes = mitogenomes()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "genomes.fa")
        SeqIO.write(genomes, path, "fasta")
        ours = best_time(lambda: dihydro.predict(path, threads=THREADS), 2)
        start = time.perf_counter()
        listed = quietly("aragorn", "-mt", "-w", path).decode().split(">")[1:]
        theirs = time.perf_counter() - start
    found = total(
        tally(annotated(genome), _aragorn_genes(own, len(genome)))
        for genome, own in zip(genomes, listed, strict=False)
    )
    return [
        Row("The same by aragorn -mt", "", f"{found.found} genes, and {found.others} other hits"),
        race(
            "Predict on animal mitochondrial genomes",
            len(genomes),
            "genomes",
            ours,
            "aragorn -mt",
            theirs,
            10,
        ),
    ]


def _aragorn_genes(listed: str, size: int) -> list[Gene]:
    genes = []
    for complement, first, last in re.findall(r"(c?)\[(-?\d+),(\d+)\]", listed):
        places = range(int(first) - 1, int(last) + size * (int(last) < int(first)))
        genes.append(Gene(bool(complement), frozenset(place % size for place in places)))
    return genes


def run() -> list[Row]:
    by_genus = animals_held_out()
    animals = total(by_genus.values())
    nematodes = total(by_genus[genus] for genus in ("Meloidogyne", "Romanomermis"))
    human = scoring_without(["Homo"])
    genome = SeqIO.read(HUMAN, "genbank")
    own = tally(annotated(genome), genes_of(search(genome, human)))
    return [
        share_row("Animal mitochondrial genes found, genus held out", (animals.found, animals.genes), 0.95),
        share_row(
            "Hits there that are annotated genes", (animals.found, animals.found + animals.others), 0.97
        ),
        Row("Of those genes, on the other strand than annotated", str(animals.flipped)),
        Row("Of those genes, the two nematodes'", f"{nematodes.found} of {nematodes.genes}"),
        *_aragorn(),
        _genes_row("Human mitochondrial genes, held out", own, least=22, most_others=0),
        share_row("Their bases numbered as by Suzuki et al.", human_numbering(human), 0.95),
        *(_genes_row(f"Plastid genes, {genus}", found, 35, 1) for genus, found in plastids().items()),
    ]


def _genes_row(work: str, found: Tally, least: int, most_others: int) -> Row:
    result = f"{found.found} of {found.genes}, and {found.others} others"
    met = found.found >= least and found.others <= most_others
    return Row(work, result, target=f"≥ {least}, and ≤ {most_others}", met=met)
