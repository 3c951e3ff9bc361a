"""Run a prediction, or a search for tRNAs, over a stream of batches."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dihydro.formats.read_summary import ReadSummary
from dihydro.formats.reader import read_sequences
from dihydro.kernels import map_in_order, thread_count
from dihydro.models.bundled import Model, load_model
from dihydro.prediction.locator import annotate, locate
from dihydro.prediction.options import Options
from dihydro.prediction.run_summary import Summary
from dihydro.prediction.scoring import Result, infer_lineages, score_batch
from dihydro.prediction.trna_table import trna_table
from dihydro.sequences import Batch


class Prediction:
    """One run of a model. Read the input with `summary.read`, so that the summary covers it."""

    def __init__(self, model: str | Path | Model = "default", options: Options | None = None) -> None:
        self.model = load_model(model)
        self.options = options or Options()
        self.threads = thread_count(self.options.threads)
        self.summary = Summary(self.model)

    def results(self, batches: Iterable[Batch]) -> Iterator[Result]:
        batches = annotate(batches, self.options, self.summary.read.remarks)
        work = partial(score_batch, model=self.model, options=self.options)
        for result in map_in_order(work, batches, self.threads):
            self.summary.counts.update(result.counts)
            yield result

    def listed(self, results: Iterable[Result]) -> Iterator[pl.DataFrame]:
        """The table in parts: in the order of the input, or with `top` from the highest score down."""
        tables = (result.sites for result in results)
        if not (top := self.options.top):
            yield from tables
            return
        best: list[pl.DataFrame] = []
        for table in tables:
            best.append(table)
            if sum(map(len, best)) > 2 * top:
                best = [_highest(best, top)]
        yield _highest(best, top)


def _highest(tables: list[pl.DataFrame], count: int) -> pl.DataFrame:
    """Ties keep the order of the input."""
    joined = pl.concat(tables)
    return joined.sort("score", descending=True, maintain_order=True).head(min(count, len(joined)))


def predict(
    source: Any,
    *,
    model: str | Path | Model = "default",
    lineage: str = "auto",
    all_sites: bool = False,
    min_score: float | None = None,
    top: int | None = None,
    centre: bool = False,
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
) -> pl.DataFrame:
    """The uridines of `source` that are called D, with the columns of `dihydro predict`.

    `source` is a path, a sequence, a mapping from ids to sequences, Biopython records, or a list of those.
    To list other uridines give one of `all_sites`, `min_score`, `top` and `centre`. `lineage` names the
    organism; by default it is inferred for each tRNA. `annotation` is a file of tRNA genes to use instead of
    searching for them.
    """
    run = Prediction(model, Options(lineage, all_sites, min_score, top, centre, strand, annotation, threads))
    return pl.concat(run.listed(run.results(read_sequences(source, alphabet=alphabet))))


class TrnaSearch:
    """One search for whole tRNAs. Read the input with `read`."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.threads = thread_count(options.threads)
        self.read = ReadSummary()
        self.trnas = self.records_with_trna = self.unfitted = 0

    def tables(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        continued_with_trna = False
        batches = annotate(batches, self.options, self.read.remarks)
        for batch, table, records, unfitted in map_in_order(self._search, batches, self.threads):
            counted_before = bool(batch.head) and continued_with_trna
            self.trnas += len(table)
            self.unfitted += unfitted
            self.records_with_trna += len(records - {0} if counted_before else records)
            continued_with_trna = len(batch) - 1 in records or (counted_before and len(batch) == 1)
            yield table

    def _search(self, batch: Batch) -> tuple[Batch, pl.DataFrame, set[int], int]:
        found, unfitted = locate(batch, self.options)
        found = found.take(batch.owns(found.first))
        unfitted += int(np.isin(found.records[found.fragment], list(batch.genes)).sum())
        found = found.take(~found.fragment)
        table = trna_table(batch, found, infer_lineages(found, self.options.lineage))
        return batch, table, set(np.unique(found.records).tolist()), unfitted


def find_trnas(
    source: Any,
    *,
    lineage: str = "auto",
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
) -> pl.DataFrame:
    """The tRNAs of `source`, numbered, with the columns of `dihydro trnas`. A record with none has no row."""
    search = TrnaSearch(Options(lineage, strand=strand, annotation=annotation, threads=threads))
    return pl.concat(search.tables(read_sequences(source, alphabet=alphabet)))
