"""Tables out, one frame at a time. A new format is one function and one line of `FORMATS`."""

import io
import itertools
import queue
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xopen import xopen

from dihydro.errors import UsageError
from dihydro.formats.output.files import atomic_file, is_standard_output
from dihydro.formats.text import StrPath

Frames = Iterator[pl.DataFrame]

_CELLS_AT_ONCE = 2_000_000
_PARQUET_GROUP_CELLS = 12_000_000
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz"}
_OTHER_EXTENSIONS = {"gff": "gff3", "ndjson": "jsonl", "pq": "parquet", "htm": "html"}
_NOT_WRITTEN = ("xlsx", "xls", "ods", "json", "gtf", "pdf", "docx", "zip")
_OUR_COLUMNS = ("strand", "sprinzl", "structure", "context", "call")  # they never hold the user's text


def format_of(output: StrPath | None, format: str | None) -> str:
    """The format asked for, else the one that the extension names, else TSV. It may be `html`."""
    if format is not None:
        return format.lower()
    path = Path(output or "")
    extension = (path.with_suffix("") if path.suffix in _COMPRESSIONS else path).suffix[1:].lower()
    extension = _OTHER_EXTENSIONS.get(extension, extension)
    if extension in _NOT_WRITTEN:
        raise UsageError(f"dihydro writes no .{extension} files; choose one of {', '.join(FORMATS)}")
    return extension if extension in (*FORMATS, "html") else "tsv"


def write_table(
    frames: Iterable[pl.DataFrame],
    output: StrPath | None = None,
    format: str | None = None,
    inputs: Iterable[object] = (),
) -> None:
    """Write to `output`, whole or not at all, or to standard output. `.gz`, `.bz2` and `.xz` compress."""
    format = format_of(output, format)
    compression = _COMPRESSIONS.get(Path(output or "").suffix)
    with atomic_file(output, inputs) as file:
        if format == "parquet" and is_standard_output(output) and file.isatty():
            raise UsageError("Parquet is not text; name a file with -o")
        with xopen(file, "wb", threads=0, format=compression) if compression else nullcontext(file) as stream:
            write_stream(frames, stream, format)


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
    """Nothing is quoted or escaped, so that `cut`, `join` and `awk` see each id as it was given."""
    for number, frame in enumerate(frames):
        file.write(
            _tabbed(_respell(frame, _user_text(frame), r"[\t\n\r]", lambda _: " "), header=number == 0)
        )


def _write_csv(frames: Frames, file: IO[bytes]) -> None:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    for number, frame in enumerate(frames):
        safe = _respell(frame, _user_text(frame), r"^\s*[=+\-@]", lambda match: f"'{match[0]}")
        file.write(_in_memory(safe.write_csv, include_header=number == 0))


def _write_jsonl(frames: Frames, file: IO[bytes]) -> None:
    for frame in frames:
        file.write(_in_memory(frame.write_ndjson))


def _write_parquet(frames: Frames, file: IO[bytes]) -> None:
    """Polars streams Parquet only from a source that it pulls, so it runs in a thread that we feed."""
    from polars.io.plugins import register_io_source

    plain = (frame.with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String)) for frame in frames)
    first = next(plain)
    waiting: queue.Queue[pl.DataFrame | None] = queue.Queue()

    def pull(*_: object) -> Frames:
        while (frame := waiting.get()) is not None:
            yield frame

    source = register_io_source(pull, schema=first.schema)
    sink: Any = _Sink(file)
    with ThreadPoolExecutor(1) as pool:
        # Polars keeps a footer for each column of each row group, so small groups cost memory too.
        rows = min(_PARQUET_GROUP_CELLS // first.width + 1, 250_000)
        writing = pool.submit(lambda: source.sink_parquet(sink, compression_level=1, row_group_size=rows))
        try:
            for frame in itertools.chain([first], plain):
                waiting.put(frame)
                while waiting.qsize() > 1 and not writing.done():
                    wait([writing], timeout=0.002)
                if sink.error or writing.done():
                    break
        except BaseException as error:
            sink.error = error  # a table that was cut short must not get the footer of a whole one
            raise
        finally:
            waiting.put(None)
    if sink.error:
        raise sink.error
    writing.result()


class _Sink(io.RawIOBase):
    """Keeps a failed write's own error, which Polars would turn into one of its own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: BaseException | None = None

    def write(self, data: Any) -> int:
        try:
            if self.error is None:
                self._file.write(data)
        except OSError as error:
            self.error = error
        return len(data)


def _write_bed(frames: Frames, file: IO[bytes]) -> None:
    """BED6 for sites, with the score in thousandths. BED12 for tRNAs, with the exons as blocks."""
    for frame in frames:
        frame = _respell(frame, ["sequence_id"], r"[\t\n\r]", lambda _: " ")
        if _holds_sites(frame, "BED"):
            label = pl.concat_str(_text(frame, "call"), _text(frame, "sprinzl"), ignore_nulls=True)
            name = pl.concat_str(_text(frame, "trna"), label, separator=":", ignore_nulls=True)
            place = {"start": pl.col("position") - 1, "end": pl.col("position"), "name": name}
            score, blocks = pl.col("score") * 1000, {}
        else:
            frame = _with_exons(frame)
            start, first, second = pl.col("start") - 1, pl.col("first_exon"), pl.col("second_exon")
            place = {"start": start, "end": pl.col("end"), "name": _gene_name()}
            score = pl.col("score")
            blocks = {
                "thick_start": start,
                "thick_end": pl.col("end"),
                "colour": pl.lit(0),
                "count": 1 + second.is_not_null().cast(pl.Int8),
                "sizes": pl.concat_str(first, second, separator=",", ignore_nulls=True),
                "offsets": pl.concat_str(
                    pl.lit("0"), pl.col("end") - second - start, separator=",", ignore_nulls=True
                ),
            }
        score = score.fill_nan(0).fill_null(0).clip(0, 1000).round().cast(pl.Int16)
        file.write(_tabbed(frame.select("sequence_id", **place, score=score, strand="strand", **blocks)))


def _write_gff3(frames: Frames, file: IO[bytes]) -> None:
    """One feature a row, with the other columns as attributes. A tRNA with an intron has two exons."""
    genes = 0
    for number, frame in enumerate(frames):
        sites = _holds_sites(frame, "GFF3")
        keys = [
            key
            for key in frame.columns
            if key not in ("sequence_id", "position", "start", "end", "strand", "score")
        ]
        frame = _respell(frame, ["sequence_id"], r"[^a-zA-Z0-9.:^*$@!+_?|\-]", _percent)
        frame = _respell(
            frame, [key for key in _user_text(frame) if key in keys], r"[\x00-\x1f\x7f%;=&,]", _percent
        )
        attributes = [f"{key}=" + _text(frame, key) for key in keys if frame[key].null_count() < frame.height]
        if sites:
            kind = (
                pl.when(_text(frame, "call") == "D").then(pl.lit("dihydrouridine")).otherwise(pl.lit("base"))
            )
            lines = frame.select(**_gff_columns(kind, pl.col("position"), pl.col("position"), attributes))
        else:
            lines = _gff_genes(_with_exons(frame).with_row_index("gene", genes + 1), attributes)
            genes += frame.height
        file.write(b"" if number else b"##gff-version 3\n")
        file.write(_tabbed(lines, null="."))


def _gff_genes(frame: pl.DataFrame, attributes: list[pl.Expr]) -> pl.DataFrame:
    start, end, name = pl.col("start"), pl.col("end"), "trna" + pl.col("gene").cast(pl.String)
    names = ["ID=" + name, "Name=" + _gene_name()]
    lines = [frame.select("gene", **_gff_columns(pl.lit("tRNA"), start, end, names + attributes))]
    cut = frame.filter(pl.col("second_exon").is_not_null()).with_columns(score=None)
    for first, last in (start, start + pl.col("first_exon") - 1), (end - pl.col("second_exon") + 1, end):
        lines.append(cut.select("gene", **_gff_columns(pl.lit("exon"), first, last, ["Parent=" + name])))
    return pl.concat(lines, how="vertical_relaxed").sort("gene", maintain_order=True).drop("gene")


def _gff_columns(
    kind: pl.Expr, start: pl.Expr, end: pl.Expr, attributes: list[pl.Expr]
) -> dict[str, pl.Expr]:
    return {
        "seqid": pl.col("sequence_id"),
        "source": pl.lit("dihydro"),
        "type": kind,
        "start": start,
        "end": end,
        "score": pl.col("score"),
        "strand": pl.col("strand"),
        "phase": pl.lit("."),
        "attributes": pl.concat_str(attributes or [pl.lit(".")], separator=";", ignore_nulls=True),
    }


def _holds_sites(frame: pl.DataFrame, format: str) -> bool:
    """True for a table of sites and False for one of tRNAs. No other table is a list of places."""
    columns = set(frame.columns)
    if not ({"sequence_id", "strand", "score"} <= columns and {"position", "start"} & columns):
        raise UsageError(f"{format} suits sites and tRNAs, not this table; choose tsv, csv, jsonl or parquet")
    return "position" in columns


def _with_exons(frame: pl.DataFrame) -> pl.DataFrame:
    """Add the lengths of a tRNA's exons, in the record's order. The second is null without an intron."""
    labels, length = pl.col("sprinzl").cast(pl.String), pl.col("end") - pl.col("start") + 1
    five = labels.str.extract("^(.*?,)i,").str.count_matches(",", literal=True).cast(pl.Int64)
    three = labels.str.extract("^.*,i(,.*)$").str.count_matches(",", literal=True).cast(pl.Int64)
    forward = pl.col("strand").cast(pl.String) == "+"
    return frame.with_columns(
        first_exon=pl.when(forward).then(five).otherwise(three).fill_null(length),
        second_exon=pl.when(forward).then(three).otherwise(five),
    )


def _gene_name() -> pl.Expr:
    return pl.concat_str(pl.lit("tRNA"), "amino_acid", "anticodon", separator="-", ignore_nulls=True)


def _text(frame: pl.DataFrame, column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String) if column in frame.columns else pl.lit(None, pl.String)


def _user_text(frame: pl.DataFrame) -> list[str]:
    textual = (pl.String, pl.Enum, pl.Categorical)
    return [
        name
        for name, dtype in frame.schema.items()
        if dtype.base_type() in textual and name not in _OUR_COLUMNS
    ]


def _respell(
    frame: pl.DataFrame, columns: Iterable[str], pattern: str, spell: Callable[[re.Match[str]], str]
) -> pl.DataFrame:
    """Substitute in text columns. Values repeat, so only the distinct ones are looked at."""
    for name in columns:
        values = frame[name].unique().cast(pl.String)
        if changes := {
            text: re.sub(pattern, spell, text) for text in values.filter(values.str.contains(pattern))
        }:
            frame = frame.with_columns(frame[name].cast(pl.String).replace(changes))
    return frame


def _percent(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def _tabbed(frame: pl.DataFrame, header: bool = False, null: str = "") -> memoryview:
    return _in_memory(
        frame.write_csv, separator="\t", include_header=header, quote_style="never", null_value=null
    )


def _in_memory(write: Callable[..., object], **options: object) -> memoryview:
    """What a Polars writer produces. We write it out, so that a full disk or closed pipe is an OSError."""
    buffer = io.BytesIO()
    write(buffer, **options)
    return buffer.getbuffer()


FORMATS: dict[str, Callable[[Frames, IO[bytes]], None]] = {
    "tsv": _write_tsv,
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "parquet": _write_parquet,
    "bed": _write_bed,
    "gff3": _write_gff3,
}
