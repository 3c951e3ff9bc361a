"""The folder that `dihydro reproduce` writes."""

from collections.abc import Iterable
from pathlib import Path

from dihydro.report import figures_scores
from dihydro.report.evaluation import describe_protocol, logo_of, score_pictures
from dihydro.report.figures import Picture, picture
from dihydro.report.figures_features import feature_pictures, ifs_picture
from dihydro.report.folder import tsv, write_folder
from dihydro.report.html import render
from dihydro.training.reproduce.study import Reproduction, Table


def write_reproduction(study: Reproduction, folder: str | Path, inputs: Iterable[object] = ()) -> None:
    """Write report.html, metrics.tsv, the figures, and the tables of each protocol reported in full."""
    files = {"metrics.tsv": tsv(study.metrics)}
    details = []
    for name, evaluation in study.evaluations.items():
        tables = {
            "predictions": evaluation.predictions,
            "differences": evaluation.differences,
            "by-lineage": evaluation.by_lineage,
            "by-species": evaluation.by_species,
        }
        written = {f"{name}-{kind}.tsv": tsv(table) for kind, table in tables.items() if table.height}
        files |= written
        details.append(
            (
                evaluation,
                describe_protocol(evaluation.split),
                list(written),
                score_pictures(evaluation, f"{name}-"),
            )
        )
    pictures = _pictures(study)
    for each in (*pictures, *(each for *_, drawn in details for each in drawn)):
        files |= each.files()
    page = render("reproduction.html", study=study, pictures=pictures, details=details)
    write_folder(folder, files | {"report.html": page.encode()}, inputs)


def _pictures(study: Reproduction) -> list[Picture]:
    pictures = [logo_of(study.data), *feature_pictures(study.view)]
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
