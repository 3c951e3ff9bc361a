"""A table of the bundled models' scores, at each site that any of them would list."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl
from markupsafe import Markup

from dihydro.models.bundled import BUNDLED
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.runs import Prediction
from dihydro.report.sections import Section
from dihydro.report.sites import SiteReport
from dihydro.sequences import Batch
from dihydro.web.html import render
from dihydro.web.jobs import Job
from dihydro.web.limits import MAX_COMPARED_BASES, at_most, whole_table

_BEFORE_SCORES = ("sequence_id", "position", "strand", "trna", "sprinzl")
_AFTER_SCORES = ("enzyme", "gene", "lineage", "source", "isotype", "organism")


def compare_models(job: Job, batches: list[Batch]) -> pl.DataFrame:
    """Give a column of scores for each model, and in `called_by` the number of models that call the site."""
    bases = sum(len(batch.bases[batch.core]) for batch in batches)
    at_most(bases, MAX_COMPARED_BASES, "bases to compare the models on", "compare")
    scores, options = pl.col(BUNDLED), job.options
    if options.top:
        listed = scores.rank("ordinal", descending=True) <= options.top
    else:
        listed = scores >= options.least_score
    table = pl.concat(_side_by_side(job, batches)).filter(pl.any_horizontal(listed))
    return whole_table([table], "compare")


def _side_by_side(job: Job, batches: list[Batch]) -> Iterator[pl.DataFrame]:
    """Score the same uridines with each model, and join the scores into one table."""
    # With no threshold, every model lists the same sites in the same order, so no key is needed to join them.
    options = replace(job.options, all_sites=not job.options.centre, min_score=None, top=None)
    runs = [job.while_wanted(Prediction(name, options).results(batches)) for name in BUNDLED]
    for results in zip(*runs, strict=True):
        scores = [result.sites["score"].alias(name) for name, result in zip(BUNDLED, results, strict=True)]
        called_by = pl.sum_horizontal(pl.col(BUNDLED) >= CALL_THRESHOLD).alias("called_by")
        enzyme = pl.coalesce(result.sites["enzyme"] for result in results)  # named only where one calls
        table = results[0].sites.hstack(scores).with_columns(enzyme=enzyme)
        yield table.select(*_BEFORE_SCORES, *BUNDLED, called_by, *_AFTER_SCORES)


def comparison_section(table: pl.DataFrame, report: SiteReport) -> Section:
    html = render(
        "comparison.html",
        options=report.run.options,
        calls={name: (table[name] >= CALL_THRESHOLD).sum() for name in BUNDLED},
        called=(table["called_by"] > 0).sum(),
        unanimous=(table["called_by"] == len(BUNDLED)).sum(),
        table=report.table(table) if len(table) else None,
    )
    return Section("comparison", "Three models", Markup(html))
