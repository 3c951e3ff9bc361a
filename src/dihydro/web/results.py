"""Run what the form asks for, and make the report to show and the files to download."""

import re
from typing import NamedTuple

import polars as pl
from markupsafe import Markup

from dihydro.drawing.svg import shorten
from dihydro.errors import LimitError
from dihydro.prediction.organism_table import organism_table
from dihydro.report.sites import SiteReport
from dihydro.report.variants import VariantReport
from dihydro.sequences import Batch
from dihydro.web.comparison import compare_models, comparison_section
from dihydro.web.downloads import File
from dihydro.web.jobs import Job, JobPrediction
from dihydro.web.limits import whole_table

_LONGEST_STEM = 60  # keeps a download's whole name short enough for any file system
_EXTENSIONS = re.compile(r"(\.[a-z]\w{0,6})?(\.(gz|bgz|bz2|xz|zst|zip))?$", re.IGNORECASE)


class Outcome(NamedTuple):
    title: str  # names the input
    body: Markup
    files: dict[str, File]  # by name


def sites(job: Job, compare: bool) -> Outcome:
    run = JobPrediction(job)
    batches = job.read(run.summary.read)
    comparison = compare_models(job, batches) if compare else None
    report = SiteReport(run, job.model, [each.name for each in job.uploads.inputs], job.alphabet)
    table = whole_table(report.listed(batches), "list")
    extra = [] if comparison is None else [comparison_section(comparison, report)]

    files = {
        f"sites.{format}": File(format.upper(), table, format) for format in ("tsv", "csv", "bed", "gff3")
    }
    if len(mature := pl.concat(map(run.as_fasta, run.genes))):
        files["trnas.fa"] = File("FASTA", mature, "fasta", "The mature tRNAs, with each call written as D")
    if not job.options.centre:  # these two need a score for every uridine of a tRNA
        if run.summary.counts.trnas:
            files["per-base.tsv"] = _per_base(job, run)
        table = organism_table(run.summary.organisms, run.summary.tally.positions)
        explained = "Each organism’s lineage, its enzymes and its D at each position"
        files["organisms.tsv"] = File("Organisms", table, "tsv", explained)
    if comparison is not None:
        files["comparison.tsv"] = File("Comparison", comparison, "tsv")
    files["report.html"] = File("Report", report.page(extra).encode(), "html")
    return _named(job, batches, run.summary.read.records, report.body(extra), files)


def _per_base(job: Job, run: JobPrediction) -> File:
    """Make the table of bases. If it is past a limit, only its download is refused, and not the result."""
    file = File("Per base", b"", "tsv", "Each base of each mature tRNA, with its Sprinzl number and score")
    try:
        return file._replace(content=job.bases_table(run, run.genes))
    except LimitError as error:
        return file._replace(refusal=error.reason)


def variants(job: Job, change: str | None, saturate: bool, per_sample: bool) -> Outcome:
    run = job.variant_run(change, saturate, per_sample)
    batches = job.read(run.summary.read)
    report = VariantReport(run, job.model, [each.name for each in job.uploads.inputs], job.alphabet)
    table = job.effects_table(run, report.listed(job.while_wanted(batches)))
    files = {f"variants.{format}": File(format.upper(), table, format) for format in ("tsv", "csv")}
    files["variants.html"] = File("Report", report.page().encode(), "html")
    return _named(job, batches, run.summary.read.records, report.body(), files)


def _named(job: Job, batches: list[Batch], records: int, body: Markup, files: dict[str, File]) -> Outcome:
    """Name the result and its downloads after the first file or, for pasted text, the first record."""
    first, *others = job.uploads.inputs
    if first.is_file:
        title, stem, more = first.name, _EXTENSIONS.sub("", first.name), len(others)
    else:
        title = stem = batches[0].ids[0]
        more = records - 1
    details = f" and {more:,} more" * bool(more)
    if vcf := job.uploads.vcf:  # two patients share a reference
        details += f" with {_EXTENSIONS.sub('', vcf.name)[:_LONGEST_STEM]}"
    if job.options.enzymes is not None:
        details += f" having {', '.join(job.options.enzymes) or 'no Dus'}"
    if job.options.without:
        details += f" without {', '.join(job.options.without)}"
    prefix = re.sub(r"[^\w.]+", "-", stem[:_LONGEST_STEM] + details.replace(",", "")).strip("-.") or "dihydro"
    named = {f"{prefix}-{name}": file for name, file in files.items()}
    return Outcome(shorten(title, _LONGEST_STEM) + details, body, named)
