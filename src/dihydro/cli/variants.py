"""`dihydro variants`: what mutations do to D sites."""

import os
from pathlib import Path
from typing import Annotated

import typer

from dihydro.cli.common import Alphabet, Output, Threads, emit, input_bytes, note, progress
from dihydro.cli.predict import Annotation, Enzymes, Lineage, ModelName, Strand, files_among
from dihydro.errors import UsageError


def variants(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="REFERENCE",
            help="A genome, or tRNAs, in any form that predict reads; - for standard input.",
            show_default=False,
        ),
    ],
    vcf: Annotated[
        Path | None, typer.Option("--vcf", metavar="FILE", help="The variants in a VCF, compressed or not.")
    ] = None,
    change: Annotated[
        list[str] | None,
        typer.Option(
            "--change", metavar="TEXT...", help="Such as 'm.3243A>G', 'chr6:123AT>A' or '20U>C', in quotes."
        ),
    ] = None,
    saturate: Annotated[bool, typer.Option("--saturate", help="Every substitution in every tRNA.")] = False,
    per_sample: Annotated[
        bool, typer.Option("--per-sample", help="Rows for each sample that carries a variant in a tRNA.")
    ] = False,
    output: Output = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="tsv, csv, jsonl, parquet or html, whatever the extension."
        ),
    ] = None,
    model: ModelName = "default",
    lineage: Lineage = "auto",
    enzymes: Enzymes = None,
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """Say which D sites a mutation removes, makes or may affect."""
    from dihydro.formats.output.writers import format_of
    from dihydro.formats.reader import read_sequences
    from dihydro.prediction.options import Options
    from dihydro.prediction.variants.run import VariantRun

    # The parser gives --change one text, and leaves any others among the arguments with the reference.
    reference = next((word for word in words if word == "-" or os.path.exists(word)), words[0])  # noqa: PTH110
    words.remove(reference)
    if words and not change:
        raise UsageError("give one reference; join several files into one first")
    if reference == "-" == str(vcf):
        raise UsageError("only one of the reference and the VCF can come from standard input")
    options = Options(lineage, strand=strand, annotation=annotation, threads=threads, enzymes=enzymes)
    changes = [*change, *words] if change else None
    run = VariantRun(model, options, vcf=vcf, change=changes, saturate=saturate, per_sample=per_sample)
    inputs = [Path(reference)]
    protected = [*inputs, *filter(None, [vcf]), *files_among(annotation, model)]
    with progress("Trying variants", input_bytes(inputs)) as advance:
        batches = read_sequences(inputs, alphabet=alphabet, summary=run.summary.read, progress=advance)
        if format_of(output, format) == "html":
            from dihydro.report.variants import VariantReport

            name = "standard input" if reference == "-" else Path(reference).name
            VariantReport(run, Path(model).name, [name], alphabet).save(batches, output, protected)
        else:
            emit((effects.table for effects in run.effects(batches)), output, format, protected)
    for line in run.summary.lines():
        note(line)
