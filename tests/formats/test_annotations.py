import gzip
import io

import pytest
from Bio import SeqIO

from dihydro.errors import InputError
from dihydro.formats import text as text_module
from dihydro.formats.annotations.genes import read_annotation
from dihydro.formats.reader import ReadSummary, read_sequences
from dihydro.sequences import Gene

# One gene with an intron on the minus strand and one without on the plus strand, in every format.
GENES = {"chr1": [Gene("-", ((1000, 1036), (1067, 1104))), Gene("+", ((2000, 2072),))]}


def places(annotation):
    """Without the genes' names, which differ by format."""
    return {name: [gene._replace(name=None) for gene in genes] for name, genes in annotation.items()}


def read(path, remarks=None):
    return places(read_annotation(path, remarks))


def tabbed(*lines):
    return "".join(
        "\t".join(line.split(" ", 8 if "=" in line or '"' in line else -1)) + "\n" for line in lines
    )


PLUS = "chr1 x tRNA 2001 2072 70.1 + . ID=b"
BED = tabbed("chr1 1000 1104 a 0 - 1000 1104 0 2 36,37, 0,67,", "chr1 2000 2072 b 0 + 2000 2072 0 1 72 0")
GFF = tabbed(
    "chr1 x gene 1001 1104 . - . ID=g;gene_biotype=tRNA",
    "chr1 x exon 1068 1104 . - . Parent=a",
    "chr1 x tRNA 1001 1104 . - . ID=a;Parent=g;Note=a b, c",
    "chr1 x exon 1001 1036 . - . Parent=a",
    "chr1 x mRNA 1 900 . + . ID=m",
    "chr1 x exon 1 900 . + . Parent=m",
    PLUS,
)
TABLE = tabbed("chr1 1 1104 1001 Pro TGG 1067 1037 62.1", "chr1 2 2001 2072 Ala TGC 0 0 76.0")
WAYS = {
    "BED12": "track name=x\n# note\n" + BED,
    "BED with spaces": BED.replace("\t", " "),
    "BED with a header, semicolons": "chrom;start;end\n" + BED.replace("\t", ";") + ";;;\n",
    "BED from a spreadsheet": "".join(
        '"' + '","'.join(line.split("\t")) + '"\r\n' for line in BED.splitlines()
    ),
    "BED with formatted numbers": BED.replace("1000", "1,000")
    .replace("2000", "2e+03")
    .replace("\t2\t", "\t2.0\t"),
    "BED twice": BED + BED,
    "GFF3": "##gff-version 3\n" + GFF + "##FASTA\n>chr1\nACGT\n",
    "GFF3 from Windows": GFF.replace("\n", "\r\n").encode("utf-16"),
    "GFF3 with spaces": GFF.replace("\t", " "),
    "GFF3, escaped and gzipped": gzip.compress(GFF.replace("chr1", "chr%31").encode()),
    "GFF3 in several lines": tabbed(
        "chr1 x tRNA 1068 1104 . - . ID=a", "chr1 x tRNA 1001 1036 . - . ID=a", PLUS
    ),
    "GFF3 with an intron": tabbed(
        "chr1 x tRNA_gene 1001 1104 . - . ID=a", "chr1 x intron 1037 1067 . - . Parent=a", PLUS
    ),
    "GFF3 with one ID for all": GFF.replace("ID=b", "ID=a"),
    "GTF": tabbed(
        'chr1 x transcript 1001 1104 . - . gene_id "g"; transcript_id "a"; transcript_biotype "tRNA";',
        'chr1 x exon 1001 1036 . - . gene_id "g"; transcript_id "a";',
        'chr1 x exon 1068 1104 . - . gene_id "g"; transcript_id "a";',
        'chr1 x gene 2001 2072 . + . gene_id "b"; gene_biotype "Mt_tRNA";',
    ),
    "tRNAscan-SE table": "Sequence\t\ttRNA\nName    \ttRNA #\tBegin\n----\t---\t---\n" + TABLE,
    "tRNAscan-SE tables, joined": TABLE.replace("\n", "\nSequence\t\ttRNA \nName\ttRNA#\tBegin\n--\t--\n"),
    "tRNAscan-SE table with no header": TABLE.replace("\t", "  \t"),
    "tRNAscan-SE structures": "chr1.trna1 (1104-1001)\tLength: 104 bp\nPossible intron: 38-68 (1067-1037)\n\n"
    "chr1.trna2 (2001-2072)\tLength: 72 bp\nType: Ala\tAnticodon: TGC at 34-36 (2034-2036)\n",
}


@pytest.mark.parametrize("way", WAYS)
def test_every_format_gives_the_same_genes(way, saved):
    assert read(saved(WAYS[way])) == GENES


def test_bed6(saved):
    assert read(saved("1\t0\t72\t.\t.\t-\n")) == {"1": [Gene("-", ((0, 72),))]}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (BED + "chr1\t10\n", 3, "a start and an end"),
        (BED + "chr1\t10\t82\tx\t0\tforward\n", 3, "write \\+ or -"),
        (BED + "chr1\t372\t301\tx\t0\t-\n", 3, "before the start"),
        (">Feature chr1\n101\t176\ttRNA\n", None, "not an annotation"),
        (BED + "chr1\t9082\t9010\tx\t0\t+\n", 3, "before the start"),
        (BED.replace("1000", "#REF!", 1), 1, "no position"),
        (BED.replace("2000", "2.0E+03"), 2, "all its digits"),
        (BED.replace("36,37", "36,30"), 1, "blocks"),
        (GFF + "chr1\tx\ttRNA\t5\n", 8, "9 columns"),
        (GFF.replace("2001\t2072", "-80\t0"), 7, "before the sequence"),
        (TABLE.replace("1067", "1167"), 1, "intron does not lie inside"),
        ("##gff-version 3\nchr1\tx\tCDS\t1\t90\t.\t+\t0\tID=c\n", None, "no tRNA gene"),
        (">chr1\nACGT\n", None, "a FASTA file, not an annotation"),
    ],
)
def test_refusals(text, line, cause, saved):
    with pytest.raises(InputError, match=cause) as caught:
        read_annotation(saved(text))
    assert caught.value.line == line


def test_a_gff_gene_across_the_origin_is_split_there(saved):
    remarks = []
    text = GFF + tabbed(
        "chr1 x region 1 9000 . + . ID=r;Is_circular=true", "chr1 x tRNA 8971 9042 . + . ID=o"
    )
    assert read(saved(text), remarks) == {"chr1": [*GENES["chr1"], Gene("+", ((8970, 9000), (0, 42)))]}
    assert not remarks


def genbank(*locations, name="chr1", length=60_000):
    features = "".join(f'     tRNA            {at}\n{" " * 21}/product="tRNA-Ala"\n' for at in locations)
    bases = "".join(f"{start + 1:9} {' '.join(['acgtacgtac'] * 6)}\n" for start in range(0, length, 60))
    return (
        f"LOCUS       {name:<16} {length:>11} bp    DNA     circular BCT 01-JAN-2020\n"
        f"FEATURES             Location/Qualifiers\n{features}ORIGIN\n{bases}//\n"
    )


@pytest.mark.parametrize(
    "location",
    [
        "complement(join(1001..1036,\n" + " " * 21 + "1068..1104))",
        "join(complement(1068..1104),complement(<1001..1036))",
    ],
)
def test_genbank_features(location, saved):
    text = genbank(name="first", length=60) + genbank(location, "2001..>2072", length=528_000)
    assert read(saved(text)) == GENES
    for source in text, SeqIO.parse(io.StringIO(text), "genbank"):
        batches = list(read_sequences(source, batch_bases=5000))
        assert len(batches) > 2
        for batch in batches[1:]:  # each part of the long record
            assert places({batch.ids[record]: genes for record, genes in batch.genes.items()}) == GENES


def test_genbank_is_the_same_wherever_chunks_end(saved, monkeypatch):
    wrapped = "complement(join(1..36,\n" + " " * 21 + "68..104))"
    path = saved(genbank(wrapped, length=120) + genbank("3..9", name="b", length=60).replace("acgt", "ac!t"))
    for size in range(90, 400, 7):
        monkeypatch.setattr(text_module, "CHUNK_BYTES", size)
        with pytest.raises(InputError, match="line 15: '!'"):
            list(read_sequences(path))
        assert read(saved(genbank(wrapped, length=120), "one")) == {"chr1": [Gene("-", ((0, 36), (67, 104)))]}


@pytest.mark.parametrize(
    "location",
    [
        "join(1..36,complement(100..140))",
        "join(X1.1:1..36,100..140)",
        "join(1..36,30000..30040)",
    ],
)
def test_a_genbank_gene_that_is_not_in_one_piece_is_left_out_and_remarked_on(location):
    summary = ReadSummary()
    (batch,) = read_sequences(genbank(location, "2001..2072"), summary=summary)
    assert places(batch.genes) == {0: GENES["chr1"][1:]}
    assert "left out 1 annotated tRNA whose exons do not follow each other (tRNA-Ala)" in summary.notes()[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (genbank("join(1..", length=60), "line 3: cannot read the tRNA's location"),
        (genbank(length=120).replace("acgtacgtac\n", "\n"), "declares 120 bases but holds 100"),
    ],
)
def test_genbank_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        list(read_sequences(text))


def test_the_annotations_of_e_coli_agree(shared, records):
    stem = shared / "inputs/ecoli/GCF_000005845.2_ASM584v2_genomic"
    genes = read(f"{stem}.gff.gz")
    assert len(genes["NC_000913.3"]) == 86
    assert read(f"{stem}.gbff.gz") == genes
    assert records(f"{stem}.gbff.gz") == records(f"{stem}.fna.gz")
    scanned = read(shared / "inputs/genes/eschColi_K_12_MG1655-tRNAs.out")["chr"]
    assert len(scanned) == 89
    assert len(set(scanned) & set(genes["NC_000913.3"])) >= 80


def test_joined_runs_of_trnascan_on_two_genomes(shared):
    genes = read(shared / "genomes/human/hg38-tRNAs-detailed.out")
    lines = (shared / "genomes/human/hg38-tRNAs-detailed.out").read_text().splitlines()
    assert sum(map(len, genes.values())) == sum(line.startswith("chr") for line in lines)
    assert sum(gene.pseudogene for some in genes.values() for gene in some) == sum(
        "pseudo" in x for x in lines
    )


def test_yeast_structures_agree_with_the_headers_of_the_genes(shared):
    genes = read(shared / "inputs/genes/sacCer3-tRNAs.ss.sort")
    places = {
        f"{name}:{g.exons[0][0] + 1}-{g.exons[-1][1]} ({g.strand})" for name in genes for g in genes[name]
    }
    headers = (shared / "inputs/genes/sacCer3-tRNAs.fa").read_text()
    assert sum(place in headers for place in places) == 275
    assert sum(len(gene.exons) == 2 for some in genes.values() for gene in some) == 61
