"""`dihydro data dedupe`: remove redundant sequences."""

from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import announce_compiling, note
from dihydro.errors import UsageError

_FASTA = (".fa", ".fasta", ".fna", ".fas")
_TABLES = (".tsv", ".csv", ".jsonl", ".parquet")


def dedupe(
    source: Annotated[
        str,
        typer.Argument(metavar="INPUT", help="A sequence file, a labelled table, a named data set, or -."),
    ],
    identity: Annotated[
        float,
        typer.Option("--identity", "-c", metavar="P", help="Drop sequences this like a kept one: 0.5 to 1."),
    ] = 0.9,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A table if the input has labels, and else FASTA."
        ),
    ] = None,
    clusters: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write which sequence is kept for each.")
    ] = None,
) -> None:
    """Remove redundant sequences, as CD-HIT does."""
    from dihydro.formats.output.files import check_output, open_output
    from dihydro.formats.output.writers import write_table
    from dihydro.formats.read_summary import ReadSummary
    from dihydro.training.datasets.export import as_cells
    from dihydro.training.datasets.records import kept_for, read_records

    announce_compiling()
    check_output(output, [source])
    if clusters:
        check_output(clusters, [source])
        if output and output.resolve() == clusters.resolve():
            raise UsageError("the clusters and the output name the same file; choose two")
    summary = ReadSummary()
    records = read_records(source, summary)
    labelled, suffixes = records.width > 2, {each.lower() for each in (output.suffixes if output else [])}
    if labelled and suffixes.intersection(_FASTA):
        raise UsageError("FASTA would lose the labels; name a .tsv or .csv file")

    kept = kept_for(records, identity)
    remaining = records[sorted(set(kept.tolist()))]
    if labelled or suffixes.intersection(_TABLES):
        write_table([as_cells(remaining)], output, None, [source])
    else:
        with open_output(output, [source]) as file:
            file.write("".join(f">{name}\n{sequence}\n" for name, sequence in remaining.iter_rows()).encode())
    if clusters:
        write_table([records.select("id", kept=records["id"][kept])], clusters, None, [source])
    for remark in summary.notes():
        note(remark)
    note(f"Kept {len(remaining):,} of {len(records):,} sequences at {100 * identity:g}% identity.")
