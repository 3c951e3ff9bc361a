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
    MITFI = "MiTFi's table of genes"


# These are sought in the first lines, once each run of delimiters and quotes there is made one space.
_MARKS = {
    Kind.GENBANK: r"^LOCUS \S+ .*\b(bp|aa)\b|^LOCUS .*\n(.*\n)?(DEFINITION|ACCESSION|FEATURES|ORIGIN)",
    Kind.EMBL: r"^ID \S.*\n(XX|AC|DE|FH|FT|SQ)\b",
    Kind.STOCKHOLM: r"^# STOCKHOLM \d",
    Kind.CLUSTAL: r"^CLUSTAL\b|^(MUSCLE|PROBCONS|MSAPROBS|Kalign)\b.*alignment",
    Kind.GFF: r"^##gff-version|^[^#].* -?\d+ \d+ \S+ [-+.?] [.012] \w+[= ]",
    Kind.MITFI: r"^#?header start stop score|\.cm [-+]$",
    Kind.TRNASCAN: r"^Name tRNA ?#|^\S+ \d+ -?\d+ -?\d+ \w+ [ACGTUN?]{3} \d+ \d+ ",
    Kind.TRNASCAN_STRUCTURES: r"^\S+\.trna?\d+ \(-?\d+--?\d+\) Length",
}
_BED = r"^(?![\d ]+$)(\d+ )?#?[^\s#]+ -?\d[\d.Ee+]* \d"
_ARAGORN = re.compile(r"^>.*\n\s*\d+ genes? found", re.MULTILINE)
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")

# Files that users often bring by mistake, by how they begin. Any other gets a general message.
_FOREIGN_BINARY = {
    b"PK\x03\x04": "a zip archive or an office document; unpack it, or save it as plain text or xlsx",
    b"BAM\1": "a BAM alignment; convert it to FASTA",
    b"BCF\2": "a BCF file of variants; convert it to VCF",
}
_FOREIGN_TEXT = {
    r"\{\\rtf": "rich text (RTF); save it as plain text",
    r"@(HD|SQ|PG|RG)\t": "a SAM alignment; convert it to FASTA",
    "##fileformat=VCF": "a VCF file of variants; give the sequences themselves",
    r"(?i)<(!doctype|html|\?xml)": "a web page or XML; download the data itself, not the page that shows it",
    r'"?sequence_id\b.*\bstrand\b': "a table of dihydro's results; give the sequences that it came from",
}


def identify(source: Source) -> Kind:
    """Tell which kind of file `source` is, and refuse one that no reader takes."""
    if not source.preview.strip() and len(source.head) < PREVIEW_BYTES:
        raise InputError(
            "no sequence or anything else found: the file is empty; check how it was made", source.name
        )
    if is_workbook(source.head):
        return Kind.TABLE
    refuse_binary(source)
    for mark, what in _FOREIGN_TEXT.items():
        if re.match(mark, source.preview.lstrip()[:300]):
            raise InputError(f"this is {what}", source.name)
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
    """Refuse a file that is not text."""
    for signature, what in _FOREIGN_BINARY.items():
        if source.head.startswith(signature):
            raise InputError(f"this is {what}", source.name)
    start = source.preview[:1000]
    # Without a BOM, UTF-16 shows as letters with a zero between each two.
    if re.match(r"\0?(?:[\t\n -~]\0){4}", start):
        raise InputError("this is UTF-16 text without the mark that says so; save it as UTF-8", source.name)
    # A tenth of random bytes are control characters, which text has next to none of.
    if "\0" in source.preview or len(_CONTROL.findall(start)) > 1 + len(start) / 50:
        what = "a binary file, such as a picture, a PDF or a tar archive, or it is damaged"
        raise InputError(f"this is {what}; give the data as text, such as FASTA", source.name)
