"""The work of one request, for the page and the API alike: the library's runs, within limits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import polars as pl

from dihydro.errors import InputError, UsageError
from dihydro.formats.annotations.genes import read_annotation
from dihydro.formats.reader import ReadSummary, read_stream
from dihydro.formats.sequences.centres import centre_sites
from dihydro.formats.variants import VcfSummary, read_vcf
from dihydro.models.bundled import BUNDLED
from dihydro.prediction.options import Annotation, Options
from dihydro.prediction.runs import Prediction, Result
from dihydro.prediction.variants.run import VariantRun, Vcf
from dihydro.sequences import Batch
from dihydro.web import limits
from dihydro.web.limits import at_most
from dihydro.web.uploads import Upload, Uploads

Step = TypeVar("Step")


class Abandoned(Exception):
    """Nobody waits for the answer any more."""


class Job:
    """`options` are those of `Options`. The work stops between two batches once `abandoned` says so."""

    def __init__(
        self,
        uploads: Uploads,
        abandoned: Callable[[], bool],
        model: str = "default",
        alphabet: str = "auto",
        **options: Any,
    ) -> None:
        if model not in BUNDLED:  # any other name would be taken for a path
            raise UsageError(f"unknown model {model[:40]!r}; choose from {', '.join(BUNDLED)}")
        self.uploads, self.model, self.alphabet, self._abandoned = uploads, model, alphabet, abandoned
        self.options = Options(threads=1, **options)  # requests share the cores, so each takes one
        self._remarks: list[str] = []
        if upload := uploads.annotation:
            genes = read_annotation(upload.file, self._remarks, name=upload.name, limit=limits.MAX_BYTES)
            self.options = replace(self.options, annotation=Annotation(upload.name, genes))

    def while_wanted(self, steps: Iterable[Step]) -> Iterator[Step]:
        for step in steps:
            if self._abandoned():
                raise Abandoned
            yield step

    def read(self, summary: ReadSummary) -> list[Batch]:
        """All of the inputs, so that a fault or an excess is found before any scoring."""
        summary.remarks += self._remarks
        batches = []
        for file, name, is_file in self.while_wanted(self.uploads.inputs):
            stream = read_stream(
                file,
                name,
                limits.MAX_BYTES,
                alphabet=self.alphabet,
                summary=summary,
                max_records=limits.MAX_RECORDS,
                is_file=is_file,
            )
            for batch in self.while_wanted(stream):
                at_most(summary.bases, limits.MAX_BASES, "bases")
                if self.options.centre:
                    _check_windows(batch, name)
                batches.append(batch)
        self._check_size(batches, summary.bases)
        return batches

    def _check_size(self, batches: list[Batch], bases: int) -> None:
        options = self.options
        if options.all_sites:
            uridines = sum(len(batch.uridines()) for batch in batches)
            at_most(uridines, limits.MAX_ROWS, "sites to list", "all_sites")
        if options.top:
            at_most(min(options.top, bases), limits.MAX_ROWS, "sites to list", "top")

    def variant_run(self, change: str | None = None, saturate: bool = False) -> VariantRun:
        if len(self.uploads.inputs) > 1:
            raise UsageError("variants are tried on one reference; give only one file of sequences")
        at_most(len(change or ""), limits.MAX_CHANGE_CHARACTERS, "characters of changes", "change")
        upload = self.uploads.vcf
        vcf = _within_limits(upload) if upload else None
        return VariantRun(self.model, self.options, vcf=vcf, change=change, saturate=saturate)

    def effects_table(self, run: VariantRun, parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """The `parts` of the run's table as one. Too large a saturation shows in the count of tRNAs first."""

        def checked(part: pl.DataFrame) -> pl.DataFrame:
            if run.saturate:
                at_most(run.summary.counts.trnas, limits.MAX_SATURATED_TRNAS, "tRNAs to mutate", "saturate")
            return part

        return limits.whole_table(map(checked, self.while_wanted(parts)))


def _within_limits(vcf: Upload) -> Vcf:
    """Counting its alleles takes a moment, while trying them until the rows are too many takes seconds."""
    summary = VcfSummary()
    for _ in read_vcf(vcf.file, summary, name=vcf.name, limit=limits.MAX_BYTES):
        at_most(summary.alleles, limits.MAX_ROWS, "alleles in the VCF", "vcf")
    vcf.file.seek(0)
    return Vcf(vcf.file, vcf.name)


def _check_windows(batch: Batch, name: str) -> None:
    try:
        centre_sites(batch, name)
    except InputError as error:
        raise error.mended_by("centre") from None


class JobPrediction(Prediction):
    """A job's run. It stops if it is abandoned, and gathers the `mature` tRNAs that FASTA output holds."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.model, job.options)
        self.job = job
        self.mature: list[pl.DataFrame] = []
        self.observers.append(lambda scored: self.mature.append(self.as_fasta(scored)))

    def results(self, batches: Iterable[Batch], all_bases: bool = False) -> Iterator[Result]:
        # All batches are searched before the first is scored, so both ends of the run are watched.
        watch = self.job.while_wanted
        return watch(super().results(watch(batches), all_bases))
