"""Do what the form asks: a report to show, and the files to download."""

import re
from typing import NamedTuple

import polars as pl
from markupsafe import Markup

from dihydro.drawing.svg import shorten
from dihydro.report.sites import SiteReport
from dihydro.report.variants import VariantReport
from dihydro.sequences import Batch
from dihydro.web.comparison import compare_models, comparison_section
from dihydro.web.downloads import File
from dihydro.web.jobs import Job, JobPrediction
from dihydro.web.limits import whole_table

_LONGEST_STEM = 60  # with the rest of a name, within what any file system takes
_EXTENSIONS = re.compile(r"(\.[a-z]\w{0,6})?(\.(gz|bgz|bz2|xz|zst|zip))?$", re.IGNORECASE)


class Outcome(NamedTuple):
    title: str  # what it was made from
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
    if len(mature := pl.concat(run.mature)):
        files["trnas.fa"] = File("FASTA", mature, "fasta")
    if comparison is not None:
        files["comparison.tsv"] = File("Comparison", comparison, "tsv")
    files["report.html"] = File("Report", report.page(extra).encode(), "html")
    return _named(job, batches, run.summary.read.records, report.body(extra), files)


def variants(job: Job, change: str | None, saturate: bool) -> Outcome:
    run = job.variant_run(change, saturate)
    batches = job.read(run.summary.read)
    report = VariantReport(run, job.model, [each.name for each in job.uploads.inputs], job.alphabet)
    table = job.effects_table(run, report.listed(job.while_wanted(batches)))
    files = {f"variants.{format}": File(format.upper(), table, format) for format in ("tsv", "csv")}
    files["variants.html"] = File("Report", report.page().encode(), "html")
    return _named(job, batches, run.summary.read.records, report.body(), files)


def _named(job: Job, batches: list[Batch], records: int, body: Markup, files: dict[str, File]) -> Outcome:
    """After the first file or, for pasted text, the first record."""
    first, *others = job.uploads.inputs
    if first.is_file:
        title, stem, more = first.name, _EXTENSIONS.sub("", first.name), len(others)
    else:
        title = stem = batches[0].ids[0]
        more = records - 1
    details = f" and {more:,} more" * bool(more)
    if vcf := job.uploads.vcf:  # two patients share a reference
        details += f" with {_EXTENSIONS.sub('', vcf.name)[:_LONGEST_STEM]}"
    if job.options.without:
        details += f" without {', '.join(job.options.without)}"
    prefix = re.sub(r"[^\w.]+", "-", stem[:_LONGEST_STEM] + details.replace(",", "")).strip("-.") or "dihydro"
    named = {f"{prefix}-{name}": file for name, file in files.items()}
    return Outcome(shorten(title, _LONGEST_STEM) + details, body, named)
