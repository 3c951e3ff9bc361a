"""The order of records, batch size, threads, strand and a circle's origin change no gene and no call."""

import random

import polars as pl
import pytest
from Bio.Seq import reverse_complement

import dihydro
from dihydro.formats.reader import read_sequences
from dihydro.prediction.options import Annotation, Options
from dihydro.prediction.runs import Prediction
from dihydro.sequences import MARGIN, UNCUT_BASES, Gene

NUCLEAR = ("yeast-Phe", "yeast-Ser", "human-Lys")


def make_circle(rng, noise, dna, size):
    """A record with genes on both strands, one with an intron, and where each gene starts."""
    genes = [dna[name] for name in NUCLEAR] * 2 + [
        dna["human-Lys"][:37] + noise(1, 20) + dna["human-Lys"][37:]
    ]
    bases, starts = noise(rng.random(), size), rng.sample(range(0, size - 200, 200), len(genes))
    for gene, start in zip(genes, starts, strict=True):
        placed = rng.choice([gene, reverse_complement(gene)])
        bases = bases[:start] + placed + bases[start + len(placed) :]
    return bases, starts


def sites_of(records, batch_bases=10**7, **options):
    run = Prediction(options=Options(**options))
    return pl.concat(run.listed(run.results(read_sequences(records, batch_bases=batch_bases))))


def molecules(sites):
    """What each tRNA's uridines got, without where they lie."""
    return sorted(sites.select("sequence_id", "trna", "sprinzl", "lineage", "score").rows())


@pytest.mark.parametrize("seed", range(6))
def test_layout_and_settings_change_no_gene_and_no_call(seed, noise, dna):
    rng = random.Random(seed)
    circles = {name: make_circle(rng, noise, dna, size) for name, size in [("a", 30_000), ("b", 800_000)]}
    expected = sites_of({name: bases for name, (bases, _) in circles.items()}, min_score=0.2)
    assert expected["gene"].n_unique() == 14

    changed = []
    for name, (bases, starts) in circles.items():
        # The origin, or a cut between parts, falls inside a gene.
        origin = (rng.choice(starts) + rng.randrange(1, 72) - rng.choice([0, 0, MARGIN])) % len(bases)
        turned = bases[origin:] + bases[:origin]
        changed.append((name, rng.choice([turned, reverse_complement(turned)])))
    rng.shuffle(changed)
    found = sites_of(dict(changed), rng.choice([1, 300_000, 10**6]), min_score=0.2, threads=rng.randint(1, 3))
    assert molecules(found) == molecules(expected)


@pytest.mark.parametrize("annotated", [False, True])
def test_every_uridine_is_listed_once_and_in_order_wherever_the_cuts_fall(noise, dna, annotated):
    gene, size = dna["human-Lys"], 2 * UNCUT_BASES + 3 * MARGIN
    bases, genes = noise(0, size), []
    for cut, strand in [(MARGIN, "+"), (UNCUT_BASES + MARGIN, "-"), (UNCUT_BASES, "+")]:
        start = cut - 30
        placed = gene if strand == "+" else reverse_complement(gene)
        bases = bases[:start] + placed + bases[start + len(gene) :]
        genes.append(Gene(strand, ((start, start + len(gene)),), f"at{cut}"))
    options = {"all_sites": True, "annotation": Annotation("genes", {"c": genes}) if annotated else None}
    in_parts = sites_of({"c": bases}, 1, **options)
    assert in_parts.equals(sites_of({"c": bases}, **options))
    assert in_parts["position"].is_sorted()
    assert in_parts["gene"].drop_nulls().n_unique() == 3
    assert len(in_parts) == bases.count("T") + gene.count("T")


def test_an_unfitted_gene_of_a_long_record_is_named_once_by_its_own_place(noise):
    spans = [(100, 176), (UNCUT_BASES + 100, 250_176), (599_000, 599_076)]
    run = Prediction(options=Options(annotation=Annotation("a", {"c": [Gene("+", (at,)) for at in spans]})))
    list(run.results(read_sequences({"c": noise(0, 600_000)}, batch_bases=1)))
    (note,) = [note for note in run.summary.notes() if "annotated" in note]
    assert sorted(note.rstrip(".").split(": ")[1].split(", ")) == [f"c:{a + 1}-{b}" for a, b in spans]


def test_a_gene_with_a_long_intron_across_the_origin_is_found_in_either_order(shared):
    one, other = (
        dihydro.find_trnas(shared / f"cases/order{number}.fa.gz").drop("source", "organism").sort("gene")
        for number in "12"
    )
    assert len(one) == 37
    assert one.equals(other)


def test_e_coli_keeps_its_calls_when_its_origin_is_moved_into_a_gene(shared):
    (genome,) = read_sequences(
        shared / "inputs/ecoli/GCF_000005845.2_ASM584v2_genomic.fna.gz", batch_bases=10**7
    )
    bases = genome.sequence(0)
    turned = dihydro.predict({"c": bases[697_043:] + bases[:697_043]})
    assert molecules(turned) == molecules(dihydro.predict({"c": bases}))
