import gzip
import io
import random
import tracemalloc

import pytest
from Bio import bgzf

from dihydro.errors import InputError, LimitError
from dihydro.formats import variants
from dihydro.formats.variants import VcfSummary, read_vcf

HEADER = "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS1\n"
VCF = HEADER + (
    "chrM\t3243\trs1\tA\tG\t50\tPASS\tDP=9;NOTE=a b\tGT\t0/1\n"
    "chrM\t3250\t.\tTC\tT,TCC,*\t.\t.\t.\tGT\t1/2\n"
    "2\t7\t.\tN\t<DEL>\t.\t.\tSVTYPE=DEL\tGT\t1\n"
)
ALLELES = [("chrM", 3243, "A", "G", 3), ("chrM", 3250, "TC", "T", 4), ("chrM", 3250, "TC", "TCC", 4)]


def rows(content, summary=None, columns=("chrom", "position", "ref", "alt", "line"), **options):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return [row for frame in read_vcf(file, summary, **options) for row in frame.select(columns).iter_rows()]


def bgzipped(text, path):
    with bgzf.BgzfWriter(path) as file:
        file.write(text)
    return path.read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        VCF,
        VCF.rstrip(),
        VCF.replace("\n", "\r\n").encode("utf-16"),
        VCF.replace("\t", "  "),
        VCF.replace("T,TCC,*", '"T,TCC,*"'),
        VCF.replace("TC\tT,TCC", "uc\tu,ucc"),
        VCF + "\n\t\t\n" + HEADER,
        gzip.compress(VCF.encode()),
        VCF.replace("3243", "3243.0") + "```\n",
    ],
    ids=[
        "plain",
        "no last newline",
        "Windows",
        "spaces",
        "quoted",
        "lower-case RNA",
        "joined",
        "gzip",
        "pasted",
    ],
)
def test_a_row_for_each_allele_that_names_bases(content):
    summary = VcfSummary()
    assert rows(content, summary) == ALLELES
    assert (summary.alleles, summary.skipped, summary.uncarried) == (3, 1, 1)
    assert rows(content, columns=["filter", "sample", "genotype"])[0] == ("PASS", "S1", "0/1")


def test_the_carriers_are_those_whose_genotypes_hold_the_allele():
    draw, text, expected = random.Random(0), HEADER.replace("S1", "\t".join("ABCD")), []
    for position in range(1, 300):
        count = draw.choice([1, 1, 2, 12])
        genotypes = [draw.choices([".", *map(str, range(count + 1))], k=draw.randint(1, 3)) for _ in "ABCD"]
        cells = [draw.choice("/|").join(each) + draw.choice(["", ":11", ":2:1/1"]) for each in genotypes]
        alts = ["G" * number for number in range(1, count + 1)]
        text += (
            "\t".join(["1", str(position), ".", "A", ",".join(alts), ".", ".", ".", "GT:DP:PGT", *cells])
            + "\n"
        )
        expected += [(position, alt, sum(str(len(alt)) in each for each in genotypes)) for alt in alts]
    summary = VcfSummary()
    assert rows(text, summary, ["position", "alt", "carriers"]) == [each for each in expected if each[2]]
    assert summary.notes() == [
        f"Left out {sum(not each[2] for each in expected)} alleles that no sample carries."
    ]


@pytest.mark.parametrize(
    ("alt", "format", "cell", "fractions"),
    [
        ("G", "GT:AF:DP", "1/0:0.98:900", [0.98]),
        ("G,C", "GT:AD:AF", "0/1/2:5,3,2:0.31,0.19", [0.31, 0.19]),
        ("G,C", "GT:AF", "0/2:0.2", [0.2]),
        ("G,C", "GT:AF", "2/1:0.6,0.4", [0.4, 0.6]),
        ("G,C", "GT:AF", "2|1:0.6,0.4", [0.6, 0.4]),
        ("G,T,C", "GT:AF", "3/1:0.9,0.1", [0.1, 0.9]),
        ("G,C", "GT:AF", "1/2:0.7", [0.7, None]),
        ("G", "GT:DP:HL", "0/1:9:1.5e-01", [0.15]),
        ("G", "GT:VAF", '"0/1:0.3"', [0.3]),
        ("G,<NON_REF>", "GT:AF:AD", "0/1:.:1,3,0", [0.75]),
        ("G", "GT:AD", "1:0,0", [None]),
        ("G", "GT:AD", "1:40", [None]),
        ("G", "GT:DP:AF", "1", [None]),
        ("G", "DP:AF", "9:0.4", [0.4]),
    ],
)
def test_the_allele_fraction_as_callers_write_it(alt, format, cell, fractions):
    text = f"{HEADER}1\t5\t.\tA\t{alt}\t.\t.\tAF=0.5\t{format}\t{cell}\n"
    assert rows(text, columns=["allele_fraction"]) == [(each,) for each in fractions]


def test_joined_files_keep_their_samples():
    assert rows(VCF + VCF.replace("S1", "S2"), columns=["sample"]) == [("S1",)] * 3 + [("S2",)] * 3


def test_a_star_is_a_deleted_base_unless_an_earlier_deletion_spans_it(monkeypatch):
    monkeypatch.setattr(variants, "_CHARACTERS_AT_ONCE", 1)
    lines = [
        "1 5 . ACG A",
        "1 7 . G *",
        "1 8 . T *",
        "1 9 . N <DEL> . . END=90",
        "1 50 . A G,*",
        "2 50 . A *",
    ]
    for padding in ("", "#" * 600_000 + "\n"):  # which puts each line in a frame of its own
        text = "".join(line.replace(" ", "\t") + "\n" + padding for line in lines)
        stars = [row[:2] for row in rows(text) if row[3] == "*"]
        assert stars == [("1", 8), ("2", 50)]


@pytest.mark.parametrize(
    "alt", [".", "<NON_REF>", "<*>", "<INS:ME>", "G]17:198982]", "[2:321682[G", ".G", "G.", "I"]
)
def test_symbolic_alleles_are_counted(alt):
    summary = VcfSummary()
    assert (rows(f"1\t5\t.\tG\t{alt}\n", summary), summary.skipped) == ([], 1)


def test_bgzip_that_was_cut_between_blocks_is_refused(tmp_path):
    whole = bgzipped(VCF, tmp_path / "x.vcf.gz")
    assert rows(whole) == ALLELES
    with pytest.raises(InputError, match="truncated"):
        rows(whole[:-28])


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (VCF + "1\t5\t.\tA\n", 6, "CHROM, POS, ID, REF and ALT"),
        (VCF + "1\t1.2E+07\t.\tA\tG\n", 6, "no position"),
        (VCF + "1\t-1\t.\tA\tG\n", 6, "no position"),
        (VCF + "1\t5\t.\tA\tG\t.\t.\t.\tGT\t0/2\n", 6, "names no allele"),
        (VCF + "1\t5\t.\tA\tG\t.\t.\t.\tGT\t1-Jan\n", 6, "names no allele"),
        (VCF + "1\t5\t.\tA\tG\t.\t.\t.\tGT\t1\t0\n", 6, "has 1 sample, and this line 2"),
        (VCF + "1\t5\t.\t-\tG\n", 6, "the REF '-' is not bases"),
        (VCF + "1\t5\t.\tA\tG,\n", 6, "the ALT '' is not bases"),
        (">c\nACGT\n", 1, "give a VCF"),
        (b"BCF\2\2\0\0", None, "convert it to VCF"),
        ("", None, "empty"),
    ],
)
def test_refusals(content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        rows(content)
    assert caught.value.line == line


def test_a_header_alone_is_no_fault_and_a_limit_holds():
    assert rows(HEADER) == []
    with pytest.raises(LimitError):
        rows(gzip.compress(VCF.encode()), limit=100)


@pytest.mark.parametrize("threads", [1, 2])
def test_rows_and_their_lines_are_right_across_frames(threads, monkeypatch):
    monkeypatch.setattr(variants, "_CHARACTERS_AT_ONCE", 1)
    draw = random.Random(0)
    lines = [
        (f"c{at % 3}", at, draw.choice("ACGT"), draw.sample(["A", "CT", "G"], 2)) for at in range(1, 9000)
    ]
    text = "".join(
        f"{chrom}\t{at}\t.\t{ref}\t{','.join(alts)}\t{'x' * 200}\n" for chrom, at, ref, alts in lines
    )
    expected = [(chrom, at, ref, alt, at) for chrom, at, ref, alts in lines for alt in alts]
    assert rows(text, threads=threads) == expected


def test_memory_is_flat():
    line = b"1\t5\t.\tA\tG\t.\t.\t.\tGT" + b"\t0/1" * 250 + b"\n"
    rows(line)  # loads the compiled code
    packed = gzip.compress(line * 1000) * 60
    tracemalloc.start()
    count = sum(map(len, read_vcf(io.BytesIO(packed))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60_000 and peak < 25e6
