from dataclasses import replace

import numpy as np
import pytest

from dihydro.report.metric_cells import cell, difference_cell, metric_cell
from dihydro.report.verdict import verdict
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation import make_split
from dihydro.training.evaluation.results import Evaluation, HeldOut

LABELS = np.arange(100) % 2
FLANKS = np.random.default_rng(0).choice(list("ACGU"), (100, 40))
SPLIT = make_split(Dataset.of_windows(["".join([*row[:20], "U", *row[20:]]) for row in FLANKS], LABELS))


def evaluated(**scores):
    return Evaluation(SPLIT, [], {name: HeldOut(values) for name, values in scores.items()})


def wrong_at(sites):
    return np.where(np.isin(np.arange(100), sites), 1.0 - LABELS, LABELS)


def said(**wrong_calls):
    """Give the verdict on predictors that each get their first so many sites wrong."""
    return verdict(evaluated(**{name: wrong_at(range(count)) for name, count in wrong_calls.items()}))


@pytest.mark.parametrize(
    ("wrong_calls", "start", "end"),
    [
        ({"a": 10}, "a reaches an MCC of 0.800;", "excludes zero, so it is better than chance."),
        ({"a": 50}, "a reaches an MCC of 0.000;", "includes zero, so it may be no better than chance."),
        ({"a": 90}, "a reaches an MCC of −0.800;", "worse than chance."),
        ({"a": 30, "b": 10, "c": 40}, "b leads by MCC, with 0.800 against 0.400 for a;", "excludes zero."),
        ({"a": 10, "b": 12}, "No clear lead by MCC, with 0.800 for a and 0.760 for b;", "includes zero."),
        ({"a": 10, "b": 10}, "No clear lead by MCC, with 0.800 for a and 0.800 for b;", "includes zero."),
    ],
)
def test_the_verdict_names_the_leader_and_says_if_the_lead_is_sure(wrong_calls, start, end):
    assert said(**wrong_calls).startswith(start)
    assert said(**wrong_calls).endswith(end)


def test_the_interval_of_a_lead_is_the_same_in_either_order():
    assert said(a=30, b=10) == said(b=10, a=30)
    assert "difference, +0." in said(a=30, b=10)


def test_a_leader_must_be_ahead_of_every_other_recipe():
    # The errors of b include those of a, which narrows their interval. Those of c lie elsewhere.
    scores = {"a": wrong_at(range(20)), "b": wrong_at(range(26)), "c": wrong_at(range(72, 100))}
    assert verdict(evaluated(a=scores["a"], b=scores["b"])).startswith("a leads")
    assert verdict(evaluated(**scores)).startswith("No clear lead by MCC, with 0.600 for a and 0.440 for c;")


def test_auprc_is_mentioned_only_if_its_interval_excludes_zero():
    cautious = 0.1 + 0.3 * LABELS  # ranks perfectly, but calls nothing
    narrow = evaluated(a=wrong_at([1]), b=cautious)
    assert narrow.metrics["auprc"][0] < narrow.metrics["auprc"][1]
    assert "AUPRC" not in verdict(narrow)
    wide = verdict(evaluated(a=wrong_at(range(20)), b=cautious))
    assert wide.startswith("a leads by MCC") and "no threshold, b is ahead of a;" in wide


def test_without_an_interval_nothing_leads():
    one_family = replace(SPLIT, groups=np.zeros_like(SPLIT.groups))
    held_out = {"a": HeldOut(wrong_at([])), "b": HeldOut(wrong_at(range(40)))}
    text = verdict(Evaluation(one_family, [], held_out))
    assert text.startswith("No clear lead") and text.endswith("too closely related to give an interval.")


def test_figures_get_the_digits_that_tell_them_apart():
    assert cell(0.837, 0.8, 0.87)[:2] == ("0.837", "0.800 to 0.870")
    assert cell(0.9902, 0.9901, 0.9904)[:2] == ("0.9902", "0.9901 to 0.9904")
    assert cell(0.9998, None, None).value == "0.9998"
    assert cell(-1e-12, None, None).value == "0.000"
    assert difference_cell({"difference": 0.04, "low": 0.0003, "high": 0.09}) == (
        "+0.0400",
        "+0.0003 to +0.0900",
        True,
    )
    assert difference_cell({"difference": 0.04, "low": 1e-12, "high": 0.09})[1:] == ("0.000 to +0.090", False)


def test_the_best_is_marked_and_reads_higher_unless_all_tie():
    rows = [{"auc": 0.9001, "sp": 1.0}, {"auc": 0.9003, "sp": 1.0}, {"auc": None, "sp": 1.0}]
    shown = [metric_cell(row, "auc", rows, interval=False) for row in rows]
    assert [(each.value, each.marked) for each in shown] == [
        ("0.9001", False),
        ("0.9003", True),
        ("–", False),
    ]
    assert not metric_cell(rows[0], "sp", rows, interval=False).marked
