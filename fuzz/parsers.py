"""Fuzz the parsers with atheris: `python -m fuzz.parsers [SECONDS [TARGET...]]`, that long for each target.

Any bytes must be refused with one of our errors, or give a sound result. Run as a program, it also checks
bounds in the kernel and gives up on a hang. A failing input is saved as crash-* in the current folder.
"""

import bz2
import gzip
import importlib
import io
import itertools
import lzma
import os
import subprocess
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from random import Random

SEQUENCES = [
    ">a Ψ|x\n;note\n 1 ACGT-N acgu 11\r\n\n>b\nU.U\n",
    "@r 1\nACGT\n+\n@III\n@s\nG.\nU\n+s\nIII\n",
    "1 gcggauuuag cucagu\n17 ugg\n",
    ">id:1|Name:tdbR1|Subtype:Ala|Cellular_Localization:plastid|Species:Zea mays\nGG4DѢ>7.\n>CAGU\n",
    "> tRNA | Ala | VGC | Escherichia coli | prokaryotic cytosol\n;GGGGCUAUAGCD--GG_\n",
    "tRNA-Asn\nGCGGAUUUAGCUCAGUUGGGAGAG\n\nseq 2\n1 gcggauuuag cucaguuggg\n",
    "ORIGIN\n        1 acgtacgtac acgt\n//\n",
    ">a tRNA-Phe-GAA plastid [organism=[Zea] mays]\nAGDD.\nG\n>Zea_mays_tRNA-Ala-AGC-1-1 x\n.AD\n",
    "ACGUACG\n;x\nGGGTCCC\n\nAAAUAAA\n",
]
ALIGNMENTS = [
    "# STOCKHOLM 1.0\n#=GF ID x\n\na/1-6 AC..GU\nb     ac-~gu\n#=GC SS_cons <<..>>\n"
    "\na/1-6 AC\nb     AC\n//\n",
    "CLUSTAL W (1.83)\n\n\na      ACGU-A 5\nb      ACGUUA 6\n       **** *\n"
    "\na      GG 7\nb      G- 7\n       *\n",
]
FLAT_FILES = [
    "LOCUS       x 20 bp DNA circular\nVERSION     x.1\n     tRNA            complement(join(1..4,\n"
    "                     <9..12))\n                     /x=1\nORIGIN\n        1 acgtacgtac acgtacgtac\n//\n",
    "LOCUS       NODE_1_cov_1.520 bp   DNA linear\n  ORGANISM  Zea mays\n            Eukaryota; Plantae.\n"
    'FEATURES\n     source          1..20\n                     /organelle="plastid"\n'
    "     gene            18..4\n                     /pseudo\n     tRNA            18..4\n"
    "ORIGIN\n        1 acgtacgtac acgtacgtac\n//\n",
    "ID   XXX; SV 1; circular; genomic DNA; STD; PRO; 20 BP.\nXX\nAC * _c\nOC   Bacteria; Bacillota.\n"
    "FH   Key             Location/Qualifiers\nFT   source          1..20\n"
    'FT   tRNA            complement(join(0..4,9..>12))\nFT                   /gene="trnA"\n'
    "SQ   Sequence 20 BP;\n     acgtacgtac acgtacgtac        20\n//\n",
    "##gff-version 3\nc\t.\ttRNA\t1\t9\t.\t?\t.\tID=a;pseudo=True\n##FASTA\n>c\nACGTACGTAC\n",
]
VARIANTS = [
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n"
    "c\t5\t.\tA\tG,<DEL>\t.\t.\tEND=9\tGT:AD\t1|2:1,2,3\n",
    "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\nc\t5\t.\tA\tG,*,AT\t.\tPASS\nd\t9\trs1\tcu\t<DEL>,c\n",
    '"c" 5 . G G]17:198982],T\r\n\r\nc 0 . N .[1:2[\r\n',
]
TABLES = [
    "ACGUACG,1\nGGGUCCC,0\nAAAUAAA,1\n",
    'Title;;\n\nID;Sequence;Label\na;ACGUACG;yes\n"b\nc";GGGUCCC;no\n',
    "sequence\td_positions\tspecies\tlineage\nAUUGU\t2,3\tZea mays\tplastid\nGGU\t\t\t\n",
]
ANNOTATIONS = [
    "track x\nc\t10\t84\ta\t0\t-\t10\t84\t0\t2\t30,34,\t0,40\nc\t1,000\t1e+04\t.\t.\t+\n",
    "##gff-version 3\nc\t.\tregion\t1\t99\t.\t+\t.\tID=r;Is_circular=true\nc\t.\ttRNA\t5\t80\t.\t-\t.\tID=a\n"
    "c\t.\texon\t5\t30\t.\t-\t.\tParent=a\nc\t.\tintron\t31\t40\t.\t-\t.\tParent=a\n",
    'c\t.\tgene\t5\t80\t.\t+\t.\tgene_id "g"; gene_biotype "tRNA";\n',
    "Name\ttRNA #\n--\t--\nc \t1\t104\t1\tPro\tTGG\t67,20\t37,10\t62.1\n",
    "c.trna1 (104-1)\tLength: 104 bp\nPossible intron: 38-68 (67-37)\nSeq: GGGCgtg\n",
    ">c x\n2 genes found\n1   tRNA-Phe*  c[-2,92]\t34  \t(gaa)i(38,18)\n"
    ">g\nacgt\n2   mtRNA-Lys [770,46]\t(ttt)\n",
    "#header\tstart\tstop\tscore\nc\t3230\t3304\t61.0\t2.0E-12\tUAA\tL2\tMetazoa_L2.cm\t+\n",
    "#bin\tchrom\n585\tc\t1\t76\ttrnF:part1\t0\t+\tPhe\n#1\t770\t46\tb\t0\t-\nc 5 90 cox1 0 +\nc\t5\t90\n",
    "c\t.\tgene\t1\t90\t.\t+\t.\tID=g;biotype=tRNA\nc\t.\tncRNA\t1\t90\t.\t+\t.\tID=t;Parent=g\n"
    "c\t.\texon\t1\t37\t.\t+\t.\tParent=t\nc\t.\texon\t56\t90\t.\t+\t.\tParent=t,g\n",
]
WORKBOOK = {
    "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="s" r:id="a"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Target="worksheets/s.xml" Type='
    '"http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>',
    "_rels/.rels": '<Relationships><Relationship Id="a" Target="xl/workbook.xml" Type='
    '"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
}
SHEET = (
    '<worksheet><dimension ref="A1:B1"/><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>ACGUACG</t>'
    '</is></c><c r="B1"><v>1</v></c></row></sheetData></worksheet>'
)


def check_sequences(data: bytes) -> None:
    from dihydro.formats.reader import ReadSummary, read_sequences

    summary = ReadSummary()
    alphabet = "modomics" if len(data) % 5 == 0 else "auto"
    for batch in read_sequences(io.BytesIO(data), alphabet=alphabet, batch_bases=9, summary=summary):
        assert all(0 <= record < len(batch) for record in [*batch.organisms, *batch.lineages])
        offsets = batch.offsets.tolist()
        assert offsets == sorted(offsets) and len(offsets) == len(batch) + 1
        assert (offsets[0], offsets[-1]) == (0, len(batch.bases))
        assert batch.bases.max(initial=0) <= 4
        assert all(name and not {*name} & {*"\t\n\r"} for name in [*batch.ids, *batch.organisms.values()])
        _check_genes(batch.genes)
    assert summary.bases > 0


def check_labelled(data: bytes) -> None:
    from dihydro.formats.tables.labelled import read_labelled

    for row in _from_file(read_labelled, data).to_dicts():
        assert row["sequence"] and not row["sequence"].strip("ACGUN")
        sites = row["d_positions"] if "d_positions" in row else [len(row["sequence"]) // 2 + 1]
        assert all(site > 0 and row["sequence"][site - 1] == "U" for site in sites)
        assert row.get("label", 0) in (0, 1)


def check_annotation(data: bytes) -> None:
    from dihydro.formats.annotations.genes import read_annotation

    _check_genes(read_annotation(io.BytesIO(data)))


def _check_genes(genes_by_record) -> None:
    for gene in itertools.chain(*genes_by_record.values()):
        bounds = [bound for exon in gene.exons for bound in exon]
        assert gene.strand in ("+", "-", ".") and sum(b < a for a, b in itertools.pairwise(bounds)) <= 1
        assert gene.exons and all(start != end for start, end in gene.exons)
        assert gene.name != ""


def check_variants(data: bytes) -> None:
    from dihydro.formats.variants import read_vcf

    for frame in read_vcf(io.BytesIO(data)):
        for row in frame.iter_rows(named=True):
            assert row["chrom"] and row["position"] >= 0 and row["line"] >= 1 and row["carriers"] != 0
            bases = row["ref"] + row["alt"] * (row["kind"] is None)
            assert row["ref"] and row["alt"] and not bases.strip("ACGTNRYSWKMBDHV")


def check_workbook(sheet: bytes) -> None:
    """The bytes are a sheet's XML, since hardly any change to a zip file gets past its checksum."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (WORKBOOK | {"xl/worksheets/s.xml": sheet}).items():
            archive.writestr(name, content)
    check_labelled(buffer.getvalue())


def _from_file(read, data: bytes):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case").write_bytes(data)
        return read(Path(folder, "case"))


def _as_saved(texts: list[str]) -> list[bytes]:
    first = texts[0].encode()
    packed = [
        pack(first) for pack in (lambda data: gzip.compress(data, mtime=0), bz2.compress, lzma.compress)
    ]
    return [text.encode() for text in texts] + [texts[0].encode("utf-16"), *packed]


TARGETS = {
    "sequences": (check_sequences, _as_saved(SEQUENCES + TABLES + ANNOTATIONS)),
    "flat_files": (check_sequences, [text.encode() for text in FLAT_FILES]),
    "alignments": (check_sequences, [text.encode() for text in ALIGNMENTS]),
    "variants": (check_variants, _as_saved(VARIANTS)),
    "labelled": (check_labelled, _as_saved(TABLES + SEQUENCES[3:5])),
    "annotation": (check_annotation, _as_saved(ANNOTATIONS + FLAT_FILES)),
    "workbook": (check_workbook, [SHEET.encode()]),
}


def attempt(target: str, data: bytes) -> bool:
    """Whether `data` was read. Anything but our own errors, a warning included, comes out."""
    from dihydro.errors import InputError

    with suppress(InputError), warnings.catch_warnings(action="error"):
        TARGETS[target][0](data)
        return True
    return False


def mutant(target: str, random: Random) -> bytes:
    """A sample with a few stretches cut, repeated or replaced. The tests run these, with no atheris."""
    data, other = random.choices(TARGETS[target][1], k=2)
    for _ in range(random.choice([1, 1, 2, 4])):
        at, start = random.randint(0, len(data)), random.randrange(len(other))
        new = random.choice([b"", random.randbytes(1), other[start : start + random.randint(1, 9)]])
        data = data[:at] + new * random.choice([1, 1, 1, 30]) + data[at + random.choice([0, 1, 1, 5]) :]
    return data


def fuzz(target: str, seconds: str) -> None:
    import atheris

    with tempfile.TemporaryDirectory() as corpus:
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=f"{corpus}/.kernels")
        # Numba cannot compile a function that atheris has instrumented.
        with atheris.instrument_imports(
            include=["dihydro.formats"],
            exclude=["dihydro.formats.sequences.scanning", "dihydro.formats.genotypes"],
        ):
            for module in "reader", "sequences.genbank", "annotations.genes", "tables.labelled", "variants":
                importlib.import_module(f"dihydro.formats.{module}")
        attempt("sequences", b"ACGU")
        for number, sample in enumerate(TARGETS[target][1]):
            Path(corpus, str(number)).write_bytes(sample)
        limits = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1500", "-verbosity=0"]
        atheris.Setup(
            [sys.argv[0], corpus, *limits, "-print_final_stats=1"], lambda data: attempt(target, data)
        )
        atheris.Fuzz()


if __name__ == "__main__":
    seconds, *targets = sys.argv[1:] or ["60"]
    if len(targets) == 1:
        fuzz(targets[0], seconds)
    else:  # atheris ends its process
        for target in targets or TARGETS:
            subprocess.run([sys.executable, "-m", "fuzz.parsers", seconds, target], check=True)
