"""`dihydro features`: a table of each uridine's features."""

from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Centre, Inputs, Output, Threads, emit, input_bytes, note, progress


def features(
    inputs: Inputs,
    encoder: Annotated[
        list[str],
        typer.Option(
            "--encoder",
            metavar="NAME[,NAME...]",
            help="Such as cpnd,eiip,pseeiip,nac,dnc,tnc, or a paper's whole set: irnad-xgboost or dhu-pred.",
        ),
    ],
    window: Annotated[
        int | None,
        typer.Option("--window", metavar="N", help="An odd length.  [default: as in the encoder's paper]"),
    ] = None,
    centre: Centre = False,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option("--format", metavar="NAME", help="tsv, csv, jsonl or parquet, whatever the extension."),
    ] = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """Write the features of the window around each uridine."""
    import polars as pl

    from dihydro.features.table import feature_frames
    from dihydro.formats.read_summary import ReadSummary, counted
    from dihydro.formats.reader import read_sequences

    summary, rows = ReadSummary(), 0

    def count(frame: pl.DataFrame) -> pl.DataFrame:
        nonlocal rows
        rows += frame.height
        return frame

    with progress("Encoding", input_bytes(inputs)) as advance:
        batches = read_sequences(inputs, alphabet=alphabet, summary=summary, progress=advance)
        frames = feature_frames(batches, ",".join(encoder), window=window, centre=centre, threads=threads)
        emit(map(count, frames), output, format, inputs)
    for line in [
        f"Encoded {counted(rows, 'uridine')} in {counted(summary.records, 'record')}.",
        *summary.notes(),
    ]:
        note(line)
