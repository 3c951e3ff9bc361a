"""What the commands that take labelled DATA share: their options, and reading it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dihydro.cli.common import note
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
Protocol = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="family (the default) keeps similar sequences in one fold, and genus each genus. kfold and "
        "jackknife disregard similarity.",
    ),
]
Folds = Annotated[int | None, typer.Option("--folds", metavar="N", help="The number of folds.  [default: 5]")]
Also = Annotated[
    list[str] | None, typer.Option(metavar="DATA...", help="More data to learn from, which is never tested.")
]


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
