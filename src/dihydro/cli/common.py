"""What the commands share: options, messages, the progress bar and the way a table is shown."""

import functools
import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import polars as pl

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="FASTA, FASTQ, GenBank or a table of sequences, compressed or not; - for standard input.",
        show_default=False,
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write here, in the format that the extension names."
    ),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME", help="tsv, csv, jsonl, parquet, bed or gff3, whatever the extension."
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

ALIGNED_ROWS = 200  # a longer result stays TSV on a terminal too

# Control characters, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` with anything that a terminal would obey spelled out instead."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def note(text: str) -> None:
    """Say something on standard error, as plain text."""
    if sys.stderr is not None:
        with suppress(OSError):  # nobody is listening, which is no reason to lose the result
            print(printable(text), file=sys.stderr, flush=True)


def input_bytes(inputs: Sequence[Path]) -> int | None:
    """The total that the reader's `progress` adds up to, or None if an input is a pipe."""
    with suppress(OSError):
        if all(path.is_file() for path in inputs):
            return sum(path.stat().st_size for path in inputs)
    return None


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(amount=1, total=None)`. A bar appears on a terminal once the work has taken a while."""
    import time

    announce_compiling()
    show_at = time.monotonic() + 0.5 if sys.stderr is not None and sys.stderr.isatty() else float("inf")
    done, bar = 0, None
    known_total = total

    def advance(amount: int = 1, total: int | None = None) -> None:
        nonlocal done, bar, known_total
        done, known_total = done + amount, total or known_total
        if bar is None and time.monotonic() >= show_at:
            bar = _start_bar(description)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=known_total)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()


def _start_bar(description: str) -> Any:
    from rich import progress as bars
    from rich.console import Console

    columns = [
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    ]
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    bar = bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    bar.add_task(printable(description), total=None)
    bar.start()
    return bar


def announce_compiling() -> None:
    """If this command has loaded Numba, say so when it first compiles, and not when it finds its cache."""
    if "numba" in sys.modules:
        _listen_for_compiling()


@functools.cache
def _listen_for_compiling() -> None:
    from numba.core import event

    compilations = itertools.count()

    class Announcer(event.Listener):
        def on_start(self, event: object) -> None:
            if next(compilations) == 0:
                note(
                    "Compiling for this machine. This happens on the first run only, and takes a few seconds."
                )

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Announcer())


def emit(
    frames: Iterable["pl.DataFrame"], output: Path | None, format: str | None, inputs: Iterable[object] = ()
) -> None:
    """Write a table. A short one for a terminal is aligned, unless a format was asked for."""
    from dihydro.formats.writers import write_table

    announce_compiling()
    if output is None and format is None and sys.stdout is not None and sys.stdout.isatty():
        _show(iter(frames))
    else:
        write_table(frames, output, format, inputs)


def _show(frames: Iterator["pl.DataFrame"]) -> None:
    import io

    from rich.cells import cell_len

    from dihydro.formats.writers import write_stream

    def lines(group: list["pl.DataFrame"]) -> list[str]:
        buffer = io.BytesIO()
        write_stream(group, buffer, "tsv")
        return printable(buffer.getvalue().decode()).split("\n")[:-1]

    shown: list[str] = []
    for frame in frames:
        shown += lines([frame])[bool(shown) :]
        if len(shown) > ALIGNED_ROWS + 1:
            for text in itertools.chain(shown, itertools.chain.from_iterable(lines([f])[1:] for f in frames)):
                _print(text)
            return
    rows = [line.split("\t") for line in shown]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        _print(
            "  ".join(
                cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
            ).rstrip()
        )


def _print(line: str) -> None:
    """Print over the progress bar, if one is showing."""
    print(f"\r\x1b[K{line}" if sys.stderr is not None and sys.stderr.isatty() else line)
