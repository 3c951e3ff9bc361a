"""The fifth stage: which sites are listed, and in what order."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from dihydro.formats.output.writers import round_scores
from dihydro.prediction.options import Options
from dihydro.prediction.score import NEARLY, Scored, Sites


def select(scored: Scored, options: Options) -> Sites:
    """The batch's sites to list, by position, with their scores rounded as they are written."""
    parts = [_high_enough(sites, options) for sites in (scored.in_trna, scored.outside)]
    sites = Sites(*map(np.concatenate, zip(*parts, strict=True)))
    return sites.take(_order(scored, sites))


def highest(tables: Iterable[pl.DataFrame], count: int) -> Iterator[pl.DataFrame]:
    """The `count` best rows of all batches' tables, from the highest score down. Ties keep their order."""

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


def _order(scored: Scored, sites: Sites) -> np.ndarray:
    """By position, except that a gene across the origin stays together, at the end of its record."""
    found = scored.cloverleaves
    if not (found.last < found.first).any():
        return np.argsort(sites.indices, kind="stable")
    past_origin = (sites.molecules >= 0) & (sites.indices < found.first[sites.molecules])
    return np.lexsort((sites.indices, past_origin, scored.batch.records_of(sites.indices)))
