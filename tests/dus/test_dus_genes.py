"""Finding Dus genes, on E. coli's own, whose places RefSeq gives."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from Bio.Seq import Seq

from dihydro.dus.evidence import find_evidence
from dihydro.dus.screen import RESIDUES, lacks_genes, translate
from dihydro.formats.reader import read_sequences
from dihydro.sequences import COMPLEMENT, Batch, N, decode, encode

ECOLI = "inputs/ecoli/GCF_000005845.2_ASM584v2_genomic.fna.gz"
REFSEQ = {"DusA": (4261669, 4262706, "+"), "DusB": (3410280, 3411245, "+"), "DusC": (2229438, 2230385, "-")}
FLANK = 2000
GENE = 948  # bases of dusC


@pytest.fixture(scope="module")
def ecoli(shared):
    (batch,) = read_sequences(shared / ECOLI, batch_bases=10**8)
    return batch.bases


@pytest.fixture(scope="module")
def dus_c(ecoli):
    """The gene from 5′ to 3′, between flanks."""
    start, end, _ = REFSEQ["DusC"]
    bases = COMPLEMENT[ecoli[start - 1 - FLANK : end + FLANK][::-1]]
    assert decode(bases[FLANK : FLANK + 3]) == "AUG"
    return bases


def genes_in(*records):
    return find_evidence(Batch.of([decode(bases) for bases in records]), np.empty(0, np.int64)).genes


def states(*records):
    return [(gene.subfamily, gene.state) for gene in genes_in(*records)]


def with_codon(bases, number, codon):
    changed = bases.copy()
    changed[FLANK + 3 * number :][:3] = encode(codon)
    return changed


@pytest.mark.parametrize("reverse", [False, True])
def test_translation_agrees_with_biopython(reverse):
    bases = np.random.default_rng(0).integers(4, size=3002).astype(np.uint8)
    strand = Seq(decode(bases)).reverse_complement_rna() if reverse else Seq(decode(bases))
    for frame in range(3):
        expected = strand[frame : frame + 3000].translate(table=4).replace("*", "X")
        assert "".join(RESIDUES[code] for code in translate(bases, reverse)[frame::3]) == expected


def test_the_three_genes_of_e_coli_lie_where_refseq_has_them(ecoli):
    genes = genes_in(ecoli)
    assert sorted(gene.subfamily for gene in genes) == list(REFSEQ)
    for gene in genes:
        start, end, strand = REFSEQ[gene.subfamily]
        assert (gene.strand, gene.state, gene.has_uga) == (strand, "intact", False)
        assert start <= gene.start < start + 90 and end - 90 < gene.end <= end


@pytest.mark.parametrize("site", range(20, 850, 75))
def test_a_frameshift_is_damage(dus_c, site):
    assert states(np.delete(dus_c, FLANK + site)) == [("DusC", "damaged")]
    assert states(np.insert(dus_c, FLANK + site, 0)) == [("DusC", "damaged")]


def test_stops_and_lost_halves_are_damage_but_a_lost_codon_is_not(dus_c):
    assert states(with_codon(dus_c, 150, "UAA")) == [("DusC", "damaged")]
    assert states(np.delete(dus_c, range(FLANK, FLANK + 450))) == [("DusC", "damaged")]
    assert states(np.delete(dus_c, range(FLANK + 450, FLANK + GENE))) == [("DusC", "damaged")]
    assert states(np.delete(dus_c, range(FLANK + 450, FLANK + 453))) == [("DusC", "intact")]
    assert states(np.delete(dus_c, range(FLANK, FLANK + GENE))) == []


def test_an_inner_uga_is_noted_for_the_organism_to_settle(dus_c):
    (gene,) = genes_in(with_codon(dus_c, 150, "UGA"))
    assert gene.state == "intact" and gene.has_uga


@pytest.mark.parametrize("site", range(100, 800, 150))
def test_a_contigs_end_or_a_gap_is_no_damage(dus_c, site):
    left, right = dus_c[: FLANK + site], dus_c[FLANK + site :]
    assert set(states(left, right)) == {("DusC", "cut")}
    assert states(np.concatenate([left, np.full(100, N, np.uint8), right[20:]])) == [("DusC", "cut")]


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("site", [100, 500, 850])
def test_a_gene_across_the_origin_is_intact(dus_c, site, reverse):
    circle = np.roll(dus_c, -FLANK - site)
    (gene,) = genes_in(COMPLEMENT[circle[::-1]] if reverse else circle)
    assert (gene.subfamily, gene.state, gene.strand) == ("DusC", "intact", "+-"[reverse])
    assert gene.start > gene.end and 900 < gene.end + len(circle) - gene.start < GENE


def test_copies_in_tandem_are_two_genes(dus_c):
    doubled = np.concatenate([dus_c[: FLANK + GENE], dus_c[FLANK:]])
    assert states(doubled) == [("DusC", "intact")] * 2


def test_threads_get_the_same_genes(dus_c):
    records = [dus_c[shift:] for shift in range(0, 1600, 100)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(genes_in, records)) == list(map(genes_in, records))


def test_dna_with_no_dus_needs_no_hmmer():
    code = """
import sys, numpy as np
from dihydro.dus.evidence import find_evidence
from dihydro.sequences import Batch
assert not len(find_evidence(Batch.of(["ACGU" * 20, "N" * 900, "", "GCA" * 900]), np.array([0])).records)
assert "pyhmmer" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_any_patchwork_of_a_gene_gives_genes_inside_their_records(dus_c):
    rng = np.random.default_rng(0)

    def patchwork():
        starts = rng.integers(FLANK - 300, FLANK + GENE, size=rng.integers(1, 5))
        return np.concatenate([dus_c[start:][: rng.integers(1200)] for start in starts])

    records = [patchwork() for _ in range(30)]
    genes = genes_in(*records)
    assert len(genes) > 15
    assert all(min(gene.start, gene.end) >= 1 for gene in genes)
    assert all(max(gene.start, gene.end) <= len(records[gene.record]) for gene in genes)


def test_only_dna_that_codes_for_nothing_is_skipped(ecoli):
    assert not any(lacks_genes(ecoli[start:][:250_000]) for start in range(0, 4_400_000, 200_000))
    assert lacks_genes(np.random.default_rng(0).integers(4, size=250_000).astype(np.uint8))
    assert not lacks_genes(np.full(250_000, N, np.uint8))
