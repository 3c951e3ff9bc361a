"""What the tests of the page send, and how they read an answer."""

import html
import io
import re

from dihydro.web.page import EXAMPLE

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
FASTA = EXAMPLE.read_text() + ">other\n" + "ACUGGUCAUUAGC" * 20 + "\n"
# Of odd length with a U in the middle: around tRNA-Phe's D16 and its U33, a whole tRNA, and other RNA.
WINDOWS = (
    f">d16\n{PHE[:31]}\n>u33\n{PHE[12:53]}\n>whole\n{'A' * 45}{PHE}\n>other\n{'ACGGC' * 4}U{'GCAUA' * 4}\n"
)
CONTIG = f">contig\n{'AC' * 50}{PHE.replace('U', 'T')}{'AC' * 50}\n"
# Two organisms in one file, and a pattern that tells them apart.
TWO_ORGANISMS = "".join(
    f">{name}:{record}" for name in ("first", "second") for record in EXAMPLE.read_text().split(">")[1:]
)
BEFORE_COLON = r"^(\w+):"
BED = "contig\t100\t176\tmy-gene\t0\t+\n"
VCF = "##fileformat=VCFv4.2\ncontig\t116\t.\tT\tC\n"
COHORT = (
    "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tAda\tBen\tCy\n"
    "contig\t116\t.\tT\tC\t.\tPASS\t.\tGT:AF\t0/1:0.25\t0/0:0\t1/1:1\n"
)


def upload(content, name="upload.txt"):
    return io.BytesIO(content.encode() if isinstance(content, str) else content), name


def download(client, page, ending):
    return client.get(html.unescape(re.search(f'href="(/results/[^"]+-{ending})"', page.text)[1]))
