"""The names of organisms in header lines: in the styles that we know, or by the user's regular expression."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from dihydro.errors import UsageError
from dihydro.formats.sequences.batching import Piece
from dihydro.lineages import LINEAGES

# What a table's cell or a record says when it names nothing. The last is Prokka's default.
NOT_GIVEN = frozenset(["", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "genus species"])

# dihydro's own FASTA, such as: trnF tRNA-Phe-GAA fragment mitochondrion [organism=Homo sapiens]
_OUR_HEADER = re.compile(
    r"^\S+ tRNA(?:-\w+){0,2}(?: fragment)?(?! fragment)(?= \S)"
    rf"(?: (?P<lineage>{'|'.join(LINEAGES)}))?(?: \[organism=(?P<organism>.*)\])?\s*$"
)
# NCBI's modifier. A name may hold brackets, as [Clostridium] scindens does.
_MODIFIER = re.compile(r"\[ *[Oo]rganism *=((?:[^\[\]]|\[[^\[\]]*\])*)\]")
# Homo_sapiens_tRNA-Ala-AGC-1-1, Homo_sapiens_mito_tRNA-Ala-TGC-1-1 and Homo_sapiens_chr6.trna95-AlaAGC.
_COMPARTMENT = "(?:mito|mt|nmt|nuc|plastid|chloro)"
_GTRNADB = re.compile(
    rf"^([A-Z][a-z]+_(?!{_COMPARTMENT}[-_]|chr\d)\S+?)_"
    rf"(?:(?:{_COMPARTMENT}[-_])?tR(?:NA|X)-\w+-[ACGTUN]{{3}}\b|chr\w*\.trna\d+-)"
)
# mitotRNAdb and PtRNAdb, whose genes are often joined to GtRNAdb's: mtdbD00000534|Homo_sapiens|9606|Ala|TGC
_MITOTRNADB = re.compile(r"^\w+\|([A-Z][a-z]+_[^|\s]+)\|\w+\|\w+\|[ACGTUN]{3}\b")


@lru_cache(maxsize=1 << 16)  # names repeat, and then share one string
def tidy_name(text: str) -> str | None:
    """Give names that look the same one spelling, and None for a placeholder such as NA."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    return None if name.lower() in NOT_GIVEN else name


def with_organisms(piece: Piece, names: dict[int, str]) -> Piece:
    """Name the organisms of some of a piece's records, in place of any names that they had."""
    given = {record: name for record, written in names.items() if (name := tidy_name(written))}
    return piece._replace(organisms={**piece.organisms, **given}) if given else piece


def read_headers(piece: Piece) -> tuple[Piece, list[int]]:
    """Add the organisms and lineages that the headers state, and list the records that dihydro wrote."""
    # Most files fail these quick tests, and are spared the patterns. One character is the quickest to seek.
    text, ours = piece.headers, {}
    names: dict[int, str] = {}
    mentions_trna = "R" in text and "tR" in text
    if mentions_trna or ("(" in text and ".trna" in text):
        names |= {record: found[1].replace("_", " ") for record, found in _matches(piece, _GTRNADB)}
    if "|" in text:
        names |= {record: found[1].replace("_", " ") for record, found in _matches(piece, _MITOTRNADB)}
    if "[" in text and "rganism" in text:
        names |= {record: found[1].strip('" ') for record, found in _matches(piece, _MODIFIER)}
    if mentions_trna:
        ours = dict(_matches(piece, _OUR_HEADER))
    if not (names or ours):
        return piece, []
    names |= {record: found["organism"] for record, found in ours.items() if found["organism"]}
    # Results call the cytosol "eukaryote", but as an option that word includes the organelles.
    lineages = {
        record: "cytosol" if lineage == "eukaryote" else lineage
        for record, found in ours.items()
        if (lineage := found["lineage"])
    }
    return with_organisms(piece, names)._replace(lineages=lineages), list(ours)


def _matches(piece: Piece, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each record whose header matches, with its match."""
    headers = piece.headers.split("\n")[:-1]
    return ((record, found) for record, found in enumerate(map(pattern.search, headers)) if found)


class OrganismPattern:
    """The user's regular expression. Its first group, or else its whole match, is the organism's name."""

    def __init__(self, pattern: str) -> None:
        try:
            self.pattern = re.compile(pattern)
        except (re.error, TypeError, OverflowError, RecursionError) as error:
            reason = f"the pattern for organisms, {pattern!r}, is no regular expression: {error}"
            raise UsageError(reason).mended_by("organism_from") from error
        self.group = 1 if self.pattern.groups else 0
        self._matched = False
        self._first_header = ""

    def names_in(self, headers: list[str]) -> list[str | None]:
        return [found[self.group] if found else None for found in map(self.pattern.search, headers)]

    def apply(self, piece: Piece) -> Piece:
        found = self.names_in(piece.headers.split("\n")[:-1])
        names = {record: name for record, name in enumerate(found) if name}
        self._matched |= bool(names)
        self._first_header = self._first_header or piece.headers.partition("\n")[0]
        return with_organisms(piece, names)

    def require_a_match(self) -> None:
        if not self._matched:
            raise UsageError(
                f"the pattern for organisms, '{self.pattern.pattern}', finds no name in any record; "
                f"the first was searched as '{self._first_header[:200]}'"
            ).mended_by("organism_from")
