"""Rarer genes, decayed copies, and thresholds that rise without a step."""

import random

import pytest
from Bio.Seq import reverse_complement_rna

import dihydro

# Human tRNA-Lys with G18 lost and a pair or two broken in each stem.
DECAYED = "GCCAGGAUAGCUCAGUCAGUAGAACAUCAAACUUUUAAUCUGAGGGUCCAGAGUUCAAGUCCCUGUUCAGACG"
INITIATOR = "AGCAGAGUGGCGCAGCGGAAGCGUGCUGGGCCCAUAACCCAGAGGUCGAUGGAUCGAAACCAUCCUCUGCUA"  # of mammals
FORMYL_INITIATOR = (
    "CGCGGGGUGGAGCAGCCUGGUAGCUCGUCGGGCUCAUAACCCGAAGGUCGUCGGUUCAAAUCCGGCCCCCGCAACCA"  # of E. coli
)
SELENOCYSTEINE = (  # of E. coli
    "GGAAGAUCGUCGUCUCCGGUGAGGCGGCUGGACUUCAAAUCCAGUUGGGGCCGCCAGCGGUCCCGGGCAGGUUCGACUCCUGUGAUCUUCCGCCA"
)


def noise(count, seed=0):
    return "".join(random.Random(seed).choices("ACGU", k=count))


def in_genome(gene, flank=2000):
    return {"x": noise(flank) + gene + noise(flank, seed=1)}


@pytest.mark.parametrize("turn", [str, reverse_complement_rna])
@pytest.mark.parametrize("size", [200, 900, 2900])
def test_a_group_ii_intron_is_spliced_out(trnas, size, turn):
    intron, phe = "GUGCG" + noise(size - 7, seed=size) + "AU", trnas["ecoli-Phe"]
    (row,) = dihydro.find_trnas(in_genome(turn(phe[:38] + intron + phe[38:]))).to_dicts()
    assert (row["start"], row["end"], row["anticodon"]) == (2001, 2076 + size, "GAA")
    assert row["intron"] == f"2039-{2038 + size}"


@pytest.mark.parametrize("flank", [300, 200_000])
def test_a_decayed_copy_in_a_genome_is_listed_and_not_called(trnas, flank):
    assert dihydro.find_trnas(in_genome(DECAYED, flank))["status"].to_list() == ["pseudogene"]
    assert dihydro.predict(in_genome(DECAYED, flank)).is_empty()
    assert dihydro.find_trnas(in_genome(trnas["human-Lys"], flank))["status"].to_list() == ["gene"]


@pytest.mark.parametrize("flank", [0, 20])
def test_the_same_copy_as_its_own_record_is_called(flank):
    assert dihydro.find_trnas(in_genome(DECAYED, flank))["status"].to_list() == ["gene"]
    assert len(dihydro.predict(in_genome(DECAYED, flank))) > 0


@pytest.mark.parametrize("name", ["yeast-Phe", "yeast-Ser", "human-Lys"])
def test_a_trna_with_one_more_base_anywhere_is_still_a_whole_one(trnas, name):
    trna = trnas[name]
    mutants = [trna[:at] + base + trna[at:] for at in range(len(trna) - 3) for base in "ACGU"]
    assert len(dihydro.find_trnas(mutants)) >= 0.99 * len(mutants)


def test_a_trna_with_a_poor_t_arm_and_acceptor_is_found_from_its_sound_half():
    lysine = "GCCUAGCUAGUUCAGUCGGUAGAGCAUGAGACUCUUAAUCUCAGGUUCAUGAGUUUGAGCCCCAUGUUGGUUUGGCA"  # of the mouse
    assert dihydro.find_trnas(lysine).select("start", "anticodon").rows() == [(1, "CUU")]


def test_repeats_of_cow_and_rat_get_no_call(shared):
    assert dihydro.predict(shared / "cases" / "sines.fa").is_empty()


def test_initiators_are_told_apart_and_still_carry_methionine():
    found = dihydro.find_trnas([INITIATOR, FORMYL_INITIATOR], lineage="each")
    assert found.select("isotype", "amino_acid").rows() == [("iMet", "Met"), ("fMet", "Met")]


def test_a_gene_with_an_odd_t_loop_is_found_in_a_chromosome():
    odd = INITIATOR.replace("GAUCGAAACC", "GAUCUAAACC")
    assert dihydro.find_trnas(in_genome(odd, 200_000))["status"].to_list() == ["gene"]


@pytest.mark.parametrize("name", ["human-mt-Trp", "human-mt-Ser", "human-Sec"])
def test_one_more_base_of_flank_changes_nothing(trnas, name):
    sizes = [*range(110, 130), *range(190, 260), 1500, 1501]
    found = dihydro.find_trnas([(noise(10) + trnas[name] + noise(1500, seed=1))[:size] for size in sizes])
    assert len(found) == len(sizes)
    assert found.select("start", "end", "sprinzl").n_unique() == 1


def test_selenocysteine_trna_with_a_bulge_in_a_stem_is_found_in_a_genome():
    mutants = [SELENOCYSTEINE[:at] + "A" + SELENOCYSTEINE[at:] for at in (9, 28, 30, 42, 44, 67, 69, 81, 83)]
    found = dihydro.find_trnas({"x": noise(300).join([noise(50_000), *mutants, ""])})
    assert found.select("amino_acid", "anticodon", "status").rows() == [("Sec", "UCA", "gene")] * len(mutants)


@pytest.mark.parametrize(
    ("genome", "start", "end"),
    [("Aquifex_aeolicus", 727_371, 727_469), ("Clostridium_perfringens", 2_351_710, 2_351_806)],
)
def test_odd_selenocysteine_genes_are_found_where_aragorn_finds_them(shared, genome, start, end):
    found = dihydro.find_trnas(shared / f"genomes/prokaryotes/{genome}.fa").filter(amino_acid="Sec")
    assert found.select("start", "end", "anticodon", "status").rows() == [(start, end, "UCA", "gene")]


def test_the_odd_glycine_trnas_of_staphylococcus_are_genes(shared):
    found = dihydro.find_trnas(shared / "genomes/prokaryotes/Staphylococcus_epidermidis.fa.gz")
    assert found.filter(anticodon="UCC")["score"].min() < 40
    assert set(found["status"]) == {"gene"}


@pytest.mark.parametrize("base", "ACU")
def test_an_anticodon_loop_of_eight_bases_is_not_taken_for_an_intron(base):
    serine = (
        "GGCACUAUGGCCGAGUGGUUAAGGCGAGAGACUCGAAAUCUCUUGGGCUCUGCCCGCGCUGGUUCAAAUCCUGCUGGUGUCGCCA"  # of yeast
    )
    (row,) = dihydro.find_trnas(serine[:32] + base + serine[32:]).to_dicts()
    assert (row["anticodon"], row["intron"]) == ("CGA", None)


def test_the_annotated_serine_trna_with_such_a_loop_keeps_its_name(shared):
    found = dihydro.find_trnas(shared / "cases/loop8_ser.fa", annotation=shared / "cases/loop8_ser.out")
    assert found.select("amino_acid", "start", "end", "intron").rows() == [("Ser", 1, 86, None)]


def test_a_gene_with_a_deletion_is_not_hidden_by_a_copy_just_before_it(trnas):
    phe = trnas["yeast-Phe"]
    for at in range(9, 30):
        found = dihydro.find_trnas(in_genome(phe + noise(9) + phe[:at] + phe[at + 1 :]))
        assert found.select("end", "anticodon", "intron").rows() == [(2076, "GAA", None), (2160, "GAA", None)]
