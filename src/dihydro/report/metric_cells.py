"""Metrics as a reader sees them: what each means, and its figures with as many digits as they need."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

_USUAL_DIGITS = 3
_MOST_DIGITS = 6  # as in the TSV files


class Meaning(NamedTuple):
    heading: str
    brief: str  # stands under the heading of every table
    full: str


MEANINGS = {
    "mcc": Meaning(
        "MCC",
        "calls overall",
        "Matthews correlation of the calls with the truth: 1 is perfect and 0 is chance. It stays fair when "
        "D is rare, so it decides the lead.",
    ),
    "sn": Meaning("Sn", "D found", "Sensitivity, or recall: the share of D sites that are called."),
    "sp": Meaning(
        "Sp", "non-D left uncalled", "Specificity: the share of other uridines that are not called."
    ),
    "precision": Meaning("Precision", "calls that are right", "The share of the calls of D that are right."),
    "f1": Meaning("F1", "Sn with precision", "The harmonic mean of sensitivity and precision."),
    "acc": Meaning(
        "Acc",
        "all sites right",
        "Accuracy: the share of all sites that are judged rightly. It flatters where D is rare.",
    ),
    "auc": Meaning(
        "AUC",
        "D ranked over non-D",
        "Area under the ROC curve: the chance that a D scores more than another uridine. 0.5 is chance.",
    ),
    "auprc": Meaning(
        "AUPRC",
        "precision, averaged",
        "Area under the precision-recall curve. Like AUC it needs no threshold. Chance is the share of D.",
    ),
}


class Cell(NamedTuple):
    value: str
    interval: str = ""
    marked: bool = False


def spell(value: float | None, digits: int = _USUAL_DIGITS, signed: bool = False) -> str:
    if value is None:
        return "–"
    if round(value, digits) == 0:
        return f"{0:.{digits}f}"
    return f"{value:{'+' if signed else ''}.{digits}f}".replace("-", "−")


def digits_for(pairs: Iterable[tuple[float | None, float | None]]) -> int:
    """The fewest digits at which the two numbers of each pair read differently, if they differ."""
    known = [(a, b) for a, b in pairs if a is not None and b is not None]
    differing = [(a, b) for a, b in known if round(a, _MOST_DIGITS) != round(b, _MOST_DIGITS)]
    enough = (
        digits
        for digits in range(_USUAL_DIGITS, _MOST_DIGITS)
        if all(round(a, digits) != round(b, digits) for a, b in differing)
    )
    return next(enough, _MOST_DIGITS)


def cell(value: float | None, low: float | None, high: float | None, rival: float | None = None) -> Cell:
    """Spell a figure and its interval with enough digits to tell them from 0, 1, each other and `rival`."""
    bounds = [(number, bound) for number in (value, low, high) for bound in (0, 1)]
    digits = digits_for([(low, high), (value, rival), *bounds])
    return Cell(spell(value, digits), _interval(low, high, digits))


def difference_cell(row: Mapping[str, Any]) -> Cell:
    """Spell a row of `Evaluation.differences`, and mark it if its interval excludes zero."""
    value, low, high = row["difference"], row["low"], row["high"]
    digits = digits_for([(low, high), (value, 0), (low, 0), (high, 0)])
    marked = low is not None and excludes_zero(low, high)
    return Cell(spell(value, digits, signed=True), _interval(low, high, digits, signed=True), marked)


def _interval(low: float | None, high: float | None, digits: int, signed: bool = False) -> str:
    start, end = spell(low, digits, signed), spell(high, digits, signed)
    if low is None:
        return ""
    return f"just {start}" if start == end else f"{start} to {end}"


def excludes_zero(low: float, high: float) -> bool:
    return round(low, _MOST_DIGITS) > 0 or round(high, _MOST_DIGITS) < 0


def metric_cell(
    row: Mapping[str, Any], metric: str, rivals: Sequence[Mapping[str, Any]], interval: bool
) -> Cell:
    """One metric of a row of metrics. It is marked if it is the best of `rivals`, and not all of them tie."""
    value = row.get(metric)
    values = {round(each[metric], _MOST_DIGITS) for each in rivals if each.get(metric) is not None}
    ranked = sorted(values, reverse=True)
    contested = value is not None and len(ranked) > 1
    best = contested and round(value or 0, _MOST_DIGITS) == ranked[0]
    rival = ranked[1 if best else 0] if contested else None
    low, high = (row.get(f"{metric}_{end}") if interval else None for end in ("low", "high"))
    return cell(value, low, high, rival)._replace(marked=best)


def count_cell(row: Mapping[str, Any], counts: Sequence[str], rivals: Sequence[Mapping[str, Any]]) -> Cell:
    """The sum of some counts of wrong calls. It is marked if it is the least of `rivals`, and not all tie."""
    total, totals = sum(row[key] for key in counts), {sum(each[key] for key in counts) for each in rivals}
    return Cell(f"{total:,}", marked=len(totals) > 1 and total == min(totals))


def published_cell(row: Mapping[str, Any], metric: str, rivals: Sequence[Mapping[str, Any]]) -> Cell:
    """As `metric_cell`, with no more digits than the paper gives, which for an MCC or an AUC may be two."""
    shown = metric_cell(row, metric, rivals, interval=False)
    column = [each[metric] for each in rivals if metric in each]
    if metric in ("mcc", "auc") and all(value == round(value, 2) for value in column):
        return shown._replace(value=spell(row.get(metric), 2))
    return shown
