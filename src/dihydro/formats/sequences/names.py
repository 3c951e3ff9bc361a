"""Names that were pasted without their '>'. Some, such as tRNA-Asn, consist of nothing but IUPAC codes."""

import re

_MAX_NAME = 200
# A few words, and after them a run of plain bases, on the same line or the next.
_BEFORE_BASES = re.compile(
    r"^(?![>;])(?=[^\n]{0,30}[BD-FH-MO-SV-Z])(\S[^\n]{1,29}?)\s+(?=[ACGTU]{20})", re.MULTILINE | re.IGNORECASE
)
_BASES_BEGIN = re.compile(r"[\s\d]*(?:[ACGTU][ .-]*){10}", re.IGNORECASE)


def find_name(text: str, from_line_start: bool = True) -> re.Match[str] | None:
    """The first short name that begins a line and stands before bases. It is the match's group 1."""
    matches = _BEFORE_BASES.finditer(text, 0 if from_line_start else 1)
    return next((match for match in matches if len(match[1]) < 30 and _reads_as_words(match[1])), None)


def is_name(line: str, below: str) -> bool:
    """Whether a line is the name of the bases that begin on the line below it."""
    return len(line) <= _MAX_NAME and bool(_BASES_BEGIN.match(below)) and _reads_as_words(line)


def _reads_as_words(text: str) -> bool:
    """Whether text has too many letters that are no plain bases to be a sequence with a few odd ones.

    One in eight is enough: tRNA-Asn-GTT has two in ten. No name has eight plain bases in a row.
    """
    letters = re.sub(r"[\W\d_]", "", text).upper()
    others = len(re.sub("[ACGTUN]", "", letters))
    if re.search("[ACGTUN]{8}", text.upper()) or re.match(r"\s*5\s*['′’]", text):
        return False
    return 8 * others >= len(letters) > 0
