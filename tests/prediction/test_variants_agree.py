"""Seeded properties: `variants` agrees with `predict`, under any alignment, and with its own names."""

import io
import random

import polars as pl
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

import dihydro

INTRON = "TTAATCCTTATTAA"
SITE = ["gene", "variant_sprinzl", "position", "sprinzl", "ref_score", "alt_score", "effect"]


@pytest.fixture(scope="module")
def genome(dna, noise):
    """Genes on both strands: one with an intron, two that abut, and two copies in tandem."""
    lysine, phe, serine = dna["human-Lys"], dna["yeast-Phe"], dna["yeast-Ser"]
    genes = [
        "GGG" + lysine[:37] + INTRON + lysine[37:] + "GG",
        reverse_complement(phe + serine),
        (phe + noise(9, 12)) * 2,
    ]
    return "".join(noise(seed, 1500) + gene for seed, gene in enumerate(genes)) + noise(8, 1500)


def as_vcf(alleles):
    return io.StringIO("".join(f"c\t{at}\t.\t{ref}\t{alt}\n" for at, ref, alt in alleles))


def random_alleles(bases, genes, count, seed, sizes=(1, 1, 1, 2, 3)):
    """Distinct substitutions, insertions and deletions that start in the genes."""
    rng, alleles = random.Random(seed), set()
    while len(alleles) < count:
        at, size = rng.randint(*rng.choice(genes)), rng.choice(sizes)
        base, inserted = bases[at - 1], "".join(rng.choices("ACGT", k=size))
        choices = [(base, rng.choice("ACGT".replace(base, ""))), (base, base + inserted)]
        ref, alt = rng.choice([*choices, (bases[at - 1 : at + size], base)])
        alleles |= {(at, ref, alt)} if ref != alt else set()
    return sorted(alleles)


def mutated(bases, at, ref, alt):
    return bases[: at - 1] + alt + bases[at - 1 + len(ref) :]


def disagreements(bases, count, seed, lineage):
    """The alleles where `variants` and `predict` differ on how many genes are left."""
    genes = dihydro.find_trnas({"c": bases}, lineage=lineage)
    alleles = random_alleles(bases, genes.select("start", "end").rows(), count, seed)
    table = dihydro.variants({"c": bases}, vcf=as_vcf(alleles), lineage=lineage)
    mutants = {str(number): mutated(bases, *allele) for number, allele in enumerate(alleles)}
    found = dihydro.find_trnas(mutants, lineage=lineage).filter(status="gene")
    differing = []
    for number, (at, ref, alt) in enumerate(alleles):
        rows = table.filter(variant_position=at, ref=ref, alt=alt)
        left = found.filter(pl.col("strand").is_in(genes["strand"].to_list()), sequence_id=str(number))
        if len(left) != len(genes) - len(rows.filter(effect="unfolded")):
            differing.append((at, ref, alt))
    return differing, table


def test_a_gene_is_unfolded_just_where_predict_no_longer_finds_it(genome):
    differing, table = disagreements(genome, 400, 0, "cytosol")
    assert differing == []
    assert len(table.filter(effect="unfolded")) > 20


def test_the_same_in_a_record_that_is_one_trna(dna):
    differing, table = disagreements(dna["human-mt-Trp"], 200, 1, "mitochondrion")
    assert differing == []
    assert {"none", "unfolded"} <= set(table["effect"])


def test_the_same_in_a_mitochondrial_genome_with_or_without_its_features(shared):
    path = shared / "data/mitogenomes/Homo_sapiens_mitochondrion.gb"
    differing, table = disagreements(str(SeqIO.read(path, "genbank").seq), 30, 2, "auto")
    assert differing == []
    annotated = dihydro.variants(
        path, change=[name[2:] for name in table["variant"].unique(maintain_order=True)]
    )
    assert annotated["effect"].to_list() == table["effect"].to_list()
    assert "unfolded" in table["effect"]


@pytest.mark.parametrize(
    ("species", "positions"),
    [("Homo_sapiens", (4367, 4433, 12228)), ("Cepaea_nemoralis", range(10603, 10608))],
)
def test_the_same_after_a_substitution_in_an_anticodon_or_in_a_weak_gene(shared, species, positions):
    bases = str(SeqIO.read(shared / f"data/mitogenomes/{species}_mitochondrion.gb", "genbank").seq)
    alleles = [(at, bases[at - 1], alt) for at in positions for alt in "ACGT".replace(bases[at - 1], "")]
    table = dihydro.variants({"c": bases}, vcf=as_vcf(alleles))
    found = dihydro.find_trnas({f"{each}": mutated(bases, *each) for each in alleles}).filter(status="gene")
    for at, ref, alt in alleles:
        there = found.filter(pl.col("start") < at + 9, pl.col("end") > at + 9, sequence_id=f"{at, ref, alt}")
        assert ("unfolded" in table.filter(variant_position=at, alt=alt)["effect"]) == there.is_empty()
    assert {"none", "unfolded"} <= set(table["effect"])


def test_after_an_indel_the_rows_give_as_many_calls_as_predict(dna, noise):
    bases = noise(1, 3000) + dna["human-Lys"] + noise(2, 3000)
    alleles = [each for each in random_alleles(bases, [(3001, 3070)], 150, 3) if len(each[1]) != len(each[2])]
    table = dihydro.variants({"c": bases}, vcf=as_vcf(alleles), lineage="cytosol")
    mutants = {str(number): mutated(bases, *allele) for number, allele in enumerate(alleles)}
    sites = dihydro.predict(mutants, lineage="cytosol", min_score=0.3)
    calls = sites.filter(call="D")["sequence_id"].to_list()
    in_doubt = set(sites.filter(pl.col("score") < 0.7)["sequence_id"])  # a move within the noise has no row
    assert len(in_doubt) < len(alleles) / 2
    for number, (at, ref, alt) in enumerate(alleles):
        rows = table.filter(variant_position=at, ref=ref, alt=alt)
        left = 3 + (rows["alt_score"] >= 0.5).sum() - (rows["ref_score"] >= 0.5).sum()
        expected = 0 if "unfolded" in rows["effect"] else left
        assert str(number) in in_doubt or calls.count(str(number)) == expected, (at, ref, alt)


@pytest.mark.parametrize("origin", [0, 1518, 3100])
def test_every_way_to_write_one_molecule_gives_the_same_rows(genome, origin):
    bases = genome[origin:] + genome[:origin]
    genes = dihydro.find_trnas({"c": bases})
    spans = [
        (start - 5, end if start < end else len(bases) - 5) for start, end in genes["start", "end"].rows()
    ]
    groups = []
    for at, ref, alt in random_alleles(bases, spans, 120, origin, sizes=(1, 1, 2, 7, 85)):
        growth, mutant = len(alt) - len(ref), mutated(bases, at, ref, alt)
        # Found by trial: each window of the reference outside which the mutant is the same.
        windows = (
            (start + 1, bases[start:stop], mutant[start : stop + growth])
            for start in range(at - 100, at + 100)
            for stop in [start + 1 + max(-growth, 0), start + 4 + max(-growth, 0)]
            if stop <= len(bases)
        )
        groups.append([each for each in windows if mutated(bases, *each) == mutant])
    lines = (
        f"c\t{at}\t.\t{ref}\t{alt}\t.\t{number}.{way}\n"
        for number, group in enumerate(groups)
        for way, (at, ref, alt) in enumerate(group)
    )
    results = dihydro.variants({"c": bases}, vcf=io.StringIO("".join(lines)))
    rows = {label: tuple(part.select(SITE).rows()) for (label,), part in results.group_by("filter")}
    for number, group in enumerate(groups):
        assert len({rows[f"{number}.{way}"] for way in range(len(group))}) <= 1, group[0]
    assert max(map(len, groups)) > 8 and {"lost", "outside", "unfolded"} <= set(results["effect"])


@pytest.mark.parametrize("name", ["c", "chr1:5-900(+)", "a b;size=1,200", "NC_000913.3", "x->y", "1-2-A"])
def test_whatever_is_printed_reads_back_as_that_change(genome, name):
    genes = dihydro.find_trnas({"c": genome}).select("start", "end").rows()
    lines = [f"{at}\t.\t{ref}\t{alt}" for at, ref, alt in random_alleles(genome, genes, 40, 4, (1, 2, 40))]
    for at in (1400, 1510, 1522):
        lines += [f"{at}\t.\tN\t<{kind}>\t.\t.\tEND={at + 9 + at % 100}" for kind in ("DEL", "DUP", "INV")]
        lines += [
            f"{at + 3000}\t.\t{genome[at + 2999 : at + 3300]}\t{alt}" for alt in (genome[at + 2999], "ACA")
        ]
    lines = ["0\t.\tN\tA", f"1519\t.\t{genome[1518]}\t*", f"9\t.\t{genome[8]}\tR", *lines]
    reference = {name: genome}
    tables = [dihydro.variants(reference, saturate=True).head(300)]
    if " " not in name:  # which no VCF allows
        tables.append(
            dihydro.variants(reference, vcf=io.StringIO("".join(f"{name}\t{line}\n" for line in lines)))
        )
    for table in tables:
        again = dihydro.variants(reference, change=", ".join(table["variant"].unique(maintain_order=True)))
        assert again.select("variant", *SITE).head(len(table)).equals(table.select("variant", *SITE))
        assert (
            table.select(pl.col("variant", "ref", "alt").str.len_chars().max()).max_horizontal().item() < 99
        )
