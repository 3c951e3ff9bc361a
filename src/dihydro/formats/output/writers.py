"""Write tables one frame at a time. A new format is one function and one line of `FORMATS`."""

from collections.abc import Callable, Iterable
from typing import IO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dihydro.errors import UsageError
from dihydro.formats.output.bed import write_bed
from dihydro.formats.output.cells import (
    FORMULA_START,
    Frames,
    in_memory,
    on_one_line,
    public,
    respell,
    tabbed,
    user_text,
)
from dihydro.formats.output.compression import split_compression
from dihydro.formats.output.files import is_standard_output, open_output
from dihydro.formats.output.gff import write_gff3
from dihydro.formats.output.parquet import write_parquet
from dihydro.formats.text import StrPath

_CELLS_AT_ONCE = 2_000_000
_OTHER_NAMES = {"gff": "gff3", "ndjson": "jsonl", "pq": "parquet", "htm": "html"}
_OTHER_NAMES |= dict.fromkeys(["fa", "fna", "fas", "ffn", "frn", "fsa"], "fasta")
_OTHER_NAMES |= dict.fromkeys(["bed6", "bed12"], "bed")
# Extensions that promise another format. One that promises none, such as .txt or .out, gets TSV.
_NOT_WRITTEN = {
    *("xlsx", "xlsm", "xls", "ods", "docx", "doc", "pdf", "rtf", "svg", "png", "jpg", "jpeg"),
    *("json", "xml", "yaml", "yml", "toml", "feather", "arrow", "ipc", "avro", "orc", "sqlite", "db"),
    *("h5", "hdf5", "h5ad", "npy", "npz", "pkl", "pickle", "rds", "rdata", "mat", "arff", "libsvm"),
    *("gtf", "gff2", "bedgraph", "bdg", "bg", "bedmethyl", "bedpe", "bigbed", "bb", "wig", "bigwig", "bw"),
    *("vcf", "bcf", "sam", "bam", "cram", "fastq", "fq", "faa", "2bit"),
    *("gb", "gbk", "gbff", "genbank", "embl", "sto", "stk", "aln"),
}


def format_of(output: StrPath | None, format: str | None) -> str:
    """The format asked for, else the one that the extension names, else TSV. It may be `html`."""
    extension = split_compression(output)[0].suffix[1:]
    name = (extension if format is None else format).lower()
    name = _OTHER_NAMES.get(name, name)
    if name == "bedrmod":
        raise UsageError("bedRMod needs read coverage, which a prediction lacks; choose bed or gff3")
    if format is not None or name in (*FORMATS, "html"):
        return name
    if name in _NOT_WRITTEN:
        choices = "tsv, csv, jsonl or parquet, or for sites and tRNAs bed, gff3 or fasta"
        raise UsageError(f"dihydro writes no .{extension} files; choose {choices}")
    return "tsv"


def write_table(
    frames: Iterable[pl.DataFrame],
    output: StrPath | None = None,
    format: str | None = None,
    inputs: Iterable[object] = (),
) -> None:
    """Write to `output`, whole or not at all and compressed as it is named, or to standard output."""
    format = format_of(output, format)
    with open_output(output, inputs) as file:
        if format == "parquet" and is_standard_output(output) and file.isatty():
            raise UsageError("Parquet is not text; name a file to write").mended_by("output")
        write_stream(frames, file, format)


def write_stream(frames: Iterable[pl.DataFrame], file: IO[bytes], format: str) -> None:
    """Write frames with the same columns to an open binary file. There must be one, which may be empty."""
    if format not in FORMATS:
        raise UsageError(f"this table cannot be written as {format!r}; choose one of {', '.join(FORMATS)}")
    FORMATS[format](_slices(frames), file)


def round_scores(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scores as they are written, with six significant digits."""
    rounded = pl.Series(scores).round_sig_figs(6).to_numpy(writable=True)
    # Powers of ten above 1e22 are not exact, so the arithmetic leaves stray digits on the very smallest.
    tiny = (np.abs(rounded) < 1e-16) & (rounded != 0)
    rounded[tiny] = [float(f"{score:.6g}") for score in scores[tiny]]
    return rounded


def _slices(frames: Iterable[pl.DataFrame]) -> Frames:
    for frame in frames:
        rows = max(_CELLS_AT_ONCE // max(frame.width, 1), 1000)
        for start in range(0, max(frame.height, 1), rows):
            part = frame.slice(start, rows)
            if part.schema.get("score") == pl.Float64:
                scores = pl.Series(round_scores(part["score"].to_numpy()), nan_to_null=True)
                part = part.with_columns(score=scores)
            yield part


def _write_tsv(frames: Frames, file: IO[bytes]) -> None:
    """Write TSV with no quotes or escapes, so that `cut`, `join` and `awk` see each id as it was given."""
    for number, frame in enumerate(map(public, frames)):
        header = number == 0
        text = tabbed(frame, header)
        # Each cell ends in one tab or line break. Counting them is far quicker than searching the cells.
        breaks = np.count_nonzero(np.frombuffer(text, np.uint8) <= ord("\r"))
        if breaks != frame.width * (frame.height + header):
            text = tabbed(on_one_line(frame, user_text(frame)), header)
        file.write(text)


def _write_csv(frames: Frames, file: IO[bytes]) -> None:
    """Write CSV, with an apostrophe before text that a spreadsheet would run as a formula."""
    for number, frame in enumerate(map(public, frames)):
        safe = respell(frame, user_text(frame), rf"^\s*{FORMULA_START}", lambda match: f"'{match[0]}")
        file.write(in_memory(safe.write_csv, include_header=number == 0))


def _write_jsonl(frames: Frames, file: IO[bytes]) -> None:
    for frame in map(public, frames):
        file.write(in_memory(frame.write_ndjson))


def _write_fasta(frames: Frames, file: IO[bytes]) -> None:
    """Each sequence on one line. White space would end an id, so it is written as `_`."""
    for frame in frames:
        if not {"id", "description", "sequence"} <= set(frame.columns):
            raise UsageError("FASTA suits sequences, not this table; choose tsv, csv, jsonl or parquet")
        name = pl.col("id").cast(pl.String).str.replace_all(r"\s", "_")
        description = pl.col("description").cast(pl.String).str.replace_all(r"\s", " ")
        header = pl.concat_str(name, description, separator=" ", ignore_nulls=True).str.strip_chars_end()
        file.write(tabbed(frame.select(">" + header + "\n" + pl.col("sequence"))))


FORMATS: dict[str, Callable[[Frames, IO[bytes]], None]] = {
    "tsv": _write_tsv,
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "parquet": write_parquet,
    "bed": write_bed,
    "gff3": write_gff3,
    "fasta": _write_fasta,
}
