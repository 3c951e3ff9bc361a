"""The stages strung together: a search for tRNAs, and a prediction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dihydro.formats.decompression import Progress
from dihydro.formats.reader import read_sequences
from dihydro.formats.sequences.batching import BATCH_BASES
from dihydro.kernels import map_in_order, thread_count
from dihydro.models.bundled import load_model
from dihydro.models.protocol import LineageModel, Model
from dihydro.prediction.annotation_file import annotate
from dihydro.prediction.circles import Origins, with_openings
from dihydro.prediction.locate import Located, locate
from dihydro.prediction.mature import fasta_records
from dihydro.prediction.naming import Named, UniqueNames, name_genes
from dihydro.prediction.options import Options
from dihydro.prediction.organism import Census, Inferred
from dihydro.prediction.run_summary import SearchSummary, Summary
from dihydro.prediction.score import score, scores_outside
from dihydro.prediction.select import highest, select
from dihydro.prediction.site_table import Result, site_table
from dihydro.prediction.trna_table import trna_table
from dihydro.prediction.waiting import Waiting
from dihydro.sequences import Batch

# Where only tRNAs are scored, few of a batch's bases cost memory. Each batch has fixed steps that take as
# long as searching half a megabase, so larger ones are quicker.
_SEARCH_BATCH_BASES = 2_500_000
_FEW_TRNAS = 200  # up to here, scoring a batch's tRNAs takes less than its fixed steps


def find_genes(
    batches: Iterable[Batch], model: Model, options: Options, summary: SearchSummary, all_bases: bool = False
) -> Iterator[Named]:
    """Locate the tRNAs of all batches, and only then infer their organisms and name them.

    Unless `all_bases`, the bases outside tRNAs may come back as N.
    """
    lineage_model = _lineage_model(model)
    if options.annotation is not None:
        batches = annotate(batches, options.annotation, summary.read.remarks)

    examine, threads = partial(locate, options=options), thread_count(options.threads)
    census, origins, unique = Census(lineage_model, options.lineage), Origins(), UniqueNames()

    def infer(located: Located) -> Inferred:
        organisms = census.infer(located.batch, located.cloverleaves)
        return Inferred(**vars(replace(located, ceded=origins.ceded(located.batch))), organisms=organisms)

    with Waiting[Located](all_bases) as waiting:
        for located in map_in_order(examine, with_openings(batches), threads):
            census.add(located.batch, located.cloverleaves)
            origins.note(located.batch, located.cloverleaves)
            waiting.add(located)
        for inferred in map_in_order(infer, waiting.replay(), threads, _has_few_trnas):
            named = name_genes(inferred, unique)
            summary.add_genes(named)
            yield named


def _has_few_trnas(located: Located) -> bool:
    return len(located.cloverleaves) < _FEW_TRNAS


def _lineage_model(model: Model) -> LineageModel:
    return model.lineage_model or _lineage_model(load_model("default"))


class Prediction:
    """One run of a model. Its summary covers what was read by `read`, or otherwise with `summary.read`."""

    def __init__(self, model: str | Path | Model = "default", options: Options | None = None) -> None:
        self.model = load_model(model)
        self.options = options or Options()
        self.threads = thread_count(self.options.threads)
        self.summary = Summary(judgement=self.model.outside.judgement, without=tuple(self.options.without))

    def read(self, source: Any, alphabet: str = "auto", progress: Progress | None = None) -> Iterator[Batch]:
        size = BATCH_BASES if scores_outside(self.model, self.options) else _SEARCH_BATCH_BASES
        return read_sequences(
            source, alphabet=alphabet, batch_bases=size, summary=self.summary.read, progress=progress
        )

    def results(self, batches: Iterable[Batch], all_bases: bool = False) -> Iterator[Result]:
        """A result for each batch. Ask for `all_bases` to read bases outside tRNAs from the results."""
        outside = scores_outside(self.model, self.options)

        def is_light(named: Named) -> bool:
            return not outside and _has_few_trnas(named)

        genes = find_genes(batches, self.model, self.options, self.summary, all_bases or outside)
        work = partial(_result, model=self.model, options=self.options)
        for result in map_in_order(work, genes, self.threads, is_light):
            self.summary.add_scores(result)
            yield result

    def listed(self, results: Iterable[Result]) -> Iterator[pl.DataFrame]:
        """The table in parts: in the order of the input, or with `top` from the highest score down."""
        tables = (result.sites for result in results)
        yield from highest(tables, self.options.top) if self.options.top else tables

    def fasta(self, results: Iterable[Result]) -> Iterator[pl.DataFrame]:
        """The mature tRNAs and the fragments, with their calls as D, for the FASTA writer."""
        unique = UniqueNames()
        for result in results:
            rows = np.flatnonzero(result.owned & ~result.cloverleaves.pseudogene)
            yield fasta_records(result, rows, unique, result.by_molecule.calls())


def _result(named: Named, model: Model, options: Options) -> Result:
    scored = score(named, model, options)
    listed = select(scored, options)
    return Result(**vars(scored), listed=listed, sites=site_table(scored, listed))


class TrnaSearch:
    """One search for whole tRNAs."""

    def __init__(self, options: Options) -> None:
        self.model = load_model("default")
        self.options = options
        self.threads = thread_count(options.threads)
        self.summary = SearchSummary()

    def read(self, source: Any, alphabet: str = "auto", progress: Progress | None = None) -> Iterator[Batch]:
        size = _SEARCH_BATCH_BASES
        return read_sequences(
            source, alphabet=alphabet, batch_bases=size, summary=self.summary.read, progress=progress
        )

    def tables(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        def table(named: Named) -> pl.DataFrame:
            return trna_table(named, np.flatnonzero(named.owned & ~named.cloverleaves.fragment))

        genes = find_genes(batches, self.model, self.options, self.summary)
        return map_in_order(table, genes, self.threads, _has_few_trnas)

    def fasta(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """The mature tRNAs, as a reference for mapping reads, for the FASTA writer."""
        unique = UniqueNames()
        for named in find_genes(batches, self.model, self.options, self.summary):
            found = named.cloverleaves
            yield fasta_records(
                named, np.flatnonzero(named.owned & ~found.fragment & ~found.pseudogene), unique
            )
