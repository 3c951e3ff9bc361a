"""`dihydro data`: list and download the named data sets. Its other commands have files of their own."""

from typing import Annotated

import typer

from dihydro.cli.common import emit, note
from dihydro.cli.dedupe import dedupe
from dihydro.cli.export import export, folds

app = typer.Typer(
    help="List, download and export data sets, write their folds, or remove redundancy.", no_args_is_help=True
)


@app.command("list")
def list_data() -> None:
    """List the named data sets."""
    import polars as pl

    from dihydro.training.datasets import DATA_SETS
    from dihydro.training.datasets.downloads import folder, local_path

    rows = [
        (
            name,
            "yes" if all(local_path(file).is_file() for file in data.files) else "no",
            data.summary,
            data.credit,
        )
        for name, data in DATA_SETS.items()
    ]
    emit([pl.DataFrame(rows, ["name", "fetched", "contents", "credit"], orient="row")], None, None)
    note(f"Their files are kept in {folder()}.")


@app.command()
def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, all of them.")
    ] = None,
) -> None:
    """Download named data sets, check them, and print the paths of their files."""
    from dihydro.training.choices import check_choice
    from dihydro.training.datasets import DATA_SETS, downloads

    for name in names or []:
        check_choice("data set", name, DATA_SETS)
    files = [file for name in names or DATA_SETS for file in DATA_SETS[name].files]
    for file in dict.fromkeys(files):
        print(downloads.fetch(file))


for command in (export, folds, dedupe):
    app.command()(command)
