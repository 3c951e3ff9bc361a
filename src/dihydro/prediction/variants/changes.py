"""Variants that the user writes as text, in the notations of HGVS, MITOMAP and the bench."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from dihydro.errors import UsageError

_PLACE = re.compile(r"(?:(?P<chrom>.+):)?(?:(?P<kind>[gmnor]|mt)\.)?(?P<edit>[^:]+)", re.IGNORECASE)
# A VCF's columns as one word: 6-123-A-G in gnomAD, chr6:123:A:G in PLINK, chr6_123_A_G in GTEx.
_JOINED_COLUMNS = re.compile(r"(.+)[-:_](\d+)[-:_]([ACGTN]+)[-:_/]([ACGTN]+)")
_SPAN = r"(?P<first>\d{1,12})(?:_(?P<last>\d{1,12}))?"
_REF, _ALT = r"(?P<ref>[ACGTUN]+)", r"(?P<alt>[ACGTUN]+)"
_EDITS = {
    "replaced": rf"{_SPAN}{_REF}>{_ALT}",
    "bench": rf"{_REF}{_SPAN}{_ALT}",
    "deleted": rf"{_SPAN}DEL{_REF}?(?:INS{_ALT})?",
    "inserted": rf"{_SPAN}INS{_ALT}",
    "duplicated": rf"{_SPAN}DUP{_REF}?",
}
_LONGEST_DUPLICATION = 10_000  # its bases are copied out of the reference
MITOCHONDRION = "m."  # the `chrom` of a change that names the mitochondrial genome only by this prefix


class _Change(NamedTuple):
    variant: str  # as it was written
    chrom: str | None  # None where the text names no record
    position: int  # of the first base replaced, or for an insertion of the base after it
    length: int  # of the bases replaced
    ref: str | None  # those bases, if the text spells them
    alt: str
    duplicates: bool


def parse_changes(texts: str | Iterable[str]) -> pl.DataFrame:
    """A row for each change. One text may hold several, separated by white space, commas or semicolons."""
    parts = [texts] if isinstance(texts, str) or not isinstance(texts, Iterable) else texts
    words = [word for text in parts for word in _words(str(text))]
    if not words:
        raise UsageError("no change is given; write one such as m.3243A>G").mended_by("change")
    return pl.DataFrame([_parse(word) for word in words])


def _words(text: str) -> list[str]:
    # Papers print m.3243 A > G, m.3243A→G and chr6:26,328,368A>G.
    text = re.sub(r"(?<=\d),(?=\d{3})", "", re.sub(r"\s*(?:-?>|→)\s*", ">", text))
    text = re.sub(r"(?i)(?<=\d) +(?=[ACGTUN]+>)", "", text)
    return re.findall(r"[^\s,;]+", text)


def _parse(text: str) -> _Change:
    joined = _JOINED_COLUMNS.fullmatch(text)
    place = _PLACE.fullmatch("{}:{}{}>{}".format(*joined.groups()) if joined else text)
    written = place["edit"].upper() if place else ""
    matches = ((kind, re.fullmatch(pattern, written)) for kind, pattern in _EDITS.items())
    kind, edit = next(((kind, match.groupdict()) for kind, match in matches if match), (None, {}))
    if place is None or kind is None:
        error = _refusal(text, "write it like m.3243A>G, chr6:123AT>A, 20U>C, 47del or 20_21insU")
        if re.search(r"\d[ACGTUN]+$", written):
            error.add_note("A shell takes the > for a redirection, so put the change in quotes.")
        raise error

    first, ref = int(edit["first"]), edit.get("ref")
    last = int(edit["last"]) if edit["last"] else None
    if kind == "inserted":
        if last not in (None, first + 1):
            raise _refusal(text, "an insertion lies between two neighbouring positions, as in 20_21insU")
        first, length = first + 1, 0
    else:
        length = last - first + 1 if last is not None else len(ref) if ref else 1
        if length < 1 or (ref and len(ref) != length):
            raise _refusal(text, "its positions do not span the bases that it replaces")
        if kind == "duplicated" and length > _LONGEST_DUPLICATION:
            raise _refusal(text, f"a duplication may span at most {_LONGEST_DUPLICATION:,} bases")
    if first < 1:
        raise _refusal(text, "positions count from 1")
    chrom = place["chrom"] or (MITOCHONDRION if (place["kind"] or "").lower() in ("m", "mt") else None)
    return _Change(text, chrom, first, length, ref, edit.get("alt") or "", kind == "duplicated")


def _refusal(text: str, remedy: str) -> UsageError:
    return UsageError(f"cannot read the change {text[:60]!r}: {remedy}").mended_by("change")
