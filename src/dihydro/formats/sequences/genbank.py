"""GenBank records and their tRNA features. The bases stream through our scanner, like any others."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from dihydro.errors import InputError
from dihydro.formats.annotations.coordinates import remark_left_out, spliced
from dihydro.formats.sequences.batching import Piece
from dihydro.formats.sequences.fasta import Scanner
from dihydro.formats.text import Source
from dihydro.sequences import Gene

_KEYWORD = re.compile(r"\n(?:(LOCUS|ACCESSION|VERSION|ORIGIN|//)(?!\S)| {5}(tRNA) {2,}(?=\S))(.*)")
_LOCATION = re.compile(r"[^/\s]\S*(?:(?<=,) *\n {6,}[^/\s]\S*| *\n {6,}[\d,.()<>]\S*)*")


def genbank_pieces(source: Source, remarks: list[str]) -> Iterator[Piece]:
    """Parse `source`. A record's first piece carries its genes, if it annotates any."""
    scanner: Scanner | None = None  # set while a record's bases are being read
    name, declared, length, opened, left_out = "", 0, 0, 0, 0
    genes: list[Gene] = []
    for line, keyword, rest, text in _sections(source):
        if keyword == "LOCUS":
            if opened:
                break
            name, genes, opened = "".join(rest.split()[:1]), [], line
            size = re.search(r"\s(\d{1,12}) +(bp|aa)\b", rest)
            if size and size[2] == "aa":
                raise InputError("this is a protein record; give RNA or DNA sequences", source.name, line)
            declared, length = int(size[1]) if size else 0, 0
        elif keyword and not opened:
            raise InputError(f"{keyword} outside any record; begin each with a LOCUS line", source.name, line)
        elif keyword in ("ACCESSION", "VERSION") and re.match(r" *(?!unknown)\w", rest):
            name = rest.split()[0]
        elif keyword == "tRNA":
            gene = _gene(rest + text, declared, source.name, line)
            genes += [gene] if gene else []
            left_out += gene is None
        elif keyword in ("ORIGIN", "//") and scanner is None:
            scanner = Scanner(source.name, line)
            yield scanner.feed(f">{name}\n")._replace(genes={0: genes} if genes else {})
            text = text[1:]
        if keyword == "//":
            if length and declared and length != declared:
                reason = f"the record declares {declared:,} bases but holds {length:,}; download it again"
                raise InputError(reason, source.name, opened)
            scanner, opened = None, 0
        elif scanner:
            piece = scanner.feed(text)
            length += len(piece.bases)
            yield piece
    if opened:
        raise InputError(
            "the record does not end with //, so it is truncated; download it again", source.name, opened
        )
    remark_left_out(left_out, source.name, remarks)


def record_genes(record: Any, remarks: list[str]) -> list[Gene]:
    """The tRNA genes among the features of a Biopython record."""
    genes = [gene_at(feature.location) for feature in record.features if feature.type == "tRNA"]
    remark_left_out(genes.count(None), record.id, remarks)
    return [gene for gene in genes if gene]


def gene_at(location: Any) -> Gene | None:
    """The gene at a Biopython location, or None unless its parts follow each other along one strand."""
    if location is None or any(part.ref or part.strand != location.strand for part in location.parts):
        return None
    minus = location.strand == -1
    try:
        exons = [(int(part.start), int(part.end)) for part in location.parts[:: -1 if minus else 1]]
    except TypeError:  # an end that is unknown
        return None
    return spliced("-" if minus else "+", exons) if all(0 <= start < end for start, end in exons) else None


def _gene(text: str, length: int, name: str, line: int) -> Gene | None:
    from Bio.SeqFeature import Location

    written = "".join(match[0].split()) if (match := _LOCATION.match(text)) else ""
    # On a circle, 9990..60 runs across the origin. Biopython would warn about it and guess.
    if any(int(start) > int(end) for start, end in re.findall(r"(\d{1,18})\.\.>?(\d{1,18})", written)):
        return None
    try:
        gene = gene_at(Location.fromstring(written, length))
    except (ValueError, AssertionError, IndexError, TypeError) as error:
        raise InputError(
            f"cannot read the tRNA's location {written[:60]!r}; correct it", name, line
        ) from error
    if gene and 0 < length < gene.exons[-1][1]:
        raise InputError(f"the tRNA ends beyond the record's {length:,} bases; correct it", name, line)
    return gene


def _sections(source: Source) -> Iterator[tuple[int, str, str, str]]:
    """Each keyword that matters, with its line number, the rest of its line and the text up to the next.

    A long text goes on in further items with no keyword.
    """
    line, held = 0, "\n"
    for block in itertools.chain(source.blocks(), [None]):
        text, held = held + (block or ""), "\n"
        marks = list(_KEYWORD.finditer(text))
        # A tRNA's location may go on in the next block.
        if block is not None and marks and marks[-1][2] and len(text) - marks[-1].start() < 2000:
            text, held = text[: marks[-1].start() + 1], text[marks.pop().start() :]
        ends = [mark.start() + 1 for mark in marks] + [len(text)]
        yield line, "", "", text[1 : ends[0]]
        line += text.count("\n", 1, ends[0])
        for mark, end in zip(marks, ends[1:], strict=True):
            yield line + 1, mark[1] or mark[2], mark[3], text[mark.end() : end]
            line += text.count("\n", mark.end(), end)
