"""Finding and numbering, against MODOMICS, GtRNAdb and RefSeq."""

import random

import numpy as np
import pytest
from Bio.Seq import reverse_complement

import dihydro
from benchmarks import trna_accuracy as measured
from benchmarks.trna_accuracy import ECOLI, INPUTS
from dihydro.training.profile_estimation import estimate_parameters
from dihydro.training.profile_estimation.from_families import estimate_families
from dihydro.training.profile_estimation.sources import read_alignment, read_animal_genes, read_members
from dihydro.trna.families import bundled_families
from dihydro.trna.profile import bundled_parameters
from dihydro.trna.search import bundled_scoring

pytestmark = pytest.mark.usefixtures("shared")


def share(counts):
    return counts[0] / counts[1]


def test_the_bundled_parameters_are_those_of_the_data():
    np.testing.assert_equal(bundled_parameters(), estimate_parameters(read_alignment(), read_animal_genes()))
    np.testing.assert_equal(bundled_families(), estimate_families(read_members(), bundled_scoring()))


@pytest.mark.parametrize("held_out", [False, True])
def test_numbering_agrees_with_modomics(held_out):
    in_mitochondria = measured.numbering(held_out)
    assert share(in_mitochondria[False]) >= 0.98
    assert share(in_mitochondria[True]) >= 0.90


def test_anticodons_agree_with_the_headers():
    assert share(measured.anticodons(INPUTS.glob("trnas/*"), "mito")) >= 0.99
    assert share(measured.anticodons([INPUTS / "genes/sacCer3-tRNAs.fa"])) >= 0.97
    assert measured.anticodons([INPUTS / "genes/hg38-mitotRNAs.fa"])[0] >= 20


def test_shuffled_trnas_are_not_trnas():
    assert share(measured.shuffled(10)) < 0.001


def test_calls_survive_flanks_and_cuts():
    kept = measured.calls_kept()
    assert share(kept["flanks"]) >= 0.98
    assert share(kept["halves"]) >= 0.85
    assert share(kept["windows"]) >= 0.85


def test_all_86_genes_of_e_coli_are_found_and_nothing_else():
    assert measured.recovered(measured.ecoli_genes(), INPUTS / f"{ECOLI}.fna.gz") == (86, 0)


def test_e_coli_gets_the_same_calls_searched_annotated_and_cut_out():
    genome = INPUTS / f"{ECOLI}.fna.gz"
    (bases,) = measured.fasta(genome).values()
    genes = measured.ecoli_genes()
    cut = [
        bases[a - 1 : b] if strand == "+" else reverse_complement(bases[a - 1 : b]) for a, b, strand in genes
    ]
    expected = {
        (a + position - 1 if strand == "+" else b + 1 - position, strand)
        for (a, b, strand), called in zip(genes, measured.calls(cut), strict=True)
        for position in called
    }
    for source, annotation in [
        (genome, None),
        (genome, INPUTS / f"{ECOLI}.gff.gz"),
        (INPUTS / f"{ECOLI}.gbff.gz", None),
    ]:
        assert (
            set(dihydro.predict(source, annotation=annotation).select("position", "strand").rows())
            == expected
        )


def test_the_yeast_genome():
    assert measured.yeast_genome() == {"nucleus": (275, 274, 0), "mitochondrion": (24, 24, 0)}


def test_human_pseudogenes_are_not_called_and_genes_are_kept():
    loci = measured.human_loci()
    assert loci["pseudogenes"][0] <= 3
    assert share(loci["genes"]) >= 0.99


def test_the_three_trnas_with_the_anticodon_cau_agree_with_the_headers():
    # None of these sets was learned from, though MODOMICS has a few of their molecules.
    for path in [INPUTS / "trnas/baciSubt2-mature-tRNAs.fa", INPUTS / "trnas/mm39-mature-tRNAs.fa"]:
        found = dihydro.find_trnas(path).filter(anticodon="CAU")
        assert len(set(found["isotype"])) >= 2
        assert [name.split("-")[1] for name in found["sequence_id"]] == found["isotype"].to_list()
        assert set(found["amino_acid"]) == {"Met"}


def test_planted_yeast_genes_are_found():
    assert share(measured.planted_yeast()) >= 0.97


def test_the_trnas_of_an_animal_mitochondrial_genome_are_found_unasked():
    rng = random.Random(0)
    genes = measured.fasta(INPUTS / "genes/hg38-mitotRNAs.fa").values()
    found = dihydro.find_trnas({"mt": "".join(measured.random_bases(rng, 680) + gene for gene in genes)})
    assert len(found) == 22
    assert set(found["lineage"]) == {"mitochondrion"}


def test_yeast_coding_sequences_are_called_only_where_they_hold_a_trna_gene():
    real, others = measured.coding_sequences_called()
    assert 1 <= real <= 11
    assert others <= 1
