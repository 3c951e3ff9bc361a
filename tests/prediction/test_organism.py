"""An input is read as an organism: its tRNAs inform each other, and nothing else does."""

import random
from pathlib import Path

import polars as pl
import pytest

import dihydro
from benchmarks import lineage as benchmark
from benchmarks.trna_accuracy import fasta
from dihydro.prediction import census

EXAMPLE = Path(__file__).parents[2] / "examples/trnas.fa"


@pytest.fixture(scope="module")
def sets(shared):
    files = {
        "human": "hg38-mito-and-nuclear-tRNAs.fa",
        "coli": "ecoliK12MG1655-tRNAs.fa",
        "subtilis": "baciSubt2-mature-tRNAs.fa",
    }
    return {name: shared / "inputs/trnas" / file for name, file in files.items()}


def scores(source, **options):
    sites = dihydro.predict(source, all_sites=True, **options)
    return sites.select("sequence_id", "position", "lineage", "score").sort("sequence_id", "position")


def test_a_mixed_file_stays_mixed():
    found = dihydro.find_trnas(EXAMPLE)["lineage"].to_list()
    assert found == ["eukaryote", "eukaryote", "bacteria", "eukaryote", "mitochondrion"]


def test_organelles_and_a_contaminant_stand_out_among_hundreds_of_nuclear_trnas(sets):
    found = dihydro.find_trnas(fasta(sets["human"]) | fasta(sets["coli"]))
    counts = dict(found.group_by(pl.col("sequence_id").str.head(4) + pl.col("lineage")).len().rows())
    assert (counts["nuc-eukaryote"], counts["mitomitochondrion"]) == (432, 22)
    assert counts["tRNAbacteria"] >= 0.95 * len(fasta(sets["coli"]))


def test_the_trnas_of_a_record_share_its_lineage(dna, noise):
    genes = ["yeast-Phe", "yeast-Ser", "ecoli-Phe", "human-Lys"]
    contig = "".join(noise(seed, 300) + dna[name] for seed, name in enumerate(genes))
    assert dihydro.find_trnas(contig)["lineage"].to_list() == ["eukaryote"] * 4
    alone = dihydro.find_trnas(contig, lineage="each")["lineage"].to_list()
    assert alone == ["eukaryote", "eukaryote", "bacteria", "eukaryote"]


def test_a_nuclear_gene_scores_alike_on_every_chromosome(dna, noise):
    others = {"I": "yeast-Ser", "II": "human-Lys"}
    genome = {name: dna["yeast-Phe"] + noise(0, 300) + dna[other] for name, other in others.items()}
    first, second = scores(genome).filter(pl.col("position") <= 73).partition_by("sequence_id")
    assert first["score"].to_list() == pytest.approx(second["score"].to_list(), abs=1e-3)


def test_each_scores_a_molecule_whatever_is_beside_it(trnas):
    apart = pl.concat(scores({name: trnas[name]}, lineage="each") for name in sorted(trnas))
    assert scores(trnas, lineage="each").equals(apart)


@pytest.mark.parametrize("max_sample", [census.MAX_SAMPLE, 10])
def test_order_and_threads_play_no_part(sets, monkeypatch, max_sample):
    monkeypatch.setattr(census, "MAX_SAMPLE", max_sample)
    records = list((fasta(sets["coli"]) | fasta(sets["subtilis"]) | fasta(EXAMPLE)).items())
    expected = scores(dict(records), threads=1)
    for seed in range(3):
        random.Random(seed).shuffle(records)
        assert scores(dict(records), threads=seed + 1).equals(expected)


def test_other_files_play_no_part(sets):
    apart = pl.concat(scores(path) for path in sets.values()).sort("sequence_id", "position")
    assert scores(list(sets.values())).equals(apart)


def test_copies_of_a_molecule_count_once(trnas):
    copies = {f"copy{number}": trnas["ecoli-Phe"] for number in range(500)}
    assert scores(trnas | copies).filter(pl.col("sequence_id").is_in(list(trnas))).equals(scores(trnas))


def test_a_score_its_lineage_and_its_enzyme_agree(sets):
    called = dihydro.predict([*sets.values(), EXAMPLE], lineage="each")
    assert "archaea" not in called["lineage"]
    named = called.drop_nulls("enzyme")
    assert named["enzyme"].str.contains("Dus[ABC]").equals(named["lineage"] == "bacteria")


@pytest.mark.parametrize("lineage", ["auto", "bacteria"])
def test_e_coli_makes_d16_and_bacillus_does_not(sets, lineage):
    coli, subtilis = (
        dihydro.predict(sets[name], lineage=lineage)["sprinzl"] for name in ("coli", "subtilis")
    )
    assert (coli == "16").sum() >= 30
    assert "16" not in subtilis
    assert "20" in subtilis


def test_a_lone_human_trna_keeps_its_calls(shared):
    called = dihydro.predict(shared / "cases/human_AlaAGC2.fa")
    assert {("eukaryote", "16"), ("eukaryote", "20")} <= set(called.select("lineage", "sprinzl").rows())


def test_human_mitochondrial_dna_gets_its_three_d(shared):
    genome = benchmark.bare(shared / "data/mitogenomes/Homo_sapiens_mitochondrion.gb")
    assert dihydro.predict(genome)["position"].to_list() == benchmark.HUMAN_MITOCHONDRIAL_D


def test_a_plastid_genome_is_known_from_its_bases_alone(shared):
    found = dihydro.find_trnas(benchmark.bare(shared / "genomes/plastids/NC_001879.gbk"))
    assert set(found["lineage"]) == {"plastid"}


def test_human_reads_are_not_taken_for_foreign(shared):
    foreign, recognised = benchmark.foreign_reads("default")
    assert foreign <= 0.01 * recognised
    assert recognised > 800


def test_hundreds_of_small_files_are_each_judged_apart(trnas, tmp_path):
    rng, paths = random.Random(0), [tmp_path / f"{number}.fa" for number in range(300)]
    for path in paths:
        names = rng.sample(list(trnas), rng.randint(1, 3))
        path.write_text("".join(f">{path.stem}-{name}\n{trnas[name]}\n" for name in names))
    together = scores(paths)
    for path in paths[::23]:
        assert together.filter(pl.col("sequence_id").str.starts_with(f"{path.stem}-")).equals(scores(path))
