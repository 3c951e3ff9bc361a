"""An evaluation's result in a sentence or two."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from dihydro.report.metric_cells import cell, difference_cell, digits_for, excludes_zero, spell
from dihydro.training.evaluation.results import Evaluation

Row = Mapping[str, Any]

_NO_INTERVAL = "the tested sites are too closely related to give an interval"


def verdict(evaluation: Evaluation) -> str:
    """Say which recipe leads by MCC, if the paired intervals put one ahead of all the others."""
    ranked = _ranked(evaluation, "mcc")
    if not ranked:
        return "The tested sites are all of one class, so there is no MCC to judge by."
    if len(ranked) == 1:
        return _alone(ranked[0])
    return _by_mcc(evaluation, ranked) + _by_auprc(evaluation, ranked[0])


def _ranked(evaluation: Evaluation, metric: str) -> list[dict[str, Any]]:
    return evaluation.metrics.drop_nulls(metric).sort(metric, descending=True, maintain_order=True).to_dicts()


def _alone(row: Row) -> str:
    low, high = row["mcc_low"], row["mcc_high"]
    shown = cell(row["mcc"], low, high)
    said = f"{_name(row)} reaches an MCC of {shown.value}"
    if low is None:
        return f"{said}; {_NO_INTERVAL}."
    if not excludes_zero(low, high):
        meaning = "includes zero, so it may be no better than chance"
    else:
        meaning = f"excludes zero, so it is {'better' if low > 0 else 'worse'} than chance"
    return f"{said}; its 95% interval, {shown.interval}, {meaning}."


def _by_mcc(evaluation: Evaluation, ranked: list[dict[str, Any]]) -> str:
    best, *others = ranked
    close = [row for row in others if not _is_ahead(_difference(evaluation, "mcc", best, row))]
    rival = (close or others)[0]
    digits = digits_for([(best["mcc"], rival["mcc"]), (best["mcc"], 1)])
    higher, lower = (spell(row["mcc"], digits) for row in (best, rival))
    if close:
        said = f"No clear lead by MCC, with {higher} for {_name(best)} and {lower} for {_name(rival)}"
    else:
        said = f"{_name(best)} leads by MCC, with {higher} against {lower} for {_name(rival)}"
    return f"{said}; {_interval(_difference(evaluation, 'mcc', best, rival))}."


def _by_auprc(evaluation: Evaluation, best_by_mcc: Row) -> str:
    """Add a sentence only if AUPRC clearly prefers another recipe."""
    best = _ranked(evaluation, "auprc")[0]
    if best["recipe"] == best_by_mcc["recipe"]:
        return ""
    difference = _difference(evaluation, "auprc", best, best_by_mcc)
    if not _is_ahead(difference):
        return ""
    said = f"By AUPRC, which needs no threshold, {_name(best)} is ahead of {_name(best_by_mcc)}"
    return f" {said}; {_interval(difference)}."


def _difference(evaluation: Evaluation, metric: str, first: Row, second: Row) -> Row:
    """Give the metric of `first` minus that of `second`. The table has each pair in one order only."""
    pair = [first["recipe"], second["recipe"]]
    among = pl.col("recipe").is_in(pair) & pl.col("versus").is_in(pair)
    row = evaluation.differences.filter(among, metric=metric).row(0, named=True)
    if row["recipe"] == first["recipe"] or row["low"] is None:
        return row
    return {"difference": -row["difference"], "low": -row["high"], "high": -row["low"]}


def _is_ahead(difference: Row) -> bool:
    return difference_cell(difference).marked and difference["low"] > 0


def _interval(difference: Row) -> str:
    shown = difference_cell(difference)
    if not shown.interval:
        return _NO_INTERVAL
    meaning = "excludes" if shown.marked else "includes"
    return f"the 95% interval of the difference, {shown.interval}, {meaning} zero"


def _name(row: Row) -> str:
    """Quote a name of several words, which would otherwise run into the sentence."""
    return f"“{row['recipe']}”" if " " in row["recipe"] else row["recipe"]
