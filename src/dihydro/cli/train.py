"""`dihydro train`: fit a recipe to labelled data and save the model."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dihydro.cli.common import Seed, announce_compiling, note, progress
from dihydro.errors import UsageError

if TYPE_CHECKING:
    from dihydro.training.datasets.labelled_sites import Dataset

Data = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="DATA...",
        help="One or more of: a named data set (see dihydro data list), a table of windows (sequence, label) "
        "or of molecules (sequence, d_positions), a MODOMICS FASTA.",
        show_default=False,
    ),
]
Positive = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Instead of DATA: windows centred on a D.")
]
Negative = Annotated[
    Path | None, typer.Option(metavar="FILE", help="With --positive: windows centred on a U.")
]


def train(
    recipe: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="A TOML file, or trna, window, irnad-xgboost, dhu-pred, irnad, feng, dhupredet or "
            "position-rule.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    data: Data = None,
    positive: Positive = None,
    negative: Negative = None,
    seed: Seed = 0,
) -> None:
    """Train a model on labelled sites."""
    from dihydro.formats.output.files import check_output
    from dihydro.models.file import save_model
    from dihydro.training import fitting
    from dihydro.training.recipes import load_recipe

    announce_compiling()
    inputs = files_among([*(data or []), recipe, positive, negative])
    check_output(output, inputs)
    steps = load_recipe(recipe)
    sites = read_data(data, positive, negative)
    note(f"Training {steps.name} on {described(sites)}.")
    with progress("Fitting") as advance:
        model = fitting.train(sites, steps, seed, progress=advance)
    save_model(model, output, inputs)
    if steps.kind == "windows" and model.window < (wanted := steps.window_length()):
        note(f"The data's windows are short, so the model sees {model.window} bases, not {wanted}.")
    note(f"The model is {output}.")


def read_data(
    data: Sequence[str] | None, positive: Path | None = None, negative: Path | None = None
) -> "Dataset":
    """Load DATA, and say what was odd about it."""
    from dihydro.formats.read_summary import ReadSummary
    from dihydro.training.datasets import load_data

    if bool(data) == bool(positive or negative) or bool(positive) != bool(negative):
        raise UsageError("give either DATA, or both --positive and --negative")
    summary = ReadSummary()
    sites = load_data(data or None, positive=positive, negative=negative, summary=summary)
    for remark in summary.notes():
        note(remark)
    return sites


def files_among(names: Sequence[str | Path | None]) -> list[str | Path]:
    """The inputs that an output must not replace."""
    from dihydro.training.datasets import DATA_SETS
    from dihydro.training.recipes import RECIPES

    return [name for name in names if name and name not in [*DATA_SETS, *RECIPES]]


def described(data: "Dataset") -> str:
    from dihydro.formats.read_summary import counted
    from dihydro.training.datasets.labelled_sites import UNMAPPED

    d, unmapped = int(data.labels.sum()), int((data.maps == UNMAPPED).sum())
    sites = f"{d:,} D and {len(data) - d:,} non-D sites of {data.name}"
    return f"{sites}, and {counted(unmapped, 'molecule')} with no map" if unmapped else sites
