"""`dihydro reproduce`: redo a paper's experiments, with and without its leaks."""

from typing import Annotated

import typer

from dihydro.cli.common import Seed, Threads, announce_compiling, note, progress
from dihydro.cli.evaluate import Folder
from dihydro.cli.labelled_data import read_data


def reproduce(
    study: Annotated[
        str,
        typer.Argument(metavar="STUDY", help="irnad-xgboost, dhu-pred, stack-dhupred or whole-trna."),
    ],
    output: Folder,
    data: Annotated[
        str | None,
        typer.Option("--data", metavar="DATA", help="Run the study's experiments on these sites instead."),
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Redo a published study or a benchmark. Takes minutes."""
    from dihydro import studies
    from dihydro.report.folder import check_names
    from dihydro.report.reproduction import FILES, write_reproduction

    announce_compiling()
    inputs = [data] if data else []
    check_names(output, FILES, inputs)
    sites = read_data([data]) if data else None
    write_reproduction(
        studies.reproduce(study, sites, seed=seed, threads=threads, stage=progress), output, inputs
    )
    note(f"The report is {output / 'report.html'}.")
