"""Names that were pasted without their '>'. Some, such as tRNA-Asn, consist of nothing but IUPAC codes."""

import re

_MAX_NAME = 200
# A few words, and after them bases: a long run, or a new line of blocks.
_BEFORE_BASES = re.compile(r"(\S.{1,28}?)(?=\s+[ACGTU]{20}| *\n[\s\d]*(?:[ACGTUN] ?){20})", re.IGNORECASE)
# No sequence has a word that begins so, in this mix of cases.
_TRNA_NAME = re.compile(r"(?:.*? )??((?:tRNA|trn[A-Z]|mt-T)\S{0,30})")
_BASES_BEGIN = re.compile(r"[\s\d]*(?:[ACGTUN][ .-]*){5}", re.IGNORECASE)


def name_at(text: str, line_start: int = 0) -> str | None:
    """The name in a line that should hold bases alone, if there is one."""
    if (words := _BEFORE_BASES.match(text, line_start)) and _reads_as_words(words[1]):
        return words[1].strip()
    return found[1] if (found := _TRNA_NAME.match(text, line_start)) else None


def is_name(line: str, below: str) -> bool:
    """Whether a line is the name of the bases that begin on the line below it."""
    wrapped_alike = len(line) == len(below) and line.isalpha() and (line.isupper() or line.islower())
    if wrapped_alike or len(line) > _MAX_NAME or not _BASES_BEGIN.match(below):
        return False
    return _reads_as_words(line) and not _reads_as_words(below)


def _reads_as_words(text: str) -> bool:
    """Whether text has too many symbols that are no plain bases to be a sequence with a few odd ones.

    One in eight is enough: tRNA-Asn-GTT has two in ten. No name has eight plain bases in a row.
    """
    if re.search("[ACGTUN]{8}", text.upper()) or re.match(r"\s*5\s*['′’]", text):
        return False
    symbols = re.sub(r"\b\d+\b|[\s.-]", "", text).upper()  # positions and gaps may stand among bases
    others = re.sub("[ACGTUN]", "", symbols)
    return any(map(str.isalpha, symbols)) and 8 * len(others) >= len(symbols)
