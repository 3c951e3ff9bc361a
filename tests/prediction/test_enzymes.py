"""A genome's own Dus genes decide where it makes D. `tests/dus` tests how they are found."""

import random
import warnings
from itertools import pairwise

import polars as pl
import pytest
from Bio.Seq import reverse_complement

import dihydro
from dihydro.cli.main import main
from dihydro.formats.reader import read_sequences
from dihydro.prediction.runs import Prediction
from dihydro.sequences import MARGIN, UNCUT_BASES

E_COLI = "inputs/ecoli/GCF_000005845.2_ASM584v2_genomic.fna.gz"
DUS_C = slice(2_229_437, 2_230_385)  # in RefSeq's annotation of E. coli
ENZYMES = ["DusA", "DusB", "DusC"]


def bases_of(path):
    (batch,) = read_sequences(path, batch_bases=10**7)
    return batch.sequence(0).replace("U", "T")


def enzymes_by_position(sites):
    return dict(sites.select("sprinzl", "enzyme").unique().rows())


def calls(sites):
    return sorted(sites.select("trna", "sprinzl", "enzyme", "score").rows(), key=str)


@pytest.fixture(scope="module")
def e_coli(shared):
    return bases_of(shared / E_COLI)


@pytest.fixture(scope="module")
def prokaryote(shared):
    return lambda name: next(shared.glob(f"genomes/prokaryotes/{name}*"))


def test_no_call_that_the_genes_rule_out_and_calls_wherever_they_allow(shared):
    expected = pl.read_csv(shared / "reference/dus-genes.tsv", separator="\t")
    expected = expected.filter(complete="yes", unassigned=0)
    table = dihydro.organisms([shared / name for name in expected["genome"]])
    assert len(table) == len(expected)
    for genes, row in zip(expected.iter_rows(named=True), table.iter_rows(named=True), strict=True):
        assert [row[name] for name in ENZYMES] == ["found" if genes[name] else "absent" for name in ENZYMES]
        a, b, c = (genes[name] > 0 and row["lineage"] == "bacteria" for name in ENZYMES)
        assert [row[f"D{at}"] > 0 for at in ("16", "17", "20", "20a")] == [c, b, a or b, a or b], row


def test_e_coli_without_its_dusc_gene_is_its_knock_out(e_coli):
    wild_type = dihydro.predict({"c": e_coli})
    assert len(wild_type) == 158
    assert enzymes_by_position(wild_type) == {"16": "DusC", "17": "DusB", "20": "DusA", "20a": "DusA"}
    deleted = dihydro.predict({"c": e_coli[: DUS_C.start] + e_coli[DUS_C.stop :]})
    assert calls(deleted) == calls(dihydro.predict({"c": e_coli}, without="DusC"))
    assert calls(deleted) == calls(wild_type.filter(pl.col("sprinzl") != "16"))


def test_a_gene_with_a_frameshift_is_damaged_and_keeps_its_calls(e_coli):
    middle = (DUS_C.start + DUS_C.stop) // 2
    (row,) = dihydro.organisms({"c": e_coli[:middle] + e_coli[middle + 1 :]}).to_dicts()
    assert (row["DusC"], row["DusA"]) == ("damaged", "found")
    assert row["D16"] > 30
    assert "DusC c:22" in row["dus_genes"]


@pytest.mark.parametrize("place", [0, MARGIN, UNCUT_BASES + MARGIN], ids=["origin", "margin", "cut"])
def test_a_dus_gene_is_found_once_across_the_origin_or_a_cut(shared, place):
    bases = bases_of(shared / "genomes/mycoplasma/GCF_000023685.1.gbff")
    origin = 88_800 - place  # the middle of dusB
    for circle in (turned := bases[origin:] + bases[:origin]), reverse_complement(turned):
        run = Prediction()
        (table,) = run.organisms(read_sequences({"c": circle}, batch_bases=1, summary=run.summary.read))
        assert table.select(ENZYMES).row(0) == ("absent", "found", "absent")
        assert table["dus_genes"].item().count("Dus") == 1


def test_a_knock_out_follows_the_organisms_own_enzymes(shared, prokaryote, capfd):
    mycoides, subtilis = shared / "genomes/mycoplasma/GCF_000023685.1.gbff", prokaryote("Bacillus")
    assert set(dihydro.predict(mycoides)["enzyme"]) == {"DusB"}
    assert dihydro.predict(mycoides, without="DusB").is_empty()
    with pytest.warns(dihydro.DihydroWarning, match="There is no DusA in .*Bacillus"):
        assert dihydro.predict(subtilis, without="DusA").equals(dihydro.predict(subtilis))
    assert main(["predict", str(mycoides)]) == 0
    assert "Found: DusB NZ_CP001668.1:88" in capfd.readouterr().err


def test_a_trna_set_leaves_open_which_enzyme_makes_d20_until_they_are_stated(shared):
    trnas = shared / "inputs/trnas/baciSubt2-mature-tRNAs.fa"
    guessed = dihydro.predict(trnas)
    assert enzymes_by_position(guessed) == {"17": "DusB", "20": None, "20a": None}
    with pytest.warns(dihydro.DihydroWarning, match="the enzyme is unknown"):
        assert dihydro.predict(trnas, without="DusA").equals(guessed)
    assert dihydro.predict(trnas, without="DusA,DusB").is_empty()
    assert set(dihydro.predict(trnas, enzymes="dusb")["enzyme"]) == {"DusB"}
    assert "16" in dihydro.predict(trnas, enzymes=ENZYMES)["sprinzl"]
    assert dihydro.predict(trnas, enzymes="none").is_empty()
    assert dihydro.organisms(trnas).select(ENZYMES).row(0) == ("unknown",) * 3


@pytest.mark.parametrize("enzymes", ["Dus1", "DusA,none", ""])
def test_enzymes_that_no_bacterium_could_have_are_refused(trnas, enzymes):
    with pytest.raises(dihydro.UsageError, match="enzyme"):
        dihydro.predict(trnas["ecoli-Phe"], enzymes=enzymes)


def test_stated_enzymes_that_nothing_uses_are_a_warning(trnas):
    with pytest.warns(dihydro.DihydroWarning, match="stated enzymes were not used"):
        assert len(dihydro.predict(trnas["yeast-Phe"], enzymes="none")) == 2


def test_part_of_a_genome_keeps_its_calls(e_coli):
    contigs = {str(start): e_coli[start : start + 20_000] for start in range(0, len(e_coli), 20_000)}
    kept = random.Random(0).sample(sorted(set(contigs) - {"2220000"}), len(contigs) // 2)  # not dusC's
    (row,) = dihydro.organisms({name: contigs[name] for name in kept}).to_dicts()
    assert row["DusC"] == "unknown"
    assert row["D16"] > row["U16"] / 2


def test_each_chromosome_of_a_mixture_has_its_own_calls(shared, prokaryote):
    names = "Buchnera", "Aquifex", "Meiothermus"
    genomes = {name: next(read_sequences(prokaryote(name), batch_bases=10**7)).sequence(0) for name in names}
    together = dihydro.predict(genomes)
    for name, bases in genomes.items():
        alone = dihydro.predict({name: bases})
        assert (
            together.filter(sequence_id=name).select("position", "enzyme").equals(alone["position", "enzyme"])
        )
    assert dihydro.organisms(genomes).select(ENZYMES).row(0) == ("unknown",) * 3


def test_a_hosts_dus_genes_do_not_pass_for_its_bacteriums(shared, prokaryote, tmp_path):
    yeast = next(read_sequences(next(shared.glob("genomes/yeast/*.fa.gz")), batch_bases=10**8))
    records = {name: yeast.sequence(record) for record, name in enumerate(yeast.ids)}
    table = dihydro.organisms(records | {"symbiont": bases_of(prokaryote("Buchnera"))})
    assert table.filter(lineage="bacteria").select(*ENZYMES, "D20").row(0) == (
        "absent",
        "absent",
        "absent",
        0,
    )
    assert table.filter(lineage="eukaryote").select(ENZYMES).row(0) == (None,) * 3


def test_an_archaeon_with_a_dus_is_a_warning_and_gets_no_calls(prokaryote):
    with pytest.warns(dihydro.DihydroWarning, match="archaeon with a Dus is likely to make D"):
        assert dihydro.predict(prokaryote("Methanobrevibacter")).is_empty()


def test_an_ordinary_genome_is_no_warning(shared):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for run in dihydro.predict, dihydro.find_trnas, dihydro.organisms:
            assert len(run(shared / E_COLI))


def test_variants_use_the_references_enzymes(prokaryote):
    buchnera = prokaryote("Buchnera")
    site = dihydro.predict(buchnera, enzymes="DusA").filter(strand="+").row(0, named=True)
    change = f"{site['position']}T>C"
    assert dihydro.variants(buchnera, change=change)["effect"].to_list() == ["none"]
    assert dihydro.variants(buchnera, change=change, enzymes="DusA")["effect"].to_list() == ["lost"]


def test_trnas_on_tiny_contigs_count_towards_a_complete_draft(prokaryote):
    bases = bases_of(prokaryote("Aquifex"))
    cuts = {0, len(bases)} | {*dihydro.find_trnas({"c": bases}).select(pl.col("start") - 9)["start"][::2]}
    cuts |= {cut + 300 for cut in cuts}
    draft = {str(start): bases[start:end] for start, end in pairwise(sorted(cuts)) if start < len(bases)}
    assert dihydro.organisms(draft).select(ENZYMES).row(0) == ("absent", "found", "absent")
