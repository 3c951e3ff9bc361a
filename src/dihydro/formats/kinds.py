"""What a file is, judged from its first lines and never from its name."""

import re
from enum import Enum

from dihydro.errors import InputError
from dihydro.formats.sequences.modomics import is_modomics_header
from dihydro.formats.tables.columns import find_layout, is_workbook
from dihydro.formats.text import PREVIEW_BYTES, Source


class Kind(Enum):
    """The kinds of file that some reader takes. The values are for messages."""

    FASTA = "a FASTA file"
    FASTQ = "a FASTQ file"
    BARE = "plain text"
    MODOMICS = "a MODOMICS FASTA file"
    GENBANK = "a GenBank file"
    TABLE = "a table of sequences"
    GFF = "a GFF annotation"
    BED = "a BED annotation"
    TRNASCAN = "tRNAscan-SE's table of genes"
    TRNASCAN_STRUCTURES = "tRNAscan-SE's file of structures"


# These are sought in the first lines, once each run of delimiters and quotes there is made one space.
_MARKS = {
    Kind.GENBANK: r"^LOCUS \S+ .*\b(bp|aa)\b|^LOCUS .*\n(DEFINITION|ACCESSION|FEATURES|ORIGIN)",
    Kind.GFF: r"^##gff-version|^[^#].* \d+ \d+ \S+ [-+.?] [.012] \w+[= ]",
    Kind.TRNASCAN: r"^Name tRNA ?#|^\S+ \d+ \d+ \d+ \w+ [ACGTUN?]{3} \d+ \d+ ",
    Kind.TRNASCAN_STRUCTURES: r"^\S+\.trna?\d+ \(\d+-\d+\) Length",
}
_BED = r"^(?![\d ]+$)[^\s#]+ -?\d[\d.Ee+]* \d"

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
    b"ABIF": ("a sequencing trace", _CONVERT),
}
_FOREIGN = {
    r"@(HD|SQ|PG|RG)\t": ("a SAM alignment", _CONVERT),
    "##fileformat=VCF": ("a VCF file of variants", "give the sequences themselves"),
    "# STOCKHOLM": ("a Stockholm alignment", _CONVERT),
    "CLUSTAL ": ("a Clustal alignment", _CONVERT),
    r"ID   \S": ("an EMBL record", "download it as GenBank or FASTA"),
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
    _refuse_foreign(source)
    lines = [line[:2000].strip() for line in source.preview.split("\n", 200)[:200]]
    first = next((line for line in lines if line and line[0] not in ";#"), "")
    if first.startswith(">"):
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


def _refuse_foreign(source: Source) -> None:
    known = [what for signature, what in _SIGNATURES.items() if source.head.startswith(signature)]
    known += [what for mark, what in _FOREIGN.items() if re.match(mark, source.preview.lstrip()[:300])]
    if source.head[257:262] == b"ustar":
        known.append(("a tar archive", _UNPACK))
    if "\0" in source.preview:
        known.append(("a binary file", "give a text file (if it is text, save it as UTF-8)"))
    if known:
        raise InputError("this is {}; {}".format(*known[0]), source.name)
