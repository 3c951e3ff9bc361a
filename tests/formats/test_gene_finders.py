"""One contig annotated as each gene finder and database writes it, through the command."""

import csv
import io
import os
import random
import shutil
import subprocess

import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

from dihydro.cli.main import main

# tRNA-Phe of E. coli, human tRNA-Lys on the minus strand, and yeast's tRNA-Phe with its intron.
PHE, LYS, SPLICED = ("101", "176", "+", ""), ("301", "373", "-", ""), ("501", "591", "+", "538-555")
INTRON = "AAAAACTTCGGTCAAGTT"


def noise(seed, count):
    return "".join(random.Random(seed).choices("ACGT", k=count))


@pytest.fixture(scope="module")
def genes(trnas):
    return {name: bases.replace("U", "T") for name, bases in trnas.items()}


@pytest.fixture(scope="module")
def contig(genes):
    yeast = genes["yeast-Phe"][:73]
    parts = [noise(1, 100), genes["ecoli-Phe"], noise(2, 124), reverse_complement(genes["human-Lys"][:73])]
    return "".join([*parts, noise(3, 127), yeast[:37], INTRON, yeast[37:], noise(4, 209)])


@pytest.fixture
def run(saved, capsys):
    """Run a command on a text, and give its output and its messages."""

    def run(sequences, annotation=None, *options, command="trnas", status=0):
        given = ["--annotation", str(saved(annotation, "genes.txt"))] if annotation else []
        assert main([command, str(saved(sequences)), *given, *options]) == status
        return capsys.readouterr()

    return run


def listed(result, *columns):
    rows = csv.DictReader(io.StringIO(result.out), delimiter="\t")
    return [tuple(row[name] for name in columns or ("start", "end", "strand", "intron")) for row in rows]


def tabbed(text):
    """Lines with tabs for the spaces between their cells. Attributes keep theirs."""
    lines = (line.strip() for line in text.strip().splitlines())
    cells = (
        line.split(" ", 0 if line[0] == "#" else 8 if "=" in line or '"' in line else -1) for line in lines
    )
    return "".join("\t".join(row) + "\n" for row in cells)


def fasta(bases, name="c"):
    return f">{name}\n{bases}\n"


def genbank(bases, *features, locus=None):
    table = "".join(
        f"     tRNA            {place}\n" + "".join(f"{' ' * 21}/{each}\n" for each in qualifiers)
        for place, *qualifiers in map(str.split, features)
    )
    lines = "".join(f"{at + 1:9} {bases[at : at + 60].lower()}\n" for at in range(0, len(bases), 60))
    return (
        f"LOCUS       {locus or f'c {len(bases):26}'} bp    DNA     linear   UNK 01-JAN-2020\n"
        f"FEATURES             Location/Qualifiers\n     source          1..{len(bases)}\n{table}"
        f"ORIGIN\n{lines}//\n"
    )


def embl(record):
    return SeqIO.read(io.StringIO(record), "genbank").format("embl")


# Each has all three genes, with tRNA-Lys as a pseudogene. Their names follow.
WITH_A_PSEUDOGENE = {
    "tRNAscan-SE 2": (
        """c 1 101 176 Phe GAA 0 0 74.1 50.1 24.0 Inf Phe 110.1
        c 2 501 591 Phe GAA 538 555 70.0 50.1 24.0 Inf Phe 110.1 IPD:-20.10
        c 3 373 301 Undet NNN 0 0 30.0 20.1 9.9 Inf Lys 11.0 pseudo,trunc_end:3""",
        "c.trna1 c.trna3 c.trna2",
    ),
    "tRNAscan-SE 1": (
        """c 1 101 176 SeC(p) TCA 0 0 74.1
        c 2 501 591 Undet ??? 538 555 70.0
        c 3 373 301 Pseudo TTT 0 0 30.0""",
        "c.trna1 c.trna3 c.trna2",
    ),
    "tRNAscan-SE's GFF": (
        """c tRNAscan-SE tRNA 101 176 74.1 + . ID=c.trna1;Name=F1;anticodon=GAA;gene_biotype=tRNA;
        c tRNAscan-SE pseudogene 301 373 30 - . ID=c.trna3;Name=K;anticodon=TTT;gene_biotype=pseudogene;
        c tRNAscan-SE exon 301 373 . - . ID=c.trna3.exon1;Parent=c.trna3;
        c tRNAscan-SE tRNA 501 591 70 + . ID=c.trna2;Name=F2;anticodon=GAA;gene_biotype=tRNA;
        c tRNAscan-SE exon 501 537 . + . Parent=c.trna2;
        c tRNAscan-SE exon 556 591 . + . Parent=c.trna2;""",
        "F1 K F2",
    ),
    "Bakta": (
        """c Bakta region 1 800 . + . ID=c;Name=c;Is_circular=true
        c tRNAscan-SE tRNA 101 176 . + . ID=B_5;Name=tRNA-Phe(gaa);locus_tag=B_5;gene=trnF;anti_codon=gaa
        c tRNAscan-SE tRNA 301 373 . - . ID=B_10;Name=tRNA-Xxx;locus_tag=B_10;pseudo=True
        c tRNAscan-SE tRNA 501 591 . + . ID=B_15;locus_tag=B_15
        c Infernal ncRNA 601 691 1e-9 + . ID=B_20;Name=T-box;product=tRNA binding
        c BLAST+ oriC 700 790 . ? . ID=o""",
        "trnF B_10 B_15",
    ),
    "NCBI's GFF3": (
        """c RefSeq gene 101 176 . + . ID=gene-a;gene=pheU;gene_biotype=tRNA
        c RefSeq tRNA 101 176 . + . ID=rna-a;Parent=gene-a;anticodon=(pos:134..136)
        c RefSeq pseudogene 301 373 . - . ID=gene-b;locus_tag=b;gene_biotype=tRNA_pseudogene;pseudo=true
        c RefSeq pseudogenic_tRNA 301 373 . - . ID=rna-b;Parent=gene-b;pseudo=true
        c RefSeq gene 501 591 . + . ID=gene-c;Name=SUF8;gene_biotype=tRNA
        c RefSeq exon 501 537 . + . Parent=gene-c
        c RefSeq exon 556 591 . + . Parent=gene-c""",
        "pheU b SUF8",
    ),
    "Ensembl's GFF3": (
        """c insdc ncRNA_gene 101 176 . + . ID=gene:E1;Name=MT-TF;biotype=Mt_tRNA;gene_id=E1
        c insdc transcript 101 176 . + . ID=transcript:T1;Parent=gene:E1;Name=MT-TF-201;biotype=Mt_tRNA
        c insdc pseudogene 301 373 . - . ID=gene:E2;biotype=tRNA_pseudogene;gene_id=E2
        c sgd ncRNA_gene 501 591 . + . ID=gene:tF(GAA)B;biotype=tRNA;gene_id=tF(GAA)B
        c sgd ncRNA 501 591 . + . ID=transcript:T3;Parent=gene:tF(GAA)B
        c sgd exon 501 537 . + . Parent=transcript:T3
        c sgd exon 556 591 . + . Parent=transcript:T3
        c havana pseudogene 600 700 . + . ID=gene:E4;biotype=processed_pseudogene;description=tRNA ligase""",
        "MT-TF E2 tF(GAA)B",
    ),
    "GENCODE's GTF": (
        """c ENSEMBL tRNA 101 176 . + . gene_id "1"; transcript_id "1"; gene_type "Phe_tRNA"; level 3;
        c ENSEMBL tRNA 301 373 . - . gene_id "2"; transcript_id "2"; gene_type "Pseudo_tRNA"; level 3;
        c ENSEMBL tRNA 501 591 . + . gene_id "3"; transcript_id "3"; gene_type "Phe_tRNA"; level 3;""",
        "1 2 3",
    ),
}
# Each has the first gene, named F, and perhaps lines that are no tRNA.
ONE_GENE = {
    "BED6+6": "c 100 176 F 0 + Phe GAA none 74 url1 url2",
    "BED with each gene's bases": "c 100 176 F 0 + GCCCGGATAGCTCAGTCGGTAGAGCAGGGG",
    "BED4": "c 100 176 F",
    "UCSC's table": "#bin\tchrom\tchromStart\n585 c 100 176 F 1000 + Phe GAA none 74.1",
    "UCSC's GTF": 'c hg38_tRNAs exon 101 176 1000.000000 + . gene_id "F"; transcript_id "F";',
    "MITOS's BED": "c 0 90 nad4l 1234.5 +\nc 100 176 F 1.2e-09 +\nc 300 373 OH_0 12 +",
    "MITOS's GFF": """c mitfi ncRNA_gene 101 176 . + . ID=gene_F;Name=F
        c mitfi tRNA 101 176 . + . ID=transcript_F;Name=F;Parent=gene_F(gaa)
        c mitfi exon 101 176 1e-12 + . Parent=transcript_F""",
    "Prokka": """c prokka gene 101 176 . + . ID=F_gene;locus_tag=F
        c Aragorn:001002 tRNA 101 176 . + . ID=F;Parent=F_gene;product=tRNA-Phe(gaa)
        c Aragorn:001002 tmRNA 301 674 . - . ID=G;gene=ssrA""",
    "the wrong strand": "c 100 176 F 0 -",
}


@pytest.mark.parametrize("tool", WITH_A_PSEUDOGENE)
def test_a_pseudogene_is_listed_and_not_called_in_every_format(tool, contig, run):
    annotation, names = WITH_A_PSEUDOGENE[tool]
    found = run(fasta(contig), tabbed(annotation))
    assert listed(found) == [PHE, LYS, SPLICED]
    assert listed(found, "gene", "status") == list(
        zip(names.split(), ["gene", "pseudogene", "gene"], strict=True)
    )
    called = listed(run(fasta(contig), tabbed(annotation), command="predict"), "gene")
    assert {name for (name,) in called} == set(names.split()[::2])


@pytest.mark.parametrize("tool", ONE_GENE)
def test_an_annotation_means_its_genes_only(tool, contig, run):
    found = run(fasta(contig), tabbed(ONE_GENE[tool]))
    assert (listed(found), listed(found, "gene")) == ([PHE], [("F",)])


@pytest.mark.parametrize("text", ["c\t100 176\tF 0\t+\nc 300 373 K 0 -\n", "c\t100\t176\nc\t300\t373\n"])
def test_bed_with_mixed_separators_or_no_strand(text, contig, run):
    assert listed(run(fasta(contig), text)) == [PHE, LYS]


@pytest.mark.parametrize("options", ["", "-seq -br", "-e -rp -ps80", "-fasta"])
def test_aragorns_own_output(options, contig, run, saved):
    if not shutil.which("aragorn"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs aragorn")
    genome = fasta(contig, "c a contig") + fasta(noise(5, 200), "none") + fasta(contig, "d")
    found = subprocess.check_output(
        ["aragorn", "-w", "-i", "-l", *options.split(), saved(genome, "genome.fa")]
    )
    assert listed(run(genome, found)) == [PHE, LYS, SPLICED] * 2


@pytest.mark.parametrize("written", [str, embl], ids=["GenBank", "EMBL"])
def test_features_lend_names_and_the_search_goes_on(written, contig, run):
    record = written(genbank(contig, 'complement(101..176) gene="pheU"', "complement(301..373) pseudo"))
    found = run(record)
    assert listed(found) == [PHE, LYS, SPLICED]
    assert listed(found, "gene")[0] == ("pheU",)
    assert listed(found, "status") == [("gene",), ("pseudogene",), ("gene",)]
    assert listed(run(fasta(contig), record)) == [PHE, LYS]


def test_a_gff_that_carries_its_sequences(contig, run):
    features = "##gff-version 3\n" + tabbed(ONE_GENE["Prokka"])
    whole = f"{features}##FASTA\n{fasta(noise(5, 200), 'none')}{fasta(contig)}"
    assert listed(run(whole), "start", "gene")[:2] == [("101", "F"), ("301", "c_301_Lys-UUU")]
    assert listed(run(fasta(contig), whole)) == [PHE]
    assert "line 8: '!'" in run(whole.replace(">c\n", "!\n>c\n"), status=1).err
    assert "not sequences" in run(features, status=1).err


def test_prokkas_locus_line_runs_name_and_length_together(contig, run):
    name = "NODE_1_length_800_cov_12.345678"
    record = genbank(contig, "101..176", locus=f"{name}800")
    assert set(listed(run(record), "sequence_id")) == {(name,)}
    assert listed(run(fasta(contig, name), record)) == [PHE]


@pytest.mark.parametrize("before", ["", "whole"])
def test_a_record_without_its_bases_serves_as_an_annotation_only(before, contig, run):
    whole = genbank(contig, "101..176")
    record = whole.partition("ORIGIN")[0] + "CONTIG      join(X1.1:1..800)\n//\n"
    said = run((before and whole) + record, status=1).err
    assert "input.txt" in said and "'c' was downloaded without its bases" in said
    assert listed(run(fasta(contig), record)) == [PHE]


@pytest.mark.parametrize(
    "annotate",
    [
        lambda bases: tabbed("c 1 -1 74 Phe GAA 0 0 60\nc 2 271 199 Lys TTT 0 0 80"),
        lambda bases: tabbed("c x tRNA -1 74 . + . ID=a\nc x tRNA 199 271 . - . ID=b"),
        lambda bases: tabbed("c -2 74 a 0 +\nc 198 271 b 0 -"),
        lambda bases: ">c\n2 genes found\n1 tRNA-Phe [-2,74] 34 (gaa)\n2 tRNA-Lys c[199,271] 34 (ttt)\n",
        lambda bases: genbank(bases, "-1..74", "complement(199..271)"),
        lambda bases: embl(genbank(bases, "1..74", "complement(199..271)")).replace(" 1..74", " 0..74"),
    ],
    ids=["tRNAscan-SE", "GFF3", "BED", "ARAGORN", "GenBank", "EMBL"],
)
def test_genes_that_overhang_either_end_are_clipped(annotate, contig, run):
    bases = contig[102:372]
    assert listed(run(fasta(bases), annotate(bases))) == [("1", "74", "+", ""), ("199", "270", "-", "")]


@pytest.mark.parametrize("format", ["bed", "gff3"])
def test_a_gene_across_the_origin_is_read_written_and_read_back(format, contig, run):
    circle = fasta(contig[130:] + contig[:130])
    mitos = tabbed("c 170 243 trnK(ttt) 1.2e-09 -\nc 770 46 trnF(gaa) 3.1e-11 +")
    expected = [("171", "243", "-", ""), ("771", "46", "+", "")]
    assert listed(run(circle, mitos)) == expected
    assert listed(run(circle, run(circle, mitos, "--format", format).out)) == expected


@pytest.mark.parametrize("format", ["bed", "gff3"])
def test_two_introns_give_three_exons_that_read_back(format, genes, run):
    gene = genes["yeast-Phe"][:73]
    bases = noise(1, 100) + gene[:30] + noise(2, 20) + gene[30:37] + noise(3, 16) + gene[37:] + noise(4, 100)
    both = fasta(bases, "p") + fasta(reverse_complement(bases), "m")
    # The lists of bounds look like thousands.
    table = tabbed("p 1 101 209 Phe GAA 131,158 150,173 70\nm 1 209 101 Phe GAA 179,152 160,137 70")
    expected = [("101", "209", "+", "131-150,158-173"), ("101", "209", "-", "137-152,160-179")]
    assert listed(run(both, table)) == expected
    written = run(both, table, "--format", format).out
    assert "3\t30,7,36\t0,50,73" in written if format == "bed" else written.count("\texon\t") == 6
    assert listed(run(both, written)) == expected


def test_an_intron_too_long_for_the_search(contig, run):
    bases = contig[:537] + noise(6, 400) + contig[555:]
    annotation = """c x gene 501 973 . + . ID=g;gene_biotype=tRNA
        c x ncRNA 501 973 . + . ID=t;Parent=g
        c x exon 501 537 . + . Parent=t
        c x exon 938 973 . + . Parent=t"""
    assert listed(run(fasta(bases), tabbed(annotation))) == [("501", "973", "+", "538-937")]


def test_a_gene_that_holds_no_cloverleaf_is_named(contig, run):
    found = run(fasta(contig), tabbed("c 100 176 F 0 +\nc 650 725 lost 0 +\nd 0 70 elsewhere 0 +"))
    assert listed(found) == [PHE]
    assert "lost (c:651-725)" in found.err and "no record has the id 'd'" in found.err
    assert "no record has the id 'd'" in run(fasta(contig), tabbed("d 0 70 elsewhere 0 +"), status=1).err


@pytest.mark.parametrize(("end", "start"), [(538, 555), (536, 557), (537, 557), (533, 556)])
def test_exons_that_spoil_the_cloverleaf_are_named_and_mended(end, start, contig, run):
    exons = f"c x exon 501 {end} . + . Parent=b\nc x exon {start} 591 . + . Parent=b"
    found = run(fasta(contig), tabbed(f"c x tRNA 501 591 . + . ID=b\n{exons}"))
    assert listed(found) == [SPLICED]
    assert "check the bounds of the exons: b (c:501-591)" in found.err


@pytest.mark.parametrize("format", ["bed", "gff3"])
@pytest.mark.parametrize("name", ["@read", "a,b;c", "585", "sequence"])
def test_output_with_an_odd_id_serves_as_an_annotation(name, format, contig, run):
    genome = fasta(contig, name)
    assert listed(run(genome, run(genome, None, "--format", format).out)) == [PHE, LYS, SPLICED]


def test_an_id_that_begins_with_a_hash(contig, run):
    genome = fasta(contig, "#1")
    assert "BED cannot hold the id '#1'" in run(genome, None, "--format", "bed", status=2).err
    assert listed(run(genome, run(genome, None, "--format", "gff3").out)) == [PHE, LYS, SPLICED]
    assert listed(run(genome, "#1\t100\t176\tF\t0\t+\n")) == [PHE]


def test_any_attribute_may_call_a_gene_pseudo(run, contig):
    gff = (
        "c PhATE trna 101 176 80 + . ID=a;note=pseudouridine\nc PhATE trna 301 373 21 - . ID=b;annot1=pseudo"
    )
    statuses = listed(run(fasta(contig), tabbed(gff)), "status")
    assert [status == ("pseudogene",) for status in statuses] == [False, True]


def test_an_exon_written_backwards_spoils_only_its_gene(run, contig):
    gff = """c tRNAscan-SE tRNA 101 176 70 + . ID=sound
    c tRNAscan-SE tRNA 501 591 70 + . ID=faulty
    c tRNAscan-SE exon 501 537 . + . Parent=faulty
    c tRNAscan-SE exon 591 556 . + . Parent=faulty"""
    result = run(fasta(contig), tabbed(gff))
    assert listed(result) == [PHE]
    assert "left out 1 annotated tRNA whose exons do not follow each other (faulty)" in result.err


@pytest.mark.parametrize("header", ["#header\tstart\tstop\tscore\tevalue\tAC\tAA\tmodel\tstrand\n", ""])
def test_mitfi(header, run, contig):
    rows = "c 101 176 61.0 2.0E-12 GAA F Metazoa_F.cm +\nc 301 373 52.0 1.0E-9 UUU K Metazoa_K.cm -"
    result = run(fasta(contig), header + tabbed(rows))
    assert (listed(result), listed(result, "gene")) == ([PHE, LYS], [("trnF",), ("trnK",)])
