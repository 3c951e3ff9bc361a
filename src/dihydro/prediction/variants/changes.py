"""Variants that the user writes as text, in the notations of HGVS, SPDI, Haplogrep and the bench."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dihydro.errors import UsageError
from dihydro.formats.sequences.scanning import IUPAC

_PLACE = re.compile(r"(?:(?P<name>.+):)?(?:(?P<prefix>[cgmnor]|mt)\.)?\(?(?P<edit>[^:]+?)\)?", re.IGNORECASE)
# SPDI is told from a VCF's columns by its accession, or by an allele that no VCF has: empty, or a length.
_SPDI = re.compile(
    r"(?P<name>[A-Z]{1,6}_?[A-Z]*\d{5,}\.\d+|.+(?=:\d+:(?:\d*:[ACGTN]*|[ACGTN]+:)$))"
    r":(?P<start>\d{1,12}):(?:(?P<length>\d{1,12})|(?P<ref>[ACGTN]*)):(?P<alt>[ACGTN]*)"
)
# A VCF's columns as one word: 6-123-A-G in gnomAD, chr6:123:A:G in PLINK, 6_123_A/G and 6_123_A/- in VEP.
_JOINED_COLUMNS = re.compile(
    r"(?P<name>.+)[-:_](?P<first>\d{1,12})[-:_](?P<ref>[ACGTN]+|-(?=/))[-:_/](?P<alt>[ACGTN]+|(?<=/)-)"
)
_FIRST = r"(?P<first>\d{1,12})"
_SPAN = rf"{_FIRST}(?:_(?P<last>\d{{1,12}}))?"
_REF, _ALT = rf"(?P<ref>[{IUPAC}]+)", rf"(?P<alt>[{IUPAC}]+)"
_NEW = rf"INS(?:{_ALT}|N\[(?P<unknown>\d{{1,7}})\])"
_EDITS = [
    ("sub", rf"{_SPAN}{_REF}>{_ALT}"),
    ("del", rf"{_SPAN}DEL(?:(?P<ref>[ACGTUN]+)|(?P<length>\d{{1,12}}))?(?:{_NEW})?"),
    ("ins", rf"{_SPAN}{_NEW}"),
    ("dup", rf"{_SPAN}DUP{_REF}?"),
    ("inv", rf"{_SPAN}INV"),
    ("repeat", rf"{_SPAN}(?P<unit>[ACGTU]+)\[(?P<copies>\d{{1,3}})\]"),  # Mutalyzer's 514_523CA[4]
    ("same", rf"{_SPAN}{_REF}?="),
    ("del", rf"(?P<ref>[ACGTU]+)?{_FIRST}(?:-(?P<last>\d{{1,12}}))?(?:D|DEL|-)"),  # Haplogrep's 8281-8289d
    ("ins", rf"{_FIRST}\.\d{{1,2}}(?P<alt>[ACGTU]+)"),  # Haplogrep's 315.1C
    ("sub", rf"(?P<ref>[ACGTUN]+){_FIRST}{_ALT}!*"),
    ("haplotype", rf"{_FIRST}(?P<alt>[ACGTRYSWKMN])(?P<reverted>!*)"),  # 3250C, or 3250Y for a mixture
]
_NUMBERS = ("first", "last", "length")
_SPRINZL_LABEL = re.compile(r"\d[ab][ACGTU]")  # as in U20aC


class Change(NamedTuple):
    variant: str  # as it was written
    name: str | None  # of a record or a gene
    prefix: str  # HGVS's letter for how positions count, or ""
    first: int  # the position of the first base replaced, or for an insertion of the base after it
    length: int  # of the bases replaced. It is negative or 0 where the range runs backwards
    ref: str | None  # those bases, if the text spells them
    alt: str
    kind: str  # one of those in `_EDITS`


def parse_changes(texts: str | Iterable[str]) -> list[Change]:
    """One text may hold several changes, separated by white space, commas or semicolons."""
    parts = [texts] if isinstance(texts, str) or not isinstance(texts, Iterable) else texts
    changes = [_parse(word) for text in parts for word in _words(str(text))]
    if not changes:
        raise UsageError("no change is given; write one such as m.3243A>G").mended_by("change")
    return changes


def refusal(text: str, remedy: str) -> UsageError:
    error = UsageError(f"cannot read the change {text[:60]!r}: {remedy}").mended_by("change")
    if re.fullmatch(r"(?i)(.*[.:])?\d+[ACGTUN]+", text):
        error.add_note("A shell takes the > for a redirection, so put the change in quotes.")
    return error


def _words(text: str) -> Iterator[str]:
    """Split after each change, and not at every separator: an id or a number may hold one too."""
    text = re.sub(r"(?i)(?<=\d) *([ACGTUN]+) *(?:-?>|→) *(?=[ACGTUN])", r"\1>", text)  # m.3243 A → G
    text = re.sub(r"\b(MT-\w+) +(?=[mnr]\.\d)", r"\1:", text)  # MT-TL1 m.3243A>G, as reports have it
    start = None
    for piece in re.finditer(r"[^\s,;]+", text):
        start = piece.start() if start is None else start
        if _match(piece[0]):
            yield text[start : piece.end()]
            start = None
    if start is not None:
        yield text[start:].strip()


def _match(text: str) -> tuple[str, dict[str, str | None]] | None:
    """The kind of change, and the parts of its text."""
    if spdi := _SPDI.fullmatch(text):
        kind = "del" if spdi["length"] not in (None, "0") or spdi["ref"] else "ins"
        return kind, spdi.groupdict() | {"first": str(int(spdi["start"]) + (kind == "del"))}
    if joined := _JOINED_COLUMNS.fullmatch(text):
        parts = joined.groupdict() | {name: joined[name].strip("-") for name in ("ref", "alt")}
        return ("sub", parts) if parts["ref"] else ("ins", parts | {"first": str(int(parts["first"]) - 1)})
    if place := _PLACE.fullmatch(text):
        for kind, pattern in _EDITS:
            if edit := re.fullmatch(pattern, place["edit"].replace(",", "").upper()):
                return kind, place.groupdict() | edit.groupdict()
    return None


def _parse(text: str) -> Change:
    kind, parts = _match(text) or ("", {})
    prefix = (parts.get("prefix") or "").lower()[:1]
    if _SPRINZL_LABEL.search(text.rpartition(":")[2]):
        raise refusal(text, "count along the sequence as it is given, and not by Sprinzl numbers")
    if prefix == "c":
        raise refusal(text, "c. counts along a coding sequence; give the genome's position with g. or m.")
    if not kind and ".[" in text:
        raise refusal(text, "each change is tried alone, so give them one by one, without the brackets")
    if not kind or (kind == "haplotype" and prefix):
        raise refusal(text, "write it like m.3243A>G, chr6:123AT>A, 20U>C, 47del or 20_21insU")

    first, last, stated = (int(number) if (number := parts.get(key)) else None for key in _NUMBERS)
    ref = (parts.get("ref") or "").upper() or None
    alt = parts.get("alt") or "N" * int(parts.get("unknown") or 0)
    assert first is not None
    if unit := parts.get("unit"):
        ref, alt = unit * max(((last or first) - first + 1) // len(unit), 1), unit * int(parts["copies"] or 0)
    if ref == "N" and alt.startswith("N") and len(alt) > 1:  # N is the base before an insertion, as in a VCF
        kind, alt = "ins", alt[1:]
    if kind == "ins":
        if last not in (None, first + 1, 1):  # 1 follows the last base of a circle
            raise refusal(text, "an insertion lies between two neighbouring positions, as in 20_21insU")
        return Change(text, parts["name"], prefix, first + 1, -first if last == 1 else 0, None, alt, kind)
    stated = len(ref) if ref else stated
    length = (stated or 1) if last is None else last - first + 1
    if stated not in (None, length) and length > 0:
        raise refusal(text, "its positions do not span the bases that it replaces")
    if first < 1 and ref != "N":
        raise refusal(text, "positions count from 1")
    if kind == "haplotype":
        kind, prefix = "sub" if parts["reverted"] else kind, "m"
    return Change(text, parts["name"], prefix, first, length, ref, alt, kind)
