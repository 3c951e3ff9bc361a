"""The folder that `dihydro reproduce` writes."""

from collections.abc import Iterable
from pathlib import Path

from dihydro.report import figures_scores, metric_cells
from dihydro.report.evaluation import DATA_FIGURES, SCORE_FIGURES, describe_protocol, score_pictures, table_of
from dihydro.report.figures import Picture, figure_files, picture
from dihydro.report.figures_features import feature_pictures, ifs_picture, logo_picture
from dihydro.report.folder import tsv, write_folder
from dihydro.report.html import render
from dihydro.report.verdict import verdict
from dihydro.studies.study import Reproduction, Table

_IN_FULL = ("test", "family", "genus")  # the protocols that a study may report in full
_TABLES = ("predictions", "differences", "by-lineage", "by-species")
# All that any study may write, so that a file in the way is found before the work and not after it.
FILES = (
    "report.html",
    "metrics.tsv",
    *(f"{protocol}-{name}.tsv" for protocol in _IN_FULL for name in _TABLES),
    *figure_files(*(f"{protocol}-{name}" for protocol in _IN_FULL for name in SCORE_FIGURES)),
    *figure_files(*DATA_FIGURES, "roc", "windows"),
)


def write_reproduction(study: Reproduction, folder: str | Path, inputs: Iterable[object] = ()) -> None:
    """Write report.html, metrics.tsv, the figures, and the tables of each protocol reported in full."""
    pictures = _pictures(study)
    files = {"metrics.tsv": tsv(study.metrics)}
    details = []
    for name, evaluation in study.evaluations.items():
        tables = {kind: table_of(evaluation, kind) for kind in _TABLES}
        written = {f"{name}-{kind}.tsv": tsv(table) for kind, table in tables.items() if table.height}
        files |= written
        curves = score_pictures(evaluation, f"{name}-")
        details.append((evaluation, describe_protocol(evaluation.split), list(written), curves))
    for each in (*pictures, *(each for *_, curves in details for each in curves)):
        files |= each.files()
    page = render(
        "reproduction.html",
        study=study,
        pictures=pictures,
        details=details,
        cells=metric_cells,
        verdict=verdict,
    )
    write_folder(folder, files | {"report.html": page.encode()}, inputs)


def _pictures(study: Reproduction) -> list[Picture]:
    pictures = [logo_picture(study.data), *feature_pictures(study.view)]
    if study.roc:
        caption = "ROC curves of the paper's model under each protocol. The diagonal is chance."
        pictures.append(picture("roc", caption, figures_scores.roc, study.roc))
    if study.ifs:
        pictures.append(ifs_picture(study.ifs))
    if study.sweep:
        pictures.append(_sweep_picture(study.sweep))
    return pictures


def _sweep_picture(table: Table) -> Picture:
    lengths = [int(name.split()[0]) for name in table.recipes]
    accuracies = {
        column.heading + (", leaky" if column.leak else ""): [
            column.results[name]["acc"] for name in table.recipes
        ]
        for column in table.columns
    }
    return picture("windows", f"{table.title}.", figures_scores.sweep, lengths, accuracies)
