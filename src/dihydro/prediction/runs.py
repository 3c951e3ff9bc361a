"""The stages strung together: a search for tRNAs, and a prediction."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dihydro.formats.decompression import Progress
from dihydro.formats.reader import read_sequences
from dihydro.formats.sequences.batching import BATCH_BASES
from dihydro.kernels import map_in_order, thread_count
from dihydro.models.bundled import load_model
from dihydro.models.protocol import LineageModel, Model
from dihydro.models.window import WindowModel
from dihydro.prediction.genes import Genes
from dihydro.prediction.locate import locate
from dihydro.prediction.mature import fasta_records
from dihydro.prediction.naming import Named, UniqueNames, name_genes
from dihydro.prediction.options import Options
from dihydro.prediction.organism import Census, Inferred
from dihydro.prediction.outside import score_outside, scores_outside
from dihydro.prediction.run_summary import SearchSummary, Summary
from dihydro.prediction.score import Scored, Sites, score
from dihydro.prediction.select import highest, select
from dihydro.prediction.site_table import site_table
from dihydro.prediction.trna_table import trna_table
from dihydro.sequences import Batch
from dihydro.waiting import Waiting

# Where only tRNAs are scored, few of a batch's bases cost memory. Each batch has fixed steps that take as
# long as searching half a megabase, so larger ones are quicker.
_SEARCH_BATCH_BASES = 2_500_000
_FEW_GENES = 200  # the work on fewer is mostly Python's own steps, and gains nothing from threads


def find_genes(
    batches: Iterable[Batch], model: Model, options: Options, summary: SearchSummary, flank: int = 0
) -> Iterator[Named]:
    """Locate the genes of all batches, and only then infer their organisms and name them."""
    if isinstance(model, WindowModel):  # it looks beyond a gene's ends
        flank = max(flank, model.window // 2)
    threads, unique = thread_count(options.threads), UniqueNames()
    census = Census(_lineage_model(model), options.lineage)

    def infer(genes: Genes) -> Inferred:
        return Inferred(**vars(genes), classification=census.classify(genes))

    with Waiting[Genes]() as waiting:
        for genes in locate(batches, options, flank, summary.read.remarks):
            census.add(genes)
            waiting.add(genes)
        census.close(threads)
        for inferred in map_in_order(infer, waiting.replay(), threads, _are_few):
            named = name_genes(inferred, unique)
            summary.add_genes(named)
            yield named


def _are_few(genes: Genes) -> bool:
    return len(genes) < _FEW_GENES


def _lineage_model(model: Model) -> LineageModel:
    return model.lineage_model or _lineage_model(load_model("default"))


class _Run:
    """A run's summary covers what was read by `read`, or otherwise with `summary.read`."""

    summary: SearchSummary
    batch_bases = _SEARCH_BATCH_BASES

    def __init__(self, model: str | Path | Model, options: Options) -> None:
        self.model, self.options = load_model(model), options
        self.threads = thread_count(options.threads)
        self._fasta_ids = UniqueNames()

    def read(self, source: Any, alphabet: str = "auto", progress: Progress | None = None) -> Iterator[Batch]:
        return read_sequences(
            source,
            alphabet=alphabet,
            batch_bases=self.batch_bases,
            summary=self.summary.read,
            progress=progress,
        )

    def named(self, batches: Iterable[Batch]) -> Iterator[Named]:
        return find_genes(batches, self.model, self.options, self.summary)


class TrnaSearch(_Run):
    """One search for whole tRNAs."""

    def __init__(self, options: Options) -> None:
        super().__init__("default", options)
        self.summary = SearchSummary()

    def tables(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        def table(named: Named) -> pl.DataFrame:
            return trna_table(named, np.flatnonzero(~named.cloverleaves.fragment))

        return map_in_order(table, self.named(batches), self.threads, _are_few)

    def fasta(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """The mature tRNAs, as a reference for mapping reads, for the FASTA writer."""
        for named in self.named(batches):
            whole = ~named.cloverleaves.fragment & ~named.cloverleaves.pseudogene
            yield fasta_records(named, np.flatnonzero(whole), self._fasta_ids)


class Result(NamedTuple):
    """The next sites to list. A long record may give several results, all with the same `scored`."""

    scored: Scored
    batch: Batch | None  # the bases that they lie in, if those were kept
    outside: Sites  # all that were scored outside tRNA
    listed: Sites
    sites: pl.DataFrame  # the same, as rows


class Prediction(_Run):
    """One run of a model. Each of its `observers` is shown every scored gene once, in order."""

    summary: Summary

    def __init__(self, model: str | Path | Model = "default", options: Options | None = None) -> None:
        super().__init__(model, options or Options())
        self.summary = Summary(judgement=self.model.outside.judgement, without=tuple(self.options.without))
        self.observers: list[Callable[[Scored], None]] = [self.summary.add_scores]
        self._scores_outside = scores_outside(self.model, self.options)
        if self._scores_outside:
            self.batch_bases = BATCH_BASES

    def scored(self, batches: Iterable[Batch]) -> Iterator[Scored]:
        """The genes, without a look at the uridines outside them."""
        work = partial(score, model=self.model, options=self.options)
        for scored in map_in_order(work, self.named(batches), self.threads, _are_few):
            for observer in self.observers:
                observer(scored)
            yield scored

    def results(self, batches: Iterable[Batch], all_bases: bool = False) -> Iterator[Result]:
        """The sites to list, in the order of the input. With `all_bases`, each result has its batch."""

        def is_light(task: tuple[Scored, Batch | None]) -> bool:
            return not self._scores_outside and _are_few(task[0])

        tasks = self._with_batches(batches, all_bases or self._scores_outside)
        for result in map_in_order(self._result, tasks, self.threads, is_light):
            self.summary.add_outside(len(result.outside.places), len(result.outside.calls().places))
            yield result

    def listed(self, results: Iterable[Result]) -> Iterator[pl.DataFrame]:
        """The table in parts: in the order of the input, or with `top` from the highest score down."""
        tables = (result.sites for result in results)
        yield from highest(tables, self.options.top) if self.options.top else tables

    def fasta(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        return map(self.as_fasta, self.scored(batches))

    def as_fasta(self, scored: Scored) -> pl.DataFrame:
        """The mature tRNAs and the fragments, with their calls as D, for the FASTA writer."""
        rows = np.flatnonzero(~scored.cloverleaves.pseudogene)
        return fasta_records(scored, rows, self._fasta_ids, scored.by_molecule.calls())

    def _with_batches(self, batches: Iterable[Batch], keep: bool) -> Iterator[tuple[Scored, Batch | None]]:
        """The scored genes: once, or if batches are to be kept, with each batch of their records."""
        with Waiting[Batch]() as waiting:
            kept = waiting.replay()  # it starts only when all have been added
            for scored in self.scored(map(waiting.add, batches) if keep else batches):
                if not self._scores_outside:
                    on_given_strand = int((~scored.reverse[scored.in_trna.molecules]).sum())
                    self.summary.add_outside(scored.records.uridines - on_given_strand, calls=0)
                for batch in islice(kept, scored.records.batch_count) if keep else [None]:
                    yield scored, batch

    def _result(self, task: tuple[Scored, Batch | None]) -> Result:
        scored, batch = task
        outside = scored.in_trna.take(np.empty(0, np.int64))
        if batch is not None and self._scores_outside:
            outside = score_outside(scored, batch, self.model, self.options)
        listed = select(scored, batch, outside, self.options)
        return Result(scored, batch, outside, listed, site_table(scored, listed))
