"""GenBank records. The bases stream through our scanner, so that a chromosome needs little memory.

Only the features that we use are parsed: Biopython's reader, which parses them all, takes nine times as long.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from Bio.Seq import Seq
from Bio.SeqFeature import Location, SeqFeature
from Bio.SeqRecord import SeqRecord

from dihydro.errors import InputError
from dihydro.formats.sequences.batching import Piece
from dihydro.formats.sequences.biopython import annotated
from dihydro.formats.sequences.fasta import Scanner
from dihydro.formats.text import Source

_KEYWORD = re.compile(r"\n(LOCUS|ORIGIN|//)(?!\S)")
_ID = re.compile(r"\n(?:ACCESSION|VERSION) +(?!unknown)(\w\S*)")
_ORGANISM = re.compile(r"\n +ORGANISM (.*(?:\n {6,}\S.*)*)")
_FEATURE = re.compile(r"\n {5}(source|gene|tRNA) {2,}(\S.*(?:\n+ {6,}\S.*)*)")
_QUALIFIER = re.compile(r'\n +/(\w+)(?:="([^"]*)"|=(.*))?')
_QUALIFIERS_BEGIN = re.compile(r"\n +/")
_SPAN = re.compile(r"<?(?<![\d.])(-?\d{1,18})\.\.>?(\d{1,18})")


class _Section(NamedTuple):
    """Text from a keyword on. A long one goes on in further sections that have no keyword."""

    keyword: str
    line: int
    text: str


def genbank_pieces(source: Source, remarks: list[str]) -> Iterator[Piece]:
    """Parse `source`. A record's first piece carries its genes, lineage and organism."""
    for record, line, bases in genbank_records(source):
        scanner, length = None, 0
        for section in bases:
            if scanner is None:
                scanner = Scanner(source.name, section.line - 1)
                piece = annotated(
                    scanner.feed(f">{record.id}\n{section.text}"), {0: record}, source.name, remarks
                )
            else:
                piece = scanner.feed(section.text)
            length += len(piece.bases)
            yield piece
        if not length and (len(record) or scanner is None):
            reason = (
                f"record {record.id!r} was downloaded without its bases; download it as GenBank (full), "
                "or give its FASTA and this file as the annotation"
            )
            raise InputError(reason, source.name, line)
        if len(record) not in (0, length):
            reason = f"the record declares {len(record):,} bases but holds {length:,}; download it again"
            raise InputError(reason, source.name, line)


def genbank_records(source: Source) -> Iterator[tuple[SeqRecord, int, Iterator[_Section]]]:
    """Give each record as a `SeqRecord` with no bases, its first line, and the text of its bases."""
    sections = _sections(source)
    for locus in sections:
        if locus.keyword == "LOCUS":
            parts = [locus.text]
            while (section := next(sections, None)) and not section.keyword:
                parts.append(section.text)
            bases = _bases(section, sections, source.name, locus.line)
            if section is None:
                next(bases)  # a record that ends in its header is truncated, whatever else is wrong with it
            yield _header("".join(parts), source.name, locus.line), locus.line, bases
            for _ in bases:
                pass
        elif locus.keyword:
            reason = f"{locus.keyword} outside any record; begin each with a LOCUS line"
            raise InputError(reason, source.name, locus.line)


def _bases(section: _Section | None, later: Iterator[_Section], name: str, line: int) -> Iterator[_Section]:
    if section and section.keyword == "ORIGIN":
        yield _Section("", section.line + 1, section.text.partition("\n")[2])
        while (section := next(later, None)) and not section.keyword:
            yield section
    if section is None or section.keyword != "//":
        raise InputError("the record does not end with //, so it is truncated; download it again", name, line)


def _sections(source: Source) -> Iterator[_Section]:
    line = 1
    for block in source.blocks():
        keywords = {0: ""} | {mark.start(): mark[1] for mark in _KEYWORD.finditer("\n" + block)}
        for (start, keyword), end in zip(keywords.items(), [*keywords, len(block)][1:], strict=True):
            yield _Section(keyword, line, block[start:end])
            line += block.count("\n", start, end)


def _header(text: str, name: str, line: int) -> SeqRecord:
    found = list(_FEATURE.finditer(text))
    whole = next((_SPAN.match(feature[2]) for feature in found if feature[1] == "source"), None)
    locus, length = _locus(text.partition("\n")[0], whole[2] if whole else "", name, line)
    features = []
    for feature in found:
        kind, (place, *_) = feature[1], _QUALIFIERS_BEGIN.split(feature[2], maxsplit=1)
        if kind == "gene" and "/pseudo" not in feature[2]:
            continue
        location = None if kind == "source" else _location("".join(place.split()), length)
        if location is None and kind == "tRNA":
            reason = f"cannot read the tRNA's location {place[:60]!r}; correct it"
            raise InputError(reason, name, line + text.count("\n", 0, feature.start() + 1))
        qualifiers = {key: [quoted or plain] for key, quoted, plain in _QUALIFIER.findall(feature[2])}
        features.append(SeqFeature(location, kind, qualifiers=qualifiers))
    record = SeqRecord(Seq(None, length), [locus, *_ID.findall(text)][-1], features=features)
    record.annotations.update(_organism_and_taxonomy(text))
    return record


def _locus(text: str, source_end: str, name: str, line: int) -> tuple[str, int]:
    """The name and the length in a LOCUS line. `source_end` is where the `source` feature ends."""
    size = re.search(r"(?<!\S)(\S+) +(bp|aa)\b", text)
    words = text[: size.start() if size else None].split()[1:]
    if size is None:
        return "".join(words[:1]), 0
    if size[2] == "aa":
        raise InputError("this is a protein record; give RNA or DNA sequences", name, line)
    if words:
        return words[0], int(size[1]) if re.fullmatch("[0-9]{1,12}", size[1]) else 0
    # Prokka leaves no space between a long name and the length.
    if source_end and size[1].endswith(source_end):
        return size[1].removesuffix(source_end), int(source_end)
    if size[1].isdecimal():
        return "", 0
    raise InputError("the name and the length run together; put a space between them", name, line)


def _organism_and_taxonomy(header: str) -> dict[str, Any]:
    """Read the lines of ORGANISM. The name may take several, and the taxa begin where a semicolon shows."""
    lines = found[1].split("\n") if (found := _ORGANISM.search(header)) else [""]
    taxa = next((at for at in range(1, len(lines)) if ";" in lines[at]), max(len(lines) - 1, 1))
    return {"organism": " ".join(lines[:taxa]), "taxonomy": "".join(lines[taxa:]).split(";")}


def _location(written: str, length: int) -> Any:
    """Biopython's location, or None if it cannot be read."""

    def within_record(span: re.Match[str]) -> str:
        """Biopython refuses a start before the record, and warns of a span across the origin."""
        start, end = max(int(span[1]), 1), int(span[2])
        if start <= end:
            return f"{start}..{end}"
        halves = f"{start}..{max(length, start)},1..{max(end, 1)}"
        return halves if "," in written else f"join({halves})"

    try:
        return Location.fromstring(_SPAN.sub(within_record, written), length)
    except (ValueError, AssertionError, IndexError, TypeError):
        return None
