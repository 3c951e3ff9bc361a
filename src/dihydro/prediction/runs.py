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
from dihydro.models.protocol import Model
from dihydro.models.window import WindowModel
from dihydro.prediction.base_table import base_table
from dihydro.prediction.genes import are_few
from dihydro.prediction.inference import Inference
from dihydro.prediction.locate import locate
from dihydro.prediction.mature import fasta_records, organisms_in_fasta
from dihydro.prediction.naming import Named, UniqueNames, name_genes
from dihydro.prediction.options import Options
from dihydro.prediction.organism import Tally
from dihydro.prediction.organism_table import organism_table
from dihydro.prediction.outside import score_outside, scores_outside
from dihydro.prediction.run_summary import SearchSummary, Summary
from dihydro.prediction.score import Scored, Sites, score
from dihydro.prediction.select import highest, select
from dihydro.prediction.site_table import site_table
from dihydro.prediction.trna_table import trna_table
from dihydro.sequences import Batch, Indices
from dihydro.waiting import Waiting

# Where only tRNAs are scored, few of a batch's bases cost memory. Each batch has fixed steps that take as
# long as searching half a megabase, so larger ones are quicker.
_SEARCH_BATCH_BASES = 2_500_000


def find_genes(
    batches: Iterable[Batch], model: Model, options: Options, summary: SearchSummary, flank: int = 0
) -> Iterator[Named]:
    """Locate the genes of all batches, and only then infer their organisms and name them."""
    if isinstance(model, WindowModel):  # it looks beyond a gene's ends
        flank = max(flank, model.window // 2)
    inference, unique = Inference(model, options), UniqueNames()
    summary.tally = Tally(inference, model.modelled)
    dus_model = inference.lineage_model if summary.tells_enzymes and options.reads_dus_genes else None
    for inferred in inference.infer(locate(batches, options, summary.read, flank, dus_model)):
        named = name_genes(inferred, unique)
        summary.add_genes(named)
        yield named


class _Run:
    """A run's summary covers what was read by `read`, or otherwise with `summary.read`."""

    summary: SearchSummary
    batch_bases = _SEARCH_BATCH_BASES

    def __init__(self, model: str | Path | Model, options: Options) -> None:
        self.model, self.options = load_model(model), options
        self.threads = thread_count(options.threads)
        self._fasta_ids = UniqueNames()
        self._fasta_organisms: pl.Series | None = None

    def read(self, source: Any, alphabet: str = "auto", progress: Progress | None = None) -> Iterator[Batch]:
        return read_sequences(
            source,
            alphabet=alphabet,
            batch_bases=self.batch_bases,
            summary=self.summary.read,
            progress=progress,
            organism_from=self.options.organism_from,
            skip_bad_inputs=self.options.skip_bad_inputs,
        )

    def named(self, batches: Iterable[Batch]) -> Iterator[Named]:
        return find_genes(batches, self.model, self.options, self.summary)

    def _as_fasta(self, named: Named, rows: Indices, calls: Sites | None = None) -> pl.DataFrame:
        if self._fasta_organisms is None:
            self._fasta_organisms = organisms_in_fasta(self.summary.tally.inference.groups)
        return fasta_records(named, rows, self._fasta_ids, self._fasta_organisms, calls)


class TrnaSearch(_Run):
    """One search for whole tRNAs."""

    def __init__(self, options: Options) -> None:
        super().__init__("default", options)
        self.summary = SearchSummary(tells_enzymes=False)

    def trnas(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        def table(named: Named) -> pl.DataFrame:
            return trna_table(named, np.flatnonzero(~named.cloverleaves.fragment))

        return map_in_order(table, self.named(batches), self.threads, are_few)

    def fasta(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """The mature tRNAs, as a reference for mapping reads, for the FASTA writer."""
        for named in self.named(batches):
            whole = ~named.cloverleaves.fragment & ~named.cloverleaves.pseudogene
            yield self._as_fasta(named, np.flatnonzero(whole))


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
        self.summary = Summary(
            judgement=self.model.outside.judgement,
            without=tuple(self.options.without),
            enzymes_stated=self.options.enzymes is not None,
        )
        self.observers: list[Callable[[Scored], None]] = [self.summary.add_scores]
        self._scores_outside = scores_outside(self.model, self.options)
        if self._scores_outside:
            self.batch_bases = BATCH_BASES

    def scored(self, batches: Iterable[Batch]) -> Iterator[Scored]:
        """The genes, without a look at the uridines outside them."""
        work = partial(score, model=self.model, options=self.options)
        for scored in map_in_order(work, self.named(batches), self.threads, are_few):
            for observer in self.observers:
                observer(scored)
            yield scored

    def results(self, batches: Iterable[Batch], all_bases: bool = False) -> Iterator[Result]:
        """The sites to list, in the order of the input. With `all_bases`, each result has its batch."""

        def is_light(task: tuple[Scored, Batch | None]) -> bool:
            return not self._scores_outside and are_few(task[0])

        tasks = self._with_batches(batches, all_bases or self._scores_outside)
        for result in map_in_order(self._result, tasks, self.threads, is_light):
            self.summary.add_outside(len(result.outside.places), len(result.outside.calls().places))
            yield result

    def listed(self, results: Iterable[Result]) -> Iterator[pl.DataFrame]:
        """The table in parts: in the order of the input, or with `top` from the highest score down."""
        tables = (result.sites for result in results)
        yield from highest(tables, self.options.top) if self.options.top else tables

    def trnas(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """The table of each mature tRNA's bases."""
        return map_in_order(base_table, self.scored(batches), self.threads, are_few)

    def organisms(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """The table of organisms, in one part."""
        for _ in self.scored(batches):
            pass
        yield organism_table(self.summary.organisms, self.summary.tally.positions)

    def fasta(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        return map(self.as_fasta, self.scored(batches))

    def as_fasta(self, scored: Scored) -> pl.DataFrame:
        """The mature tRNAs and the fragments, with their calls as D, for the FASTA writer."""
        rows = np.flatnonzero(~scored.cloverleaves.pseudogene)
        return self._as_fasta(scored, rows, scored.by_molecule.calls())

    def _with_batches(self, batches: Iterable[Batch], keep: bool) -> Iterator[tuple[Scored, Batch | None]]:
        """The scored genes: once, or if batches are to be kept, with each batch of their records."""
        with Waiting[Batch]() as waiting:
            kept = waiting.replay()  # it starts only when all have been added
            for scored in self.scored(map(waiting.add, batches) if keep else batches):
                if self.options.lists("other") and not self._scores_outside:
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
