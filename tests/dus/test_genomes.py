"""Verdicts on whole, partial and mixed genomes."""

import numpy as np
import polars as pl
import pytest

from benchmarks.enzymes import read_genome
from dihydro.dus.enzymes import Enzymes
from dihydro.dus.evidence import Evidence, find_evidence
from dihydro.dus.genomes import infer_enzymes
from dihydro.sequences import Batch, decode, encode

F, A, U = "found", "absent", "unknown"
FILES = {
    "Buchnera": "Buchnera_aphidicola.fa",
    "Brucella": "Brucella_melitensis.gb.gz",
    "Neisseria": "Neisseria_meningitidis.gb.gz",
    "Staphylococcus": "Staphylococcus_epidermidis.fa.gz",
    "bin": "MAG_Loomba_bin11.fa.gz",
}


@pytest.fixture(scope="module")
def genomes(shared):
    return {name: read_genome(shared / f"genomes/prokaryotes/{file}") for name, file in FILES.items()}


def statuses(enzymes):
    return tuple(enzymes.statuses.values())


def together(*genomes, extra=()):
    """The verdict on one file of them all, in which each one's records start at a multiple of 1000."""
    parts = [*(genome.evidence() for genome in genomes), *extra]
    evidence = Evidence.joined([part.shifted(1000 * number) for number, part in enumerate(parts)])
    return infer_enzymes(evidence, np.concatenate([genome.anticodons for genome in genomes]))


@pytest.fixture(scope="module")
def stray_dus_c(genomes):
    neisseria = genomes["Neisseria"]
    (gene,) = (gene for gene in neisseria.evidence().genes if gene.subfamily == "DusC")
    contig = decode(neisseria.batch.bases[gene.start - 10_000 : gene.end + 10_000])
    return find_evidence(Batch.of([contig]), np.empty(0, np.int64))


def test_every_reference_genome_has_its_genes(shared):
    for row in pl.read_csv(shared / "reference/dus-genes.tsv", separator="\t").iter_rows(named=True):
        genome = read_genome(shared / row["genome"])
        enzymes = genome.enzymes(genome.evidence())
        found = [gene.subfamily or "unassigned" for gene in enzymes.genes if gene.state == "intact"]
        assert all(found.count(name) == row[name] for name in ("DusA", "DusB", "DusC", "unassigned")), row
        assert (enzymes.basis == "complete") == (row["complete"] == "yes"), row


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Buchnera", (A, A, A)),
        ("Brucella", (F, F, A)),
        ("Neisseria", (F, F, F)),
        ("Staphylococcus", (A, F, A)),
    ],
)
def test_a_draft_gives_what_the_genome_gives_and_half_of_it_rules_nothing_out(genomes, name, expected):
    draft = genomes[name].cut(0)
    assert statuses(together(genomes[name]).overall) == statuses(together(draft).overall) == expected
    assert together(genomes[name]).overall.activities["16"].given(1) == (expected[2] == F)
    assert together(draft).overall.activities["16"].given(1) >= 0.05  # a draft may lack the gene by chance
    rng, evidence, count = np.random.default_rng(0), draft.evidence(), len(draft.batch)
    for _ in range(20):
        half = draft.enzymes(evidence, rng.permutation(count)[: count // 2])
        assert A not in statuses(half)


def test_an_incomplete_genome_lowers_the_guess_a_little(genomes):
    enzymes = together(genomes["bin"]).overall
    assert statuses(enzymes) == (U, F, U)
    assert 0.8 < enzymes.activities["16"].given(0.9) < 0.9
    assert enzymes.activities["20"].probability == 1 and enzymes.activities["20"].enzyme is None


@pytest.mark.parametrize("as_draft", [False, True])
def test_a_stray_contigs_dus_is_not_the_bacteriums(genomes, stray_dus_c, as_draft):
    host = genomes["Staphylococcus"]
    enzymes = together(host.cut(0) if as_draft else host, extra=[stray_dus_c]).overall
    assert statuses(enzymes) == (A, F, A)
    assert [gene.subfamily for gene in enzymes.strays] == ["DusC"] and "not counted" in enzymes.note


def test_a_second_chromosomes_dus_counts(genomes):
    brucella = genomes["Brucella"]
    evidence = brucella.evidence()
    moved = evidence._replace(genes=tuple(gene._replace(record=1) for gene in evidence.genes))
    assert statuses(brucella.enzymes(moved)) == (F, F, A)


def test_each_chromosome_of_a_mixture_speaks_for_itself(genomes):
    overall, by_record = together(genomes["Buchnera"], genomes["Brucella"], genomes["Neisseria"])
    assert overall.basis == "mixture" and statuses(overall) == (U, U, U)
    expected = {0: (A, A, A), 1000: (F, F, A), 1001: (F, F, A), 2000: (F, F, F)}
    assert {record: statuses(enzymes) for record, enzymes in by_record.items()} == expected


def test_mixed_drafts_settle_nothing(genomes):
    overall, by_record = together(genomes["Buchnera"].cut(0), genomes["Neisseria"].cut(0))
    assert overall.basis == "mixture" and not by_record
    assert all(activity.given(0.75) == 0.75 for activity in overall.activities.values())


def test_varied_trnas_make_no_mixture_of_a_whole_and_uniform_draft(genomes, stray_dus_c):
    draft = genomes["Buchnera"].cut(0)
    with_strays = Evidence.joined([draft.evidence(), *(stray_dus_c.shifted(1000 + n) for n in range(5))])
    assert infer_enzymes(draft.evidence(), draft.anticodons, mixed=True).overall.basis == "complete"
    assert infer_enzymes(with_strays, draft.anticodons, mixed=True).overall.basis == "mixture"


def test_uga_is_damage_only_without_a_trna_that_reads_it(shared):
    mycoplasma = read_genome(shared / "genomes/mycoplasma/GCF_000023685.1.gbff")
    assert statuses(together(mycoplasma).overall) == (A, F, A)
    others = mycoplasma.anticodons[(mycoplasma.anticodons != encode("UCA")).any(axis=1)]
    enzymes = together(mycoplasma._replace(anticodons=others)).overall
    assert statuses(enzymes) == (A, "damaged", A) and 0.5 < enzymes.activities["17"].probability < 1


def test_a_dus_of_no_clear_subfamily_leaves_the_rest_to_the_guess(shared):
    enzymes = together(read_genome(shared / "genomes/prokaryotes/Akkermansia_muciniphila.fa.gz")).overall
    assert statuses(enzymes) == (A, F, U)
    assert [enzymes.activities[position].given(0.25) for position in ("16", "17", "20")] == [0.25, 1, 1]


@pytest.mark.parametrize(
    ("names", "makers"),
    [
        ("ABC", {"16": "DusC", "17": "DusB", "20": "DusA", "20a": "DusA"}),
        ("AB", {"17": "DusB", "20": "DusA", "20a": "DusA"}),
        ("AC", {"16": "DusC", "20": "DusA", "20a": "DusA"}),
        ("BC", {"16": "DusC", "17": "DusB"}),
        ("A", {"20": "DusA", "20a": "DusA"}),
        ("B", {"17": "DusB", "20": "DusB", "20a": "DusB"}),
        ("C", {"16": "DusC"}),
        ("", {}),
    ],
)
def test_which_enzyme_makes_which_d(names, makers):
    activities = Enzymes.stated(f"Dus{letter}" for letter in names).activities
    assert {position: each.enzyme for position, each in activities.items() if each.given(0) > 0.5} == makers
    assert (activities["47"].given(0.9) > 0.5) == (names == "B")
    assert activities["20b"].given(1) < 0.5


def test_trnas_alone_keep_the_guess():
    enzymes = infer_enzymes(Evidence(), encode("GAA")[None]).overall
    assert statuses(enzymes) == (U, U, U) and "guessed" in enzymes.note
    assert [enzymes.activities[at].enzyme for at in ("16", "17", "20")] == ["DusC", "DusB", None]
    assert all(activity.given(0.75) == 0.75 for activity in enzymes.activities.values())
