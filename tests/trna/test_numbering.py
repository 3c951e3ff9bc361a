"""Numbering of tRNAs whose cloverleaves are textbook knowledge."""

import random

import pytest
from Bio.Seq import Seq, reverse_complement_rna
from Bio.SeqUtils import seq3

import dihydro

PHE_STRUCTURE = "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."
PLAIN = [str(number) for number in range(1, 77)]


def only(sequence, **options):
    (row,) = dihydro.find_trnas({"x": sequence}, **options).to_dicts()
    return row | {"sprinzl": row["sprinzl"].split(",")}


def noise(rng, count):
    return "".join(rng.choices("ACGU", k=count))


def test_yeast_phe_is_the_molecule_that_the_numbers_come_from(trnas):
    row = only(trnas["yeast-Phe"])
    assert row["sprinzl"] == PLAIN
    assert row["structure"] == PHE_STRUCTURE
    assert (row["start"], row["end"], row["strand"], row["intron"]) == (1, 76, "+", None)
    assert (row["amino_acid"], row["anticodon"], row["lineage"]) == ("Phe", "GAA", "eukaryote")


@pytest.mark.parametrize("length", [76, 75, 74, 73, 72])
def test_the_tail_may_be_partial_or_missing(trnas, length):
    assert only(trnas["yeast-Phe"][:length])["sprinzl"] == PLAIN[:length]


def test_what_follows_73_is_a_tail_only_if_it_is_cca(trnas):
    assert only(trnas["yeast-Phe"][:73] + "CUAUUUU")["end"] == 73


def test_histidine_keeps_its_extra_g_also_inside_a_longer_record(trnas):
    row = only("AUUAC" + trnas["ecoli-His"] + "UUAUU")
    assert (row["start"], row["sprinzl"][:2], row["amino_acid"]) == (6, ["-1", "1"], "His")
    assert only("AUUAG" + trnas["ecoli-Phe"])["start"] == 6


def test_a_long_variable_arm_and_20a(trnas):
    row = only(trnas["yeast-Ser"])
    assert row["sprinzl"][15:21] == ["16", "18", "19", "20", "20a", "21"]
    arm = [i for i, label in enumerate(row["sprinzl"]) if label.startswith("e")]
    assert "".join(trnas["yeast-Ser"][i] for i in arm) == "GGGCUUUGCCC"
    assert "".join(row["structure"][i] for i in arm) == "((((...))))"


def test_selenocysteine_has_nine_acceptor_pairs_and_six_in_the_d_stem(trnas):
    row = only(trnas["human-Sec"])
    assert (row["amino_acid"], row["anticodon"]) == ("Sec", "UCA")
    assert row["sprinzl"][:9] == ["1", "2", "3", "4", "5", "5a", "5b", "6", "7"]
    assert row["structure"][11:27] == "((((((....))))))"


def test_mitochondria_read_uga_as_tryptophan_and_may_lack_an_arm(trnas):
    assert only(trnas["human-mt-Trp"])["amino_acid"] == "Trp"
    serine = only(trnas["human-mt-Ser"])
    assert (serine["anticodon"], serine["lineage"]) == ("GCU", "mitochondrion")
    assert not {"10", "14", "18", "21"} & set(serine["sprinzl"])


def test_every_anticodon_names_the_amino_acid_that_biopython_does(trnas):
    anticodons = [a + b + c for a in "ACGU" for b in "ACGU" for c in "ACGU"]
    phe = trnas["yeast-Phe"]
    found = dihydro.find_trnas({a: phe[:33] + a + phe[36:] for a in anticodons}, lineage="eukaryote")
    expected = [seq3(Seq(a).reverse_complement_rna().translate()).replace("Ter", "Sup") for a in anticodons]
    assert found["anticodon"].to_list() == anticodons
    assert found["amino_acid"].to_list() == expected


@pytest.mark.parametrize("seed", range(12))
def test_flanks_introns_and_strand_move_the_numbers_and_change_nothing_else(trnas, seed):
    rng = random.Random(seed)
    phe = trnas["yeast-Phe"]
    left, intron = noise(rng, rng.choice([0, 3, 25, 3000])), "AAAAAACUUCGGUCAAGUU"[: rng.choice([0, 12, 19])]
    gene = left + phe[:37] + intron + phe[37:] + noise(rng, rng.choice([0, 20, 3000]))
    span = [len(left) + 1, len(left) + 76 + len(intron)]
    inner = [len(left) + 38, len(left) + 37 + len(intron)]
    if seed % 2:
        gene = reverse_complement_rna(gene)
        span, inner = ([len(gene) + 1 - at for at in reversed(pair)] for pair in (span, inner))
    row = only(gene)
    assert [row["start"], row["end"], row["strand"]] == [*span, "+-"[seed % 2]]
    assert row["sprinzl"] == PLAIN[:37] + ["i"] * len(intron) + PLAIN[37:]
    assert row["structure"] == PHE_STRUCTURE[:37] + "." * len(intron) + PHE_STRUCTURE[37:]
    assert row["intron"] == (f"{inner[0]}-{inner[1]}" if intron else None)


def test_unknown_bases_leave_the_numbers_alone(trnas):
    rng = random.Random(0)
    for _ in range(30):
        hidden = rng.sample(range(73), 6)
        masked = "".join("N" if i in hidden else base for i, base in enumerate(trnas["yeast-Phe"]))
        assert only(masked)["sprinzl"] == PLAIN


@pytest.mark.parametrize("turn", [str, reverse_complement_rna])
@pytest.mark.parametrize(
    ("second", "amino_acid"), [("ecoli-Phe", "Phe"), ("ecoli-His", "His"), ("human-mt-Trp", "Trp")]
)
def test_two_trnas_in_one_short_record_are_both_found(trnas, second, amino_acid, turn):
    found = dihydro.find_trnas(trnas["ecoli-Phe"] + "UUAUA" + turn(trnas[second]))
    assert found.select("start", "amino_acid").rows() == [(1, "Phe"), (82, amino_acid)]


@pytest.mark.parametrize("sequence", ["U", "N" * 80, "A" * 80, "AU" * 40, "GC" * 2000, "GGUUCGAAUCC" * 9])
def test_what_is_no_trna_has_no_row(sequence):
    assert dihydro.find_trnas({"x": sequence}).is_empty()


def test_forward_leaves_the_other_strand_alone(trnas):
    assert dihydro.find_trnas(reverse_complement_rna(trnas["yeast-Phe"]), strand="forward").is_empty()
