"""Figures of the data and their features: two-sample logo, importances, IFS curve, t-SNE and violin."""

from collections import Counter
from collections.abc import Mapping, Sequence

import logomaker
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from dihydro.report.figures import (
    BLUE,
    COLOURS,
    COLUMN,
    GREEN,
    ORANGE,
    PAGE,
    VERMILION,
    Picture,
    canvas,
    label,
    line_style,
    picture,
)
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation.exploration import SIGNIFICANCE, FeatureView, enrichment
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.fitting.selection import IfsCurve

_LOGO_WINDOW = 41  # the longest that a published method sees
_CLASSES = ((0, "non-D", BLUE, "o"), (1, "D", VERMILION, "^"))


def logo_picture(data: Dataset) -> Picture:
    caption = (
        "Two-sample logo. Bases above the line are commoner around D than around other uridines, and those "
        f"below it rarer, by the letter's height. Only differences with p < {SIGNIFICANCE} (t-test) are "
        "drawn."
    )
    return picture("logo", caption, _logo, enrichment(data, min(data.window or _LOGO_WINDOW, _LOGO_WINDOW)))


def feature_pictures(view: FeatureView | None) -> list[Picture]:
    if view is None:
        return []
    features = f"the best features of {view.recipe}"
    ranked = f"Gain of {features}, and their count by encoder. No fold used this ranking."
    embedded = (
        f"t-SNE of {len(view.labels):,} sites on {features}. Those were chosen with these labels, so the "
        "classes look further apart than new sites would."
    )
    spread = (
        "The two t-SNE components in each class. Boxes span the quartiles, whiskers up to 1.5 times that."
    )
    return [
        picture("importances", ranked, _importances, view.importances),
        picture("tsne", embedded, _tsne, view),
        picture("violin", spread, _violin, view),
    ]


def ifs_picture(curves: Mapping[str, Sequence[IfsCurve]]) -> Picture:
    caption = (
        "Incremental feature selection: cross-validated MCC inside the training data, with the best 1, 2, 3… "
        "features. Where there are several folds, the line is their mean and the band their range."
    )
    return picture("ifs", caption, _ifs, curves)


def _logo(differences: Floats) -> Figure:
    figure, axes = canvas(PAGE, 2.5)
    half = len(differences) // 2
    table = pd.DataFrame(100 * differences, range(-half, half + 1), list("ACGU"))
    if differences.any():
        colours = {"A": GREEN, "C": BLUE, "G": ORANGE, "U": VERMILION}
        logomaker.Logo(table, ax=axes, color_scheme=colours, flip_below=False, vpad=0.04, width=0.9)
    else:
        axes.text(0.5, 0.75, "No base differs between the classes", ha="center", transform=axes.transAxes)
        axes.axhline(0, color="black", linewidth=0.5)
    axes.axvspan(-0.5, 0.5, color="#EEEEEE", linewidth=0, zorder=-5)
    axes.text(0, 0, "U", ha="center", va="center", weight="bold", bbox={"color": "#EEEEEE", "pad": 0.5})
    reach = 1.05 * max(np.abs(table).sum(axis=1).max() / 2, table.clip(lower=0).sum(axis=1).max(), 1)
    axes.set(xlim=(-half - 0.6, half + 0.6), ylim=(-reach, reach))
    axes.set(xlabel="Position from the uridine", ylabel="Depleted  ←  % points  →  Enriched")
    axes.xaxis.set_major_locator(MaxNLocator(25, integer=True, steps=[1, 2, 5, 10]))
    return figure


def _importances(importances: Mapping[str, float]) -> Figure:
    figure = Figure((PAGE, 3.3))
    bars, tally = figure.subplots(1, 2, width_ratios=[5, 1])
    encoders = [name.partition("_")[0] for name in importances]
    counts = dict(Counter(encoders).most_common())
    colours = {encoder: COLOURS[index % len(COLOURS)] for index, encoder in enumerate(counts)}
    bars.bar(list(importances), list(importances.values()), color=[colours[each] for each in encoders])
    bars.set(ylabel="Share of total gain", xlim=(-0.8, len(importances) - 0.2))
    bars.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    tally.bar_label(tally.bar(list(counts), list(counts.values()), color=list(colours.values())), padding=1)
    tally.set(ylabel="Features", xlim=(-0.8, len(counts) - 0.2))
    tally.yaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in (bars, tally):
        axes.tick_params(axis="x", labelrotation=90, labelsize=7, length=0)
    return figure


def _ifs(curves: Mapping[str, Sequence[IfsCurve]]) -> Figure:
    figure, axes = canvas()
    for index, (name, folds) in enumerate(curves.items()):
        sizes = [point["features"] for point in folds[0]]
        values = np.array([[point["mcc"] for point in curve] for curve in folds])
        mean, style = values.mean(axis=0), line_style(index)
        best = int(mean.argmax())
        axes.fill_between(
            sizes, values.min(axis=0), values.max(axis=0), color=style["color"], alpha=0.15, lw=0
        )
        axes.plot(sizes, mean, label=f"{label(name)} (best with {sizes[best]})", **style)
        axes.plot(sizes[best], mean[best], "o", color=style["color"], markerfacecolor="white", markersize=5)
    axes.set(xlabel="Number of features", ylabel="MCC")
    if axes.get_xlim()[1] > 100:  # the curve's rise would be squeezed against the axis
        axes.set_xscale("log")
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside lower center")
    return figure


def _tsne(view: FeatureView) -> Figure:
    figure, axes = canvas(COLUMN, 3.3)
    for value, name, colour, marker in _CLASSES:
        x, y = view.points[view.labels == value].T
        axes.scatter(x, y, s=9, c=colour, marker=marker, alpha=0.75, linewidths=0, label=f"{name} ({len(x)})")
    axes.set(xlabel="t-SNE component 1", ylabel="t-SNE component 2")
    figure.legend(loc="outside lower center", ncols=2, markerscale=1.6)
    return figure


def _violin(view: FeatureView) -> Figure:
    """The paper shows the first component alone, but which of the two parts the classes is chance."""
    figure = Figure((COLUMN, 3.3))
    for component, axes in enumerate(figure.subplots(1, 2)):
        for value, _, colour, _ in _CLASSES:
            values = view.points[view.labels == value, component]
            shape = axes.violinplot(values, [value], widths=0.85, showextrema=False)
            shape["bodies"][0].set(facecolor=colour, alpha=0.45)
            axes.boxplot(
                values,
                positions=[value],
                widths=0.14,
                showfliers=False,
                showcaps=False,
                patch_artist=True,
                boxprops={"facecolor": colour, "linewidth": 0.7},
                medianprops={"color": "white", "linewidth": 1.2},
            )
        axes.set_xticks([0, 1], [name for _, name, _, _ in _CLASSES])
        axes.set(ylabel=f"t-SNE component {component + 1}", xlim=(-0.6, 1.6))
    return figure
