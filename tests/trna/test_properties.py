"""What must not change a gene: the order of records, the strand, a circle's origin and the shortcuts."""

import gzip
import random

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement, reverse_complement_rna

from benchmarks.reads import sequenced_reads
from benchmarks.trna_accuracy import ECOLI, INPUTS, fasta, random_bases
from dihydro.sequences import Batch
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.profile import BIT
from dihydro.trna.search import shortcuts

GENOMES = {
    "human mitochondrion": "data/mitogenomes/Homo_sapiens_mitochondrion.gb",
    "nematode mitochondrion": "data/mitogenomes/Meloidogyne*",
    "plastid": "genomes/plastids/NC_001879.gbk",
    "bacterium": "genomes/mycoplasma/*.gbff",
}
RELAXED = {
    "MAX_REDUCED_ACCEPTOR": 40 * BIT,
    "LONGEST_TRNA": 140, "MAX_READ": 5000, "MIN_FRAGMENT_T_LOOP": -8 * BIT, "LONG_READ": 300,
    "SEED_RISE": 0, "MIN_SPLICED_T_LOOP": 4 * BIT, "MIN_SPLICED_T_ARM": 9 * BIT,
    "MIN_SPLICED_ACCEPTOR": 3 * BIT, "MIN_SPLICED_THREE_ARMS": 26 * BIT, "MIN_BEFORE_34": 0, "MIN_FROM_34": 0,
    "MAX_BEFORE_34": 56, "MAX_FROM_34": 56, "MIN_ANTICODON_ARM": -5 * BIT, "BASES_AT_ONCE": 10**9,
}  # fmt: skip


@pytest.fixture(scope="module")
def genomes(shared):
    return {name: str(SeqIO.read(min(shared.glob(path)), "genbank").seq) for name, path in GENOMES.items()}


@pytest.fixture(scope="module")
def mixed_records(genomes, shared):
    """Genomes, pieces of them, reads, and human genes and pseudogenes, bare, mutated and with flanks."""
    rng = random.Random(0)
    loci = rng.sample(list(fasta(shared / "genomes/human/hg38-tRNAs-all.fa").values()), 200)
    records = [*genomes.values(), *sequenced_reads()[:300], *loci]
    for locus in loci:
        at = rng.randrange(len(locus))
        records.append(locus[:at] + random_bases(rng, rng.randrange(3)) + locus[at + 1 :])
        records.append(random_bases(rng, rng.randrange(400)) + locus[:at] + random_bases(rng, 30))
        records.append(random_bases(rng, rng.randrange(60)) + locus + random_bases(rng, rng.randrange(1000)))
    for genome in genomes.values():
        records += [genome[rng.randrange(10_000) :][:size] for size in (100, 300, 2000)]
    return records


def genes(records, place=lambda position: position):
    """For each record, the set of its genes, each with the place of every numbered base."""
    batch = Batch.of(records)
    found, by_record = find_cloverleaves(batch), [set() for _ in records]
    assert (np.diff(found.first) > 0).all()
    for row, record in enumerate(found.records):
        sites = np.where(found.sites[row] < 0, -1, place(found.sites[row] - batch.offsets[record]))
        by_record[record].add((*sites.tolist(), found.scores[row], found.schemes[row], found.pseudogene[row]))
    return by_record


def reopened(genome, origin, reverse):
    """The genes of a circle that is given from another origin, placed in the original."""
    turned, size = genome[origin:] + genome[:origin], len(genome)
    if reverse:
        return genes([reverse_complement(turned)], lambda position: (origin - 1 - position) % size)
    return genes([turned], lambda position: (origin + position) % size)


def test_the_order_of_records_changes_no_gene(mixed_records):
    order = random.Random(1).sample(range(len(mixed_records)), len(mixed_records))
    expected = genes(mixed_records)
    assert sum(map(len, expected)) > 800
    assert genes([mixed_records[i] for i in order]) == [expected[i] for i in order]


def test_relaxing_the_shortcuts_changes_no_gene(mixed_records, monkeypatch):
    assert {*RELAXED, "BIT"} == set(filter(str.isupper, vars(shortcuts)))
    expected = genes(mixed_records)
    for name, value in RELAXED.items():
        monkeypatch.setattr(shortcuts, name, value)
    assert genes(mixed_records) == expected


@pytest.mark.parametrize("name", GENOMES)
def test_the_origin_and_strand_of_a_genome_change_no_gene(genomes, name):
    rng, genome = random.Random(name), genomes[name]
    found, expected = find_cloverleaves(Batch.of([genome])), genes([genome])
    assert len(found) >= 15
    # The longest genes are those with introns. An origin near a gene's end cuts off a base or two.
    for row in [*np.argsort(found.lengths)[-3:], *rng.sample(range(len(found)), 3)]:
        first, last = found.first[row], found.last[row]
        for origin in (first + rng.randrange(5), last + 1 - rng.randrange(5), rng.randrange(first, last)):
            assert reopened(genome, origin, reverse=rng.random() < 0.5) == expected


@pytest.mark.usefixtures("shared")
def test_e_coli_may_begin_just_inside_a_gene():
    with gzip.open(INPUTS / f"{ECOLI}.fna.gz", "rt") as file:
        genome = str(SeqIO.read(file, "fasta").seq)
    assert reopened(genome, 697_043, reverse=False) == genes([genome])


@pytest.mark.parametrize("size", [12_000, 300_000])
def test_a_circle_may_be_opened_anywhere_in_a_gene_with_the_longest_intron(trnas, size):
    rng, phe = random.Random(size), trnas["ecoli-Phe"].replace("U", "T")
    gene = phe[:38] + "GTGCG" + random_bases(rng, 2990) + "AT" + phe[38:]
    genome = random_bases(rng, 1000) + gene + random_bases(rng, size)
    expected = genes([genome])
    assert len(expected[0]) == 1
    for offset in (2, 20, 40, 1500, len(gene) - 30, len(gene) - 10):
        assert reopened(genome, 1000 + offset, reverse=rng.random() < 0.5) == expected


@pytest.mark.parametrize("turn", [str, reverse_complement_rna])
def test_a_contig_that_cuts_a_gene_short_lends_it_no_bases_from_its_other_end(trnas, turn):
    contig = trnas["ecoli-Phe"][3:] + random_bases(random.Random(0), 50_000).replace("T", "U") + "AAA"
    assert find_cloverleaves(Batch.of([turn(contig)])).lengths.tolist() == [73]
