"""The work of one request to the page or the API: the library's runs, kept within the server's limits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import polars as pl

from dihydro.errors import InputError, UsageError
from dihydro.formats.annotations.genes import read_annotation
from dihydro.formats.read_summary import ReadSummary
from dihydro.formats.reader import Reader
from dihydro.formats.sequences.centres import centre_sites
from dihydro.formats.sources import File
from dihydro.formats.variants import VcfSummary, read_vcf
from dihydro.models.bundled import BUNDLED
from dihydro.prediction.base_table import base_table
from dihydro.prediction.options import Annotation, Options
from dihydro.prediction.runs import Prediction, Result
from dihydro.prediction.score import Scored
from dihydro.prediction.variants.run import VariantRun, Vcf
from dihydro.sequences import Batch
from dihydro.web import limits
from dihydro.web.limits import at_most
from dihydro.web.patterns import BoundedPattern
from dihydro.web.uploads import Upload, Uploads

Step = TypeVar("Step")


class Abandoned(Exception):
    """The client has hung up, so the work is stopped."""


class Job:
    """One request's files and `Options`. The work stops at the next batch once `abandoned` returns true."""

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
        """Read all the inputs now, so that bad or excessive input is refused before anything is scored."""
        summary.remarks += self._remarks
        options, inputs = self.options, self.uploads.inputs
        files = (File(file, name if is_file else None, name) for file, name, is_file in inputs)
        reader = Reader(
            self.alphabet,
            summary,
            pattern=None if options.organism_from is None else BoundedPattern(options.organism_from),
            skip_bad_inputs=options.skip_bad_inputs,
            max_bytes=limits.MAX_BYTES,
            max_records=limits.MAX_RECORDS,
        )
        batches = []
        for batch in self.while_wanted(reader.read(self.while_wanted(files))):
            at_most(summary.bases, limits.MAX_BASES, "bases")
            if options.centre:
                _check_windows(batch, None if inputs[0].is_file else inputs[0].name)
            batches.append(batch)
        self._check_size(batches, summary.bases)
        return batches

    def _check_size(self, batches: list[Batch], bases: int) -> None:
        options = self.options
        if options.all_sites and options.lists("other"):
            uridines = sum(len(batch.uridines()) for batch in batches)
            at_most(uridines, limits.MAX_ROWS, "sites to list", "all_sites")
        if options.top:
            at_most(min(options.top, bases), limits.MAX_ROWS, "sites to list", "top")

    def variant_run(
        self, change: str | None = None, saturate: bool = False, per_sample: bool = False
    ) -> VariantRun:
        if len(self.uploads.inputs) > 1:
            raise UsageError("variants are tried on one reference; give only one file of sequences")
        at_most(len(change or ""), limits.MAX_CHANGE_CHARACTERS, "characters of changes", "change")
        upload = self.uploads.vcf
        vcf = _within_limits(upload, per_sample) if upload else None
        return VariantRun(
            self.model, self.options, vcf=vcf, change=change, saturate=saturate, per_sample=per_sample
        )

    def bases_table(self, run: Prediction, genes: Iterable[Scored]) -> pl.DataFrame:
        """Give a row for each base of each mature tRNA, unless the run has too many tRNAs."""

        def checked(scored: Scored) -> pl.DataFrame:
            at_most(run.summary.counts.trnas, limits.MAX_TRNAS_BY_BASE, "tRNAs to list base by base")
            return base_table(scored)

        return limits.whole_table(map(checked, self.while_wanted(genes)))

    def effects_table(self, run: VariantRun, parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """Join the parts of the run's table. A saturation is refused as soon as it has too many tRNAs."""

        def checked(part: pl.DataFrame) -> pl.DataFrame:
            if run.saturate:
                at_most(run.summary.counts.trnas, limits.MAX_SATURATED_TRNAS, "tRNAs to mutate", "saturate")
            return part

        return limits.whole_table(map(checked, self.while_wanted(parts)))


def _within_limits(vcf: Upload, per_sample: bool) -> Vcf:
    """Refuse a VCF with too many alleles or carriers. Counting them is far quicker than trying them."""
    summary, carriers = VcfSummary(), 0
    for alleles in read_vcf(vcf.file, summary, name=vcf.name, limit=limits.MAX_BYTES):
        at_most(summary.alleles, limits.MAX_ROWS, f"alleles in {vcf.name}", "vcf")
        if per_sample:
            carriers += int(alleles["carriers"].sum())
            at_most(carriers, limits.MAX_ROWS, f"carriers of the alleles in {vcf.name}", "per_sample")
    vcf.file.seek(0)
    return Vcf(vcf.file, vcf.name)


def _check_windows(batch: Batch, text_name: str | None) -> None:
    try:
        centre_sites(batch, text_name)
    except InputError as error:
        raise error.mended_by("centre") from None


class JobPrediction(Prediction):
    """A prediction that keeps its scored `genes`, so that every download comes from one search."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.model, job.options)
        self.job = job
        self.genes: list[Scored] = []
        self.observers.append(self.genes.append)

    def results(self, batches: Iterable[Batch], all_bases: bool = False) -> Iterator[Result]:
        # All batches are searched before the first is scored, so both ends of the run are watched.
        watch = self.job.while_wanted
        return watch(super().results(watch(batches), all_bases))
