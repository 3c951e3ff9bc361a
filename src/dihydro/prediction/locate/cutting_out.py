"""Give each gene its own bases, and gather the genes of a long record's parts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from dihydro.dus.evidence import Evidence
from dihydro.prediction.genes import Genes
from dihydro.sequences import COMPLEMENT, Bases, Batch, Indices, spans
from dihydro.trna.cloverleaves import Cloverleaves, placed_in, stacked


def cut_out(batch: Batch, found: Cloverleaves, flank: int) -> tuple[Batch, Cloverleaves]:
    """A record for each cloverleaf, from 5′ to 3′, and the cloverleaves as they lie in those records."""
    record_starts, record_ends = batch.offsets[found.records], batch.offsets[found.records + 1]
    left = np.minimum(flank, found.first - record_starts)
    right = np.minimum(flank, record_ends - 1 - found.last)
    before, sizes = np.where(found.reverse, right, left), left + found.lengths + right
    directions: Indices = np.where(found.reverse, -1, 1)

    genes, steps = spans(-before, sizes)  # how far each base lies from its gene's 5′ end
    sites = found.five_prime[genes] + directions[genes] * steps
    site_steps = (found.sites - found.five_prime[:, None]) * directions[:, None]
    if (found.last < found.first).any():  # a gene across the origin goes on at the record's other end
        lengths = record_ends - record_starts
        sites = (sites - record_starts[genes]) % lengths[genes] + record_starts[genes]
        site_steps %= lengths[:, None]
    bases = batch.bases.take(sites)
    bases = np.where(found.reverse[genes], COMPLEMENT[bases], bases)
    return _as_records(bases, sizes, found, before[:, None] + site_steps)


def joined(parts: Sequence[Genes]) -> Genes:
    """The genes of all the parts of one record, by their starts."""
    order = np.argsort(np.concatenate([part.starts for part in parts]), kind="stable")

    def gathered(arrays: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[order]

    sizes = np.concatenate([np.diff(part.sequences.offsets) for part in parts])
    _, sites = spans((np.cumsum(sizes) - sizes)[order], sizes[order])
    sequences, cloverleaves = _as_records(
        np.concatenate([part.sequences.bases for part in parts])[sites],
        sizes[order],
        stacked(*(part.cloverleaves for part in parts)).take(order),
        gathered([part.cloverleaves.sites - part.sequences.offsets[:-1, None] for part in parts]),
    )
    names = list(chain.from_iterable(part.annotated_names for part in parts))
    uridines = sum(part.records.uridines for part in parts)
    return Genes(
        replace(parts[-1].records, uridines=uridines, batch_count=len(parts)),
        list(chain.from_iterable(part.unfitted for part in parts)),
        Evidence.joined([part.evidence for part in parts]),
        sequences,
        cloverleaves,
        np.zeros(len(order), np.int64),
        gathered([part.reverse for part in parts]),
        gathered([part.starts for part in parts]),
        [names[row] for row in order],
    )


def _as_records(
    bases: Bases, sizes: Indices, found: Cloverleaves, sites_in_record: Indices
) -> tuple[Batch, Cloverleaves]:
    sequences = Batch(bases, np.append(0, np.cumsum(sizes)), [""] * len(sizes))
    sites, forward = sequences.offsets[:-1, None] + sites_in_record, np.zeros(len(sizes), np.bool_)
    return sequences, placed_in(sequences, found, sites, np.arange(len(sizes)), forward)
