"""`dihydro trnas`: find tRNAs and give their bases Sprinzl numbers."""

from dihydro.cli.common import Alphabet, Format, Inputs, Output, Threads, emit, input_bytes, note, progress
from dihydro.cli.predict import Annotation, Lineage, Strand


def trnas(
    inputs: Inputs,
    output: Output = None,
    format: Format = None,
    lineage: Lineage = "auto",
    strand: Strand = "both",
    annotation: Annotation = None,
    alphabet: Alphabet = "auto",
    threads: Threads = None,
) -> None:
    """Find tRNAs, fold them and give each base its Sprinzl number."""
    from dihydro.formats.read_summary import counted
    from dihydro.formats.reader import read_sequences
    from dihydro.prediction.options import Options
    from dihydro.prediction.runs import TrnaSearch

    search = TrnaSearch(Options(lineage, strand=strand, annotation=annotation, threads=threads))
    with progress("Searching", input_bytes(inputs)) as advance:
        batches = read_sequences(inputs, alphabet=alphabet, summary=search.read, progress=advance)
        emit(search.tables(batches), output, format, [*inputs, *filter(None, [annotation])])
    note(f"Found {counted(search.trnas, 'tRNA')} in {counted(search.read.records, 'record')}.")
    if without := search.read.records - search.records_with_trna:
        note(f"Not a tRNA, and holding none: {counted(without, 'record')}.")
    if search.unfitted:
        note(f"{counted(search.unfitted, 'annotated gene')} with no whole cloverleaf.")
    for line in search.read.notes():
        note(line)
