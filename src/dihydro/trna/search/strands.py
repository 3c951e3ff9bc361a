"""Lay out the target sequences of a search in one buffer.

Each strand of a record is a target. Any record may be a circle, which is handled here alone:

- A record of a genome's size is wrapped: its last bases are copied before it, and its first bases after it.
  Fits start only from seeds in the record itself, so each gene is found once, wherever the origin lies.
- A shorter record is more often linear, and may cut a gene off. It is searched as it is, and the junction of
  its two ends is a further target, where a fit must pay for crossing the origin. So is a record that turns
  out to look like a contig of a draft assembly: see `likely_contigs`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel
from dihydro.sequences import UNCUT_BASES, Bases, Batch, Indices, N
from dihydro.trna.profile import BIT, StructuredArray
from dihydro.trna.search.fits import OVERHANG, Fits

PADDING = 112  # unknown bases on each side of a target, so that a fit may overhang it by most of a tRNA

_SMALLEST_GENOME = 10_000  # the smallest mitochondrial genomes of animals are a little longer
_GENES_OF_A_GENOME = 20  # one for each amino acid
_WRAP = 3200  # room for a gene with the longest intron
# A read of two genes in tandem must not pass for a circle. So crossing a junction costs this, divided by the
# record's size: 20 bits at 800 bases, and more than any gene scores below `_SMALLEST_CIRCLE`.
_JUNCTION_COST, _SMALLEST_CIRCLE = 16_000 * BIT, 250
# A short record's junction takes a sixteenth of it from each end, and at least a gene with a short intron.
_JUNCTION_DIVISOR, _MIN_JUNCTION_WRAP = 16, 160

Targets = StructuredArray
_TARGET = np.dtype(
    [
        ("start", "i8"),  # in the buffer
        ("end", "i8"),
        ("record", "i8"),
        ("size", "i8"),  # of the record
        ("wrap", "i8"),  # how many bases at each end of the target come from the record's other end
        ("reverse", "?"),
        ("junction", "?"),  # it has those bases only
    ],
    align=True,
)


class Strands(NamedTuple):
    """The buffer's second half is the reverse complement of its first, so index `i` faces index `-1 - i`."""

    bases: Bases
    targets: Targets  # in the buffer's order. Target `i` is the plus strand of record `i`


def lay_out(batch: Batch, both_strands: bool, circular: bool, contigs: tuple[int, ...] = ()) -> Strands:
    """The targets of a batch. `contigs` are records that get a junction, and no wrap, whatever their size."""
    sizes = np.diff(batch.offsets)
    wraps = _WRAP * ((sizes >= _SMALLEST_GENOME) & circular)
    wraps[list(contigs)] = 0
    with_junction = np.flatnonzero((sizes >= _SMALLEST_CIRCLE) & (wraps == 0) & circular)
    junction_wraps = np.maximum(sizes[with_junction] // _JUNCTION_DIVISOR, _MIN_JUNCTION_WRAP)
    junction_wraps[sizes[with_junction] >= _SMALLEST_GENOME] = _WRAP
    lengths = np.append(sizes + 2 * wraps, 2 * junction_wraps)

    forward = np.zeros(len(lengths), _TARGET)
    forward["end"] = np.cumsum(lengths + PADDING)
    forward["start"] = forward["end"] - lengths
    forward["record"] = np.append(np.arange(len(batch)), with_junction)
    forward["size"], forward["wrap"] = sizes[forward["record"]], np.append(wraps, junction_wraps)
    forward["junction"][len(batch) :] = True
    bases = np.full(2 * (int(lengths.sum()) + PADDING * (len(lengths) + 1)), N, np.uint8)
    _copy(batch.bases, batch.offsets, forward, bases)
    if not both_strands:
        return Strands(bases, forward)
    targets = np.tile(forward, 2)
    reverse = targets[: len(forward) - 1 : -1]
    reverse[:] = forward
    reverse["start"], reverse["end"] = len(bases) - forward["end"], len(bases) - forward["start"]
    reverse["reverse"] = True
    return Strands(bases, targets)


@kernel
def _copy(source: Bases, offsets: Indices, targets: Targets, bases: Bases) -> None:
    for target in targets:
        record, wrap = source[offsets[target["record"]] : offsets[target["record"] + 1]], target["wrap"]
        plus = bases[target["start"] : target["end"]]
        minus = bases[len(bases) - target["end"] : len(bases) - target["start"]]
        for i in range(wrap):
            plus[i], plus[i - wrap] = record[i - wrap], record[i]
        middle = plus[wrap : len(plus) - wrap]
        for i in range(len(middle)):
            middle[i] = record[i]
        for i in range(len(plus)):
            base = plus[np.uint64(len(plus) - 1 - i)]
            minus[i] = 3 - base if base < N else N


def is_wrapped(targets: Targets) -> NDArray[np.bool_]:
    return np.asarray((targets["wrap"] > 0) & ~targets["junction"])


def likely_contigs(strands: Strands, fits: Fits) -> tuple[int, ...]:
    """The wrapped records that may be linear, and have cut off the last few bases of a gene.

    A gene fits nearly as well with a few wrong bases from the record's other end. So those are taken on trust
    only in what looks like a complete genome: a long record, or one with a full set of tRNAs.
    """
    targets = strands.targets[fits["target"]]
    past_origin = targets["wrap"] + np.maximum(targets["start"] - fits["start"], fits["end"] - targets["end"])
    genes = np.bincount(targets["record"])[targets["record"]]
    incomplete = is_wrapped(targets) & (targets["size"] <= UNCUT_BASES) & (genes < _GENES_OF_A_GENOME)
    return tuple(targets["record"][incomplete & (past_origin > 0) & (past_origin <= OVERHANG)])


def junction_costs(targets: Targets) -> Indices:
    return np.asarray(targets["junction"] * (_JUNCTION_COST // np.maximum(targets["size"], 1)))


def charge_junctions(strands: Strands, fits: Fits) -> Fits:
    """Charge the fits that cross a junction. Its other fits are dropped, as the record itself has them."""
    targets = strands.targets[fits["target"]]
    origins = targets["start"] + targets["wrap"]
    inside = (fits["start"] >= targets["start"]) & (fits["end"] <= targets["end"])
    fits["net_score"] -= junction_costs(targets)
    return fits[~targets["junction"] | inside & (fits["start"] < origins) & (fits["end"] > origins)]


def in_record(targets: Targets, places: Indices) -> Indices:
    """Buffer indices as 0-based positions on the plus strand. Wrapped bases lie beyond the record's ends."""
    along = np.where(targets["reverse"], targets["end"] - 1 - places, places - targets["start"])
    return np.asarray(along - targets["wrap"])
