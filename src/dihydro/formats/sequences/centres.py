"""The middle base of each record, for users whose records are fixed windows."""

import numpy as np

from dihydro.errors import InputError, LimitError
from dihydro.sequences import LETTERS, Batch, Indices, U

MAX_WINDOW = 50_000  # no more than a record that always lies in one batch


def centre_sites(batch: Batch, source: str | None = None, lines: list[int] | None = None) -> Indices:
    """Buffer indices of the middle uridine of each record that is not empty.

    An error names the record, and `source` or else the record's file. With `lines` it names the line.
    """
    lengths = np.diff(batch.offsets)
    records = np.flatnonzero(lengths)
    sites = batch.offsets[records] + lengths[records] // 2
    too_long = lengths > MAX_WINDOW
    faulty = too_long[records] | (lengths[records] % 2 == 0) | (batch.bases[sites] != U)
    if not faulty.any():
        return sites
    record, site = records[faulty][0], sites[faulty][0]
    name, line = f"record {batch.ids[record]!r}", lines[record] if lines else None
    source = source or batch.inputs[max(first for first in batch.inputs if first <= record)].source
    remedy = "give windows of odd length with a U in the middle"
    if too_long[record]:
        raise LimitError(
            f"{name} is longer than a window's limit of {MAX_WINDOW:,} bases; {remedy}", source, line
        )
    if lengths[record] % 2 == 0:
        raise InputError(
            f"{name} has an even length, {lengths[record]}, and so no middle; {remedy}", source, line
        )
    raise InputError(f"{name} has {LETTERS[batch.bases[site]]} in the middle, not U; {remedy}", source, line)
