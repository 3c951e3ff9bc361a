"""Figures of held-out scores: ROC, precision-recall, calibration, and metrics with their intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from dihydro.report.figures import COLUMN, GREY, PAGE, canvas, label, line_style, marker_style
from dihydro.training.datasets.labelled_sites import Labels
from dihydro.training.evaluation.metrics import Floats, calibration, measure

Scored = Mapping[str, tuple[Labels, Floats]]

_LEGEND_ROW = 0.155  # inches


def roc(scored: Scored) -> Figure:
    figure, axes = _unit_square(len(scored), "False positive rate (1 − Sp)", "True positive rate (Sn)")
    axes.axline((0, 0), (1, 1), color=GREY, linewidth=0.6)
    for index, (name, (labels, scores)) in enumerate(scored.items()):
        text = f"{label(name)} (AUC {measure(labels, scores)['auc']:.3f})"
        axes.plot(*roc_curve(labels, scores)[:2], label=text, **line_style(index))
    figure.legend(loc="outside lower center")
    return figure


def precision_recall(scored: Scored) -> Figure:
    figure, axes = _unit_square(len(scored), "Recall (Sn)", "Precision")
    for index, (name, (labels, scores)) in enumerate(scored.items()):
        precision, recall, _ = precision_recall_curve(labels, scores, drop_intermediate=True)
        text = f"{label(name)} (AUPRC {measure(labels, scores)['auprc']:.3f})"
        axes.plot(recall, precision, drawstyle="steps-post", label=text, **line_style(index))
    axes.axhline(float(labels.mean()), color=GREY, linewidth=0.6)
    figure.legend(loc="outside lower center")
    return figure


def reliability(scored: Scored) -> Figure:
    figure, axes = _unit_square(len(scored), "Mean score", "Share that is D")
    axes.axline((0, 0), (1, 1), color=GREY, linewidth=0.6)
    for index, (name, (labels, scores)) in enumerate(scored.items()):
        means, shares, sizes = calibration(labels, scores)
        text = f"{label(name)} (error {np.average(abs(means - shares), weights=sizes):.3f})"
        axes.plot(means, shares, label=text, linewidth=0.9, **line_style(index) | marker_style(index))
    figure.legend(loc="outside lower center")
    return figure


def mcc_by_lineage(table: pl.DataFrame) -> Figure:
    """MCC with its interval: a band for each lineage, and in it a mark for each recipe."""
    bands, names = (table[column].unique(maintain_order=True).to_list() for column in ("lineage", "recipe"))
    height = len(bands) * (0.14 + 0.085 * len(names)) + 0.6 + _LEGEND_ROW * -(-len(names) // 3)
    figure, axes = canvas(PAGE, height)
    for index, name in enumerate(names):
        part = table.filter(recipe=name)
        heights = (
            np.array([bands.index(value) for value in part["lineage"]]) + (index + 1) / (len(names) + 1) - 0.5
        )
        style = marker_style(index)
        axes.hlines(heights, part["mcc_low"].to_numpy(), part["mcc_high"].to_numpy(), style["color"], lw=0.9)
        axes.plot(part["mcc"], heights, linestyle="", label=label(name), **style)
    for band in range(0, len(bands), 2):
        axes.axhspan(band - 0.5, band + 0.5, color="#F2F2F2", linewidth=0, zorder=0)
    axes.set_yticks(range(len(bands)), map(label, bands))
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel="MCC", ylim=(len(bands) - 0.5, -0.5))
    axes.set_xlim(right=min(axes.get_xlim()[1], 1.01))
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def sweep(lengths: Sequence[int], accuracies: Mapping[str, Sequence[float]]) -> Figure:
    figure, axes = canvas(COLUMN, 2.6 + _LEGEND_ROW * len(accuracies))
    for index, (name, values) in enumerate(accuracies.items()):
        axes.plot(lengths, values, label=name, **line_style(index) | marker_style(index))
    axes.set(xlabel="Window length (nt)", ylabel="Accuracy", xticks=lengths)
    figure.legend(loc="outside lower center")
    return figure


def _unit_square(entries: int, x: str, y: str) -> tuple[Figure, Axes]:
    """Axes from 0 to 1, with room below for a legend, where it can hide no curve."""
    figure, axes = canvas(COLUMN, 3.4 + _LEGEND_ROW * entries)
    axes.set(xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure, axes
