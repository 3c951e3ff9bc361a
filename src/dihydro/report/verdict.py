"""An evaluation's result in a sentence or two."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from dihydro.report.metric_cells import cell, difference_cell, excludes_zero, metric_cell
from dihydro.training.evaluation.results import Evaluation

Row = Mapping[str, Any]


def verdict(evaluation: Evaluation) -> str:
    """Which recipe leads by MCC, and whether the interval of its lead excludes zero."""
    ranked = _ranked(evaluation, "mcc")
    if not ranked:
        return "The tested sites are all of one class, so there is no MCC to judge by."
    if len(ranked) == 1:
        return _alone(ranked[0])
    by_ranking = _ranked(evaluation, "auprc")
    leader_auprc, best = ranked[0]["auprc"], by_ranking[0]
    aside = (
        f" By AUPRC, which needs no threshold, {_name(best)} leads." if best["auprc"] > leader_auprc else ""
    )
    return _lead(evaluation, *ranked[:2]) + aside


def _ranked(evaluation: Evaluation, metric: str) -> list[dict[str, Any]]:
    return evaluation.metrics.drop_nulls(metric).sort(metric, descending=True, maintain_order=True).to_dicts()


def _alone(row: Row) -> str:
    low, high = row["mcc_low"], row["mcc_high"]
    shown = cell(row["mcc"], low, high)
    said = f"{_name(row)} reaches an MCC of {shown.value}"
    if low is None:
        return f"{said}; the tested sites are too closely related to give an interval."
    if not excludes_zero(low, high):
        meaning = "includes zero, so it may be no better than chance"
    else:
        meaning = f"excludes zero, so it is {'better' if low > 0 else 'worse'} than chance"
    return f"{said}; its 95% interval, {shown.interval}, {meaning}."


def _lead(evaluation: Evaluation, first: Row, second: Row) -> str:
    ahead, behind = (metric_cell(row, "mcc", [first, second], interval=False) for row in (first, second))
    if not ahead.marked:
        return f"{_name(first)} and {_name(second)} tie for the lead by MCC, at {ahead.value}."
    said = f"{_name(first)} leads by MCC, with {ahead.value} against {behind.value} for {_name(second)}"
    lead = difference_cell(_difference(evaluation, first["recipe"], second["recipe"]))
    if not lead.interval:
        return f"{said}; the tested sites are too closely related to give an interval."
    meaning = "excludes zero" if lead.marked else "includes zero, so the lead may be chance"
    return f"{said}; the 95% interval of the difference, {lead.interval}, {meaning}."


def _difference(evaluation: Evaluation, first: str, second: str) -> Row:
    """The MCC of `first` minus that of `second`. The table has each pair in one order only."""
    pair = [first, second]
    among = pl.col("recipe").is_in(pair) & pl.col("versus").is_in(pair)
    row = evaluation.differences.filter(among, metric="mcc").row(0, named=True)
    if row["recipe"] == first or row["low"] is None:
        return row
    return {"difference": -row["difference"], "low": -row["high"], "high": -row["low"]}


def _name(row: Row) -> str:
    """In quotes if it has several words, which would run into the sentence."""
    return f"“{row['recipe']}”" if " " in row["recipe"] else row["recipe"]
