"""What the commands share: options, messages, the progress bar and the way a table is shown."""

import functools
import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

if TYPE_CHECKING:
    import polars as pl

INPUTS = typer.Argument(
    metavar="INPUT...",
    help="FASTA, FASTQ, GenBank, EMBL, an alignment or a table, compressed or not; - for standard input.",
    show_default=False,
)
Inputs = Annotated[list[Path], INPUTS]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write here, in the format that the extension names."
    ),
]
Alphabet = Annotated[
    str,
    typer.Option(
        "--alphabet", metavar="auto|modomics", help="modomics reads modification symbols as parent bases."
    ),
]
Centre = Annotated[
    bool, typer.Option("--centre", "--center", help="Only the middle base of each record, which must be a U.")
]
Threads = Annotated[
    int | None, typer.Option("--threads", metavar="N", min=1, help="Threads to use.  [default: one a core]")
]
Seed = Annotated[
    int,
    typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same result."),
]

_OTHER_FLAGS = {"all_sites": "all", "changes": "change"}

_ONCE = "The first run of each kind of job takes some seconds more."
_EVERY_TIME = "No cache can be written, so every run must; set NUMBA_CACHE_DIR to a writable folder."

ALIGNED_ROWS = 200  # a longer result stays TSV on a terminal too

# Control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_bars: list[Any] = []  # they give way when results come to the same screen


def printable(text: str) -> str:
    """`text` with anything that a terminal would obey spelled out instead."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def flag_of(keyword: str) -> str:
    """The command's flag for an option's keyword in Python."""
    return "--" + _OTHER_FLAGS.get(keyword, keyword).replace("_", "-")


def note(text: str) -> None:
    """Say something on standard error, as plain text."""
    if sys.stderr is not None:
        with suppress(OSError):  # nobody is listening, which is no reason to lose the result
            print(printable(text), file=sys.stderr, flush=True)


def input_bytes(inputs: Sequence[Path]) -> int | None:
    """The total that the reader's `progress` adds up to, or None if an input is a pipe."""
    with suppress(OSError):
        present = [path for path in inputs if path.exists() or str(path) == "-"]
        if all(path.is_file() for path in present):
            return sum(path.stat().st_size for path in present)
    return None


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(amount=1, total=None)`, which moves a bar if standard error is a terminal."""
    announce_compiling()
    if not _is_terminal(sys.stderr):
        yield lambda amount=1, total=None: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        _bars.append(bar)
        task = bar.add_task(printable(description), total=total)
        yield lambda amount=1, total=None: bar.update(task, advance=amount, total=total)


def announce_compiling() -> None:
    """If this command has loaded Numba, say so when it first compiles, and not when it finds its cache."""
    if "numba" in sys.modules:
        _listen_for_compiling()


@functools.cache
def _listen_for_compiling() -> None:
    from numba.core import event

    from dihydro.kernels import cache_is_writable

    compilations = itertools.count()

    class Announcer(event.Listener):
        def on_start(self, event: object) -> None:
            if next(compilations) == 0:
                note(f"Compiling for this machine. {_ONCE if cache_is_writable() else _EVERY_TIME}")

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Announcer())


def emit(
    frames: Iterable["pl.DataFrame"], output: Path | None, format: str | None, inputs: Iterable[object] = ()
) -> None:
    """Write a table. A short one for a terminal is aligned, unless a format was asked for."""
    from dihydro.formats.output.writers import write_stream, write_table

    announce_compiling()
    if output is not None or format == "parquet" or not _is_terminal(sys.stdout):
        write_table(frames, output, format, inputs)
        return
    first: list[pl.DataFrame] = []
    rest, rows = iter(frames), 0
    while format is None and rows <= ALIGNED_ROWS and (frame := next(rest, None)) is not None:
        first += [frame] if frame.height or not first else []
        rows += frame.height
    screen: Any = _Screen(aligned=format is None and rows <= ALIGNED_ROWS)
    write_stream(itertools.chain(first, rest), screen, format or "tsv")
    screen.finish()


class _Screen:
    """Prints whole lines of a table safely: at once, or else at the end, in aligned columns."""

    def __init__(self, aligned: bool) -> None:
        self._aligned = aligned
        self._rows: list[list[str]] = []

    def write(self, data: bytes) -> None:
        while data and _bars:
            _bars.pop().stop()
        text = printable(str(data, "utf-8"))
        if self._aligned:
            self._rows += [line.split("\t") for line in text.split("\n")[:-1]]
        else:
            print(text, end="")

    def finish(self) -> None:
        from rich.cells import cell_len, set_cell_size

        widths = [max(map(cell_len, column)) for column in zip(*self._rows, strict=True)]
        for row in self._rows:
            print("  ".join(map(set_cell_size, row, widths)).rstrip())


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
