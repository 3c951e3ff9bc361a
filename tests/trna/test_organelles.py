"""The genomes of mitochondria and plastids, from bare sequence, against their annotations."""

import random

import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

import dihydro
from benchmarks import organelles as measured
from benchmarks.trna_accuracy import random_bases

pytestmark = pytest.mark.usefixtures("shared")


@pytest.fixture(scope="module")
def human(shared):
    return str(SeqIO.read(measured.HUMAN, "genbank").seq)


def test_animal_genes_are_found_with_their_genus_held_out():
    by_genus = measured.animals_held_out(folds=10)
    found = measured.total(by_genus.values())
    assert found.genes == 841
    assert found.found >= 0.95 * found.genes
    assert found.found >= 0.97 * (found.found + found.others)
    assert by_genus["Homo"] == measured.Tally(genes=22, found=22, others=0, flipped=0)
    assert all(genus.found > genus.genes / 2 for genus in by_genus.values())


def test_human_genes_are_numbered_as_published(human):
    same, every = measured.human_numbering()
    assert same >= 0.95 * every
    labels = dict(
        dihydro.predict({"mt": human}, all_sites=True).select("position", "sprinzl").drop_nulls().rows()
    )
    assert [labels[position] for position in (3250, 4381, 5711)] == ["20"] * 3


@pytest.mark.parametrize("size", [25_000, 25_001, 100_000])
def test_more_sequence_around_a_genome_loses_no_gene(human, size):
    assert len(dihydro.find_trnas({"mt": human + random_bases(random.Random(0), size - len(human))})) == 22


@pytest.mark.parametrize("turn", [str, reverse_complement])
def test_a_genome_may_be_opened_inside_a_gene(human, turn):
    found = dihydro.find_trnas({"mt": turn(human[3260:] + human[:3260])})
    assert len(found) == 22
    assert [row["anticodon"] for row in found.to_dicts() if row["start"] > row["end"]] == ["UAA"]


def test_cox1_alone_makes_no_trnas(human):
    rng = random.Random(0)
    decoys = ["".join(rng.choices("AATTCG", k=14_000)) + human[5903:7445] for _ in range(20)]
    assert dihydro.find_trnas(decoys).is_empty()


def test_plastid_genes_are_found_and_spliced(shared):
    assert [(tally.found, tally.others) for tally in measured.plastids().values()] == [(37, 0)] * 2
    for path in shared.glob("genomes/plastids/*"):
        found = dihydro.find_trnas({"plastid": str(SeqIO.read(path, "genbank").seq)}).drop_nulls("intron")
        assert sorted(found["amino_acid"]) == ["Ala", "Ala", "Gly", "Ile", "Ile", "Leu", "Lys", "Val"]
