"""The folder that `dihydro evaluate` writes: tables, figures and a page that explains them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from dihydro.formats.read_summary import counted
from dihydro.report import figures_scores, metric_cells
from dihydro.report.figures import Picture, figure_files, picture
from dihydro.report.figures_features import feature_pictures, ifs_picture, logo_picture
from dihydro.report.folder import tsv, write_folder
from dihydro.report.html import render
from dihydro.report.verdict import verdict
from dihydro.training.evaluation.exploration import feature_view
from dihydro.training.evaluation.metrics import RESAMPLES
from dihydro.training.evaluation.results import Evaluation
from dihydro.training.recipes import Recipe
from dihydro.training.splits.split import NEVER_TESTED, Split

_FEWEST_GROUPS = 20  # with fewer, a bootstrap's intervals are clearly too narrow
_TABLES = ("metrics", "differences", "by-species", "by-lineage", "by-resemblance", "predictions")
SCORE_FIGURES = ("roc", "precision-recall", "calibration", "by-lineage")
DATA_FIGURES = ("logo", "importances", "tsne", "violin", "ifs")
FILES = ("report.html", *(f"{name}.tsv" for name in _TABLES), *figure_files(*SCORE_FIGURES, *DATA_FIGURES))

_PROTOCOLS = {
    "family": "{folds} folds that keep each family of similar sequences together",
    "genus": "{folds} folds that keep each genus together",
    "kfold": "{folds} random folds, with no regard to similarity",
    "jackknife": "each of {folds:,} records left out in turn, with no regard to similarity",
    "test": "trained once, and scored on separate test data",
}


def write_evaluation(evaluation: Evaluation, folder: str | Path, inputs: Iterable[object] = ()) -> None:
    """Write `FILES`, less the figures that do not apply. `inputs` are files that must not be replaced."""
    performance, description = score_pictures(evaluation), _data_pictures(evaluation)
    page = render(
        "evaluation.html",
        evaluation=evaluation,
        protocol=describe_protocol(evaluation.split),
        verdict=verdict(evaluation),
        notes=notes(evaluation),
        untested=int((evaluation.split.folds == NEVER_TESTED).sum()),
        together=any(each.scores_together is not None for each in evaluation.held_out.values()),
        fitted_here=any(each.kind != "scores" for each in evaluation.recipes),
        cells=metric_cells,
        resamples=RESAMPLES,
        performance=performance,
        description=description,
    )
    files = {f"{name}.tsv": tsv(table_of(evaluation, name)) for name in _TABLES}
    for each in (*performance, *description):
        files |= each.files()
    write_folder(folder, files | {"report.html": page.encode()}, inputs)


def table_of(evaluation: Evaluation, stem: str) -> pl.DataFrame:
    """The table that is written to the file with this stem."""
    return getattr(evaluation, stem.replace("-", "_"))


def describe_protocol(split: Split) -> str:
    return _PROTOCOLS[split.protocol].format(folds=len(split))


def notes(evaluation: Evaluation) -> list[str]:
    """What a reader must know before quoting the figures."""
    split, sites = evaluation.split, evaluation.sites
    said = []
    if outside := [each.name for each in evaluation.recipes if each.kind == "scores"]:
        said.append(
            f"The scores of {', '.join(outside)} were made elsewhere. dihydro cannot check how they were "
            "trained: the comparison is fair only if no site, nor its relatives, played a part in fitting or "
            "choosing the model that scored it."
        )
    if resembling := int(sites["resembles_training"].sum()):
        said.append(
            f"{resembling:,} of the {len(sites):,} tested sites ({resembling / len(sites):.0%}) lie in "
            f"sequences that resemble their training data ({split.likeness}); by-resemblance.tsv measures "
            "the rest alone."
        )
    if split.withheld:
        shares = [withheld.sum() / (split.folds != fold).sum() for fold, withheld in split.withheld.items()]
        kin = "of the genera that" if split.protocol == "genus" else "like those that"
        said.append(
            f"Each fold left out of training the other sequences {kin} it tests: "
            f"{sum(shares) / len(split):.1%} of its training sequences, on average."
        )
    if (groups := sites["group"].n_unique()) < _FEWEST_GROUPS:
        said.append(
            f"The tested sites form only {counted(groups, 'independent group')}, too few for reliable "
            "intervals."
        )
    if sites["label"].n_unique() == 1:
        said.append("The tested sites are all of one class, so most metrics are undefined.")
    return said


def score_pictures(evaluation: Evaluation, prefix: str = "") -> list[Picture]:
    """ROC, precision-recall and calibration, and MCC by lineage where several have one."""
    if np.ptp(evaluation.labels) == 0:
        return []
    scored = {name: (evaluation.labels, scores) for name, scores in evaluation.scores.items()}
    drawings = {
        "roc": ("ROC curves of the held-out scores, pooled. The diagonal is chance.", figures_scores.roc),
        "precision-recall": (
            "Precision against recall. The flat line is chance.",
            figures_scores.precision_recall,
        ),
        "calibration": (
            "Calibration by tenths of the score, with sparse ones joined. Scores that are true "
            "probabilities lie on the diagonal; the error is the mean distance from it, over sites.",
            figures_scores.reliability,
        ),
    }
    pictures = [picture(prefix + name, caption, draw, scored) for name, (caption, draw) in drawings.items()]
    lineages = evaluation.by_lineage.drop_nulls(["lineage", "mcc"])
    if lineages["lineage"].n_unique() > 1:
        caption = "MCC by lineage, with 95% intervals. A lineage with only one class has no MCC."
        pictures.append(picture(f"{prefix}by-lineage", caption, figures_scores.mcc_by_lineage, lineages))
    return pictures


def _data_pictures(evaluation: Evaluation) -> list[Picture]:
    data = evaluation.split.data
    pictures = [logo_picture(data)]
    recipes = [each for each in evaluation.recipes if isinstance(each, Recipe) and each.kind == "windows"]
    if recipes:
        pictures += feature_pictures(feature_view(data, recipes[0], evaluation.seed))
    if curves := {name: each.ifs_curves for name, each in evaluation.held_out.items() if each.ifs_curves}:
        pictures.append(ifs_picture(curves))
    return pictures
