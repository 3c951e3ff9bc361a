"""What a file is, judged from its first lines and never from its name."""

import re
from enum import Enum

from dihydro.errors import InputError
from dihydro.formats.sequences.modomics import is_modomics_header
from dihydro.formats.tables.layout import find_layout
from dihydro.formats.tables.workbook import is_workbook
from dihydro.formats.text import PREVIEW_BYTES, Source


class Kind(Enum):
    """The kinds of file that some reader takes. The values are for messages."""

    FASTA = "a FASTA file"
    FASTQ = "a FASTQ file"
    BARE = "plain text"
    MODOMICS = "a MODOMICS FASTA file"
    GENBANK = "a GenBank file"
    EMBL = "an EMBL file"
    STOCKHOLM = "a Stockholm alignment"
    CLUSTAL = "a Clustal alignment"
    TABLE = "a table of sequences"
    GFF = "a GFF annotation"
    BED = "a BED annotation"
    TRNASCAN = "tRNAscan-SE's table of genes"
    TRNASCAN_STRUCTURES = "tRNAscan-SE's file of structures"
    ARAGORN = "ARAGORN's list of genes"


# These are sought in the first lines, once each run of delimiters and quotes there is made one space.
_MARKS = {
    Kind.GENBANK: r"^LOCUS \S+ .*\b(bp|aa)\b|^LOCUS .*\n(.*\n)?(DEFINITION|ACCESSION|FEATURES|ORIGIN)",
    Kind.EMBL: r"^ID \S.*\n(XX|AC|DE|FH|FT|SQ)\b",
    Kind.STOCKHOLM: r"^# STOCKHOLM \d",
    Kind.CLUSTAL: r"^CLUSTAL\b|^(MUSCLE|PROBCONS|MSAPROBS|Kalign)\b.*alignment",
    Kind.GFF: r"^##gff-version|^[^#].* -?\d+ \d+ \S+ [-+.?] [.012] \w+[= ]",
    Kind.TRNASCAN: r"^Name tRNA ?#|^\S+ \d+ -?\d+ -?\d+ \w+ [ACGTUN?]{3} \d+ \d+ ",
    Kind.TRNASCAN_STRUCTURES: r"^\S+\.trna?\d+ \(-?\d+--?\d+\) Length",
}
_BED = r"^(?![\d ]+$)(\d+ )?#?[^\s#]+ -?\d[\d.Ee+]* \d"
_ARAGORN = re.compile(r"^>.*\n\s*\d+ genes? found", re.MULTILINE)
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")

_UNPACK = "unpack it and name the files in it"
_CONVERT = "convert it to FASTA"
_SIGNATURES = {
    b"PK\x03\x04": ("a zip archive or an office document", f"{_UNPACK}, or save it as plain text or xlsx"),
    b"\xd0\xcf\x11\xe0": ("an old or encrypted office document", "save it as xlsx, CSV or plain text"),
    b"\x1f\x8b": ("compressed twice", "decompress it once"),
    b"%PDF": ("a PDF", "save the sequences as plain text"),
    b"{\\rtf": ("rich text (RTF)", "save it as plain text"),
    b"PAR1": ("a Parquet table", "save it as CSV"),
    b"BAM\1": ("a BAM alignment", _CONVERT),
    b"CRAM\3": ("a CRAM alignment", _CONVERT),
    b"BCF\2": ("a BCF file of variants", "convert it to VCF"),
    b"ABIF": ("a sequencing trace", _CONVERT),
    b"\t\0\0\0\x0eSnapGene": ("a SnapGene file", "export it as GenBank or FASTA"),
}
_SIGNATURES |= dict.fromkeys([b"7z\xbc\xaf", b"Rar!\x1a"], ("an archive", _UNPACK))
_SIGNATURES |= dict.fromkeys([b"\x89HDF", b"\x8bPOD"], ("an HDF5 or POD5 file", "give base-called reads"))
# PNG, JPEG, GIF, TIFF in either byte order, WebP, HEIC or AVIF, BMP and SVG.
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|\0.{3}ftyp(hei|mif|avi)|BM.{4}\0{4}"
    rb"|(<[?!][^<]{0,300}){0,4}<svg",
    re.DOTALL,
)
_FOREIGN = {
    r"@(HD|SQ|PG|RG)\t": ("a SAM alignment", _CONVERT),
    "##fileformat=VCF": ("a VCF file of variants", "give the sequences themselves"),
    r"-+\s+ARAGORN v": ("ARAGORN's report with drawings", "run ARAGORN in batch mode, and give that list"),
    r">Features? .*\n<?\d+\t>?\d+": ("NCBI's feature table", "give the GFF3 or GenBank file instead"),
    r"(?i)<(!doctype|html|\?xml)": (
        "a web page or XML",
        "download the data itself, not the page that shows it",
    ),
    r"(?i).*\bshort.name\b.*\brnamods": ("MODOMICS's table of codes", "give the file of sequences instead"),
    r'"?sequence_id\b.*\bstrand\b': ("a table of dihydro's results", "give the sequences that it came from"),
}


def identify(source: Source) -> Kind:
    """The kind of `source`. One that no reader takes is refused, by its name where we know it."""
    if not source.preview.strip() and len(source.head) < PREVIEW_BYTES:
        raise InputError(
            "no sequence or anything else found: the file is empty; check how it was made", source.name
        )
    if is_workbook(source.head):
        return Kind.TABLE
    refuse_binary(source)
    _refuse_foreign(source)
    if source.preview.startswith("##gff-version"):
        return Kind.GFF
    lines = [line[:2000].strip() for line in source.preview.split("\n", 200)[:200]]
    first = next((line for line in lines if line and line[0] not in ";#"), "")
    if first.startswith(">"):
        if _ARAGORN.search(source.preview, endpos=5000):
            return Kind.ARAGORN
        return Kind.MODOMICS if is_modomics_header(first) else Kind.FASTA
    if first.startswith("@"):
        return Kind.FASTQ
    start = "\n".join(re.sub(r"[\s,;\"']+", " ", line[:300]).strip() for line in lines)
    for kind, mark in _MARKS.items():
        if re.search(mark, start, re.MULTILINE):
            return kind
    if find_layout(source.preview):
        return Kind.TABLE
    return Kind.BED if re.search(_BED, start, re.MULTILINE) and "\n>" not in start else Kind.BARE


def refuse_binary(source: Source) -> None:
    """Refuse a file that is not text, by its name where we know it."""
    head, start = source.head, source.preview[:1000]
    known = [what for signature, what in _SIGNATURES.items() if head.startswith(signature)]
    if _PICTURE.match(head):
        known.append(("a picture", "give the data as text"))
    if head[257:262] == b"ustar":
        known.append(("a tar archive", _UNPACK))
    # Without a BOM, UTF-16 shows as letters with a zero between each two.
    if re.match(r"\0?(?:[\t\n -~]\0){4}", start):
        known.append(("UTF-16 text without the mark that says so", "save it as UTF-8"))
    # A tenth of random bytes are control characters, which text has next to none of.
    if "\0" in source.preview or len(_CONTROL.findall(start)) > 1 + len(start) / 50:
        known.append(("a binary file, or damaged text", "export its content in a text format, such as FASTA"))
    if known:
        raise InputError("this is {}; {}".format(*known[0]), source.name)


def _refuse_foreign(source: Source) -> None:
    start = source.preview.lstrip()[:300]
    for mark, (what, remedy) in _FOREIGN.items():
        if re.match(mark, start):
            raise InputError(f"this is {what}; {remedy}", source.name)
