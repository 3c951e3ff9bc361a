"""The sixth stage: which sites are listed, and in what order."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from dihydro.formats.output.writers import round_scores
from dihydro.prediction.options import CONTEXTS, Options
from dihydro.prediction.score import NEARLY, Scored, Sites
from dihydro.sequences import Batch, Indices


def select(scored: Scored, batch: Batch | None, outside: Sites, options: Options) -> Sites:
    """The sites to list, by position, with their scores rounded as they are written.

    With a `batch`, only the sites in its core are listed, whether in genes or `outside` them.
    """
    wanted = np.array([options.lists(context) for context in CONTEXTS])[contexts_of(scored)]
    in_trna = _high_enough(scored.in_trna.take(wanted[scored.in_trna.molecules]), options)
    ranks = _ranks(scored, in_trna)
    if batch is not None:
        here = (ranks >= batch.start + batch.core.start) & (ranks < batch.start + batch.core.stop)
        in_trna, ranks = in_trna.take(here), ranks[here]
    outside = _high_enough(outside, options)
    sites = Sites._make(map(np.concatenate, zip(in_trna, outside, strict=True)))
    return sites.take(np.argsort(np.append(ranks, outside.places), kind="stable"))


def contexts_of(scored: Scored) -> Indices:
    """The place in `CONTEXTS` of each gene."""
    found = scored.cloverleaves
    picks = [CONTEXTS.index("pseudogene"), CONTEXTS.index("fragment")]
    return np.select([found.pseudogene, found.fragment], picks, CONTEXTS.index("trna"))


def highest(tables: Iterable[pl.DataFrame], count: int) -> Iterator[pl.DataFrame]:
    """The `count` best rows of all the tables, from the highest score down. Ties keep their order."""

    def best_of(parts: list[pl.DataFrame]) -> pl.DataFrame:
        joined = pl.concat(parts)
        return joined.sort("score", descending=True, maintain_order=True).head(min(count, len(joined)))

    kept: list[pl.DataFrame] = []
    for table in tables:
        kept.append(table)
        if sum(map(len, kept)) > 2 * count:
            kept = [best_of(kept)]
    yield best_of(kept)


def _high_enough(sites: Sites, options: Options) -> Sites:
    least = options.least_score
    if options.top and options.top < len(sites.scores):
        least = np.partition(sites.scores, -options.top)[-options.top]
    if least:
        sites = sites.take(sites.scores >= least * NEARLY)
    sites = sites._replace(scores=round_scores(sites.scores))
    return sites.take(sites.scores >= options.least_score) if options.least_score else sites


def _ranks(scored: Scored, sites: Sites) -> np.ndarray:
    """Give the keys that sort sites by position, but keep a gene across the origin in one piece."""
    records = scored.record_of[sites.molecules]
    wrapped = scored.records.positions_of(sites.places, records) < scored.starts[sites.molecules]
    return np.where(wrapped, scored.records.offsets[records + 1] - 0.5, sites.places)
