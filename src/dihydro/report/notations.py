"""Words by which the report's search knows a variant, however it is typed.

`notation.js` turns a typed change into the same words: @NAME for a record or a gene, and
@g:FIRST:LENGTH:BASES for the bases that replace so many from a position. Along a transcript, g is n.
"""

from typing import Any

import numpy as np

from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.alignment import equivalent_shifts, replacement_of
from dihydro.prediction.variants.edits import PLACE_COLUMNS
from dihydro.prediction.variants.reference import Reference, gene_names, transcript_positions
from dihydro.prediction.variants.resolver import LONGEST_ALLELE, MIXTURES, dna, reverse_complement

_MOST_SHIFTS = 30  # of an indel, from each end of its repeat
_MIXTURE_CODES = {frozenset(bases): code for code, bases in MIXTURES.items()}


def search_words(reference: Reference, row: dict[str, Any], trna: Trna | None) -> str:
    """For a row of `Effects.rows`, and its gene if it has one."""
    record, genes = row["record"], gene_names(trna) if trna else []
    words = [*genes, *(f"@{name}" for name in [*reference.names_of(record), *genes])]
    positions = transcript_positions(trna, int(reference.lengths[record])) if trna else []
    for first, length, new in _spellings(reference, row):
        words.append(f"@g:{first}:{length}:{new}")
        left, right = (first, first + length - 1) if length else (first - 1, first)
        if trna and left in positions and right in positions:
            along = min(positions.index(left), positions.index(right)) + 1 + (not length)
            turned = trna.strand == "-" and new not in ("dup", "inv")
            words.append(f"@n:{along}:{length}:{reverse_complement(new) if turned else new}")
    return " ".join(dict.fromkeys(words))


def _spellings(reference: Reference, row: dict[str, Any]) -> list[tuple[int, int, str]]:
    """The first position, the length and the new bases of each way to write the variant."""
    if row["start"] is None:
        return [(row["variant_position"], len(row["ref"]), row["alt"])]
    record, start, length, inserted, kind = place = [row[name] for name in PLACE_COLUMNS]
    # A range across the origin is typed running backwards.
    as_typed = length - int(reference.lengths[record]) * (start + length > reference.lengths[record])
    spellings = [(start + 1, as_typed, kind if kind in ("dup", "inv") else inserted[:LONGEST_ALLELE])]
    change = replacement_of(reference, *place)
    if len(change.bases) > LONGEST_ALLELE:
        return spellings
    shifts = equivalent_shifts(reference, record, change)
    for each in map(change.shifted, sorted({0, *shifts[:_MOST_SHIFTS], *shifts[-_MOST_SHIFTS:]})):
        count = len(each.bases)
        spellings.append((each.start + 1, each.size, dna(each.bases)))
        if not each.size and np.array_equal(reference.before(record, each.start, count), each.bases):
            spellings.append((each.start + 1 - count, count, "dup"))
    if length == 1 and (code := _MIXTURE_CODES.get(frozenset([row["ref"], inserted]))):
        spellings.append((start + 1, 1, code))
    return spellings
