"""What a request may ask for, and how much. Nothing in a request is ever taken for a path."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import polars as pl

from dihydro.errors import LimitError, UsageError
from dihydro.formats.reader import read_stream
from dihydro.models.bundled import BUNDLED
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction
from dihydro.sequences import Batch

MAX_BYTES = 20_000_000
MAX_RECORDS = 20_000
MAX_SITES = 250_000
MAX_ID_BYTES_LISTED = 50_000_000  # each row repeats its record's id
MAX_MITOCHONDRIAL_BASES = 5_000_000  # the search for reduced tRNAs tries every place
MAX_COMPARED_BASES = 500_000

_USE_THE_COMMAND = "use `dihydro predict`, which has no such limit"
TOO_LARGE = f"The input is larger than the limit of {MAX_BYTES // 10**6} MB; {_USE_THE_COMMAND}."

_SWITCH = {"": True, "1": True, "true": True, "0": False, "false": False}
_OPTIONS: dict[str, tuple[Any, str]] = {
    "model": (str, ""),
    "lineage": (str, ""),
    "all": (lambda text: _SWITCH[text.lower()], "true or false"),
    "min_score": (float, "a number"),
    "top": (int, "a whole number"),
    "centre": (lambda text: _SWITCH[text.lower()], "true or false"),
    "strand": (str, ""),
    "alphabet": (str, ""),
}


class Job:
    """One prediction, from options as text."""

    def __init__(self, asked: Iterable[tuple[str, str]]) -> None:
        values: dict[str, Any] = {}
        for spelled, text in asked:
            name = spelled.replace("-", "_")
            if name not in _OPTIONS:
                raise UsageError(f"unknown option {spelled[:40]!r}; choose from {', '.join(_OPTIONS)}")
            if name in values:
                raise UsageError(f"{name} is given twice; give it once")
            convert, kind = _OPTIONS[name]
            try:
                values[name] = convert(text[:100])
            except (ValueError, KeyError):
                raise UsageError(f"{name} must be {kind}, not {text[:40]!r}") from None
        self.model, self.alphabet = values.pop("model", "default"), values.pop("alphabet", "auto")
        if self.model not in BUNDLED:
            raise UsageError(f"unknown model {self.model!r}; choose from {', '.join(BUNDLED)}")
        # Requests share the cores, so each takes one.
        self.run = Prediction(self.model, Options(all_sites=values.pop("all", False), threads=1, **values))

    def read(self, inputs: Mapping[str, IO[bytes]]) -> list[Batch]:
        """All of the named inputs, so that a fault or an excess is found before any scoring."""
        read, batches = self.run.summary.read, []
        for name, binary in inputs.items():
            for batch in read_stream(binary, name, MAX_BYTES, alphabet=self.alphabet, summary=read):
                batches.append(batch)
                _at_most(read.records, MAX_RECORDS, "records")
        if self.run.options.lineage == "mitochondrion":
            _at_most(read.bases, MAX_MITOCHONDRIAL_BASES, "bases with the lineage mitochondrion")
        if self.run.options.all_sites:
            _at_most(sum(len(batch.uridines()) for batch in batches), MAX_SITES, "sites to list")
        if self.run.options.top:
            _at_most(min(self.run.options.top, read.bases), MAX_SITES, "sites to list")
        return batches


def _at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"more than the limit of {limit:,} {what}; split the input, or {_USE_THE_COMMAND}")


def whole_table(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    tables, rows, id_bytes = [], 0, 0
    for part in parts:
        tables.append(part)
        rows += len(part)
        id_bytes += int(part["sequence_id"].str.len_bytes().cast(pl.Int64).sum())
        _at_most(rows, MAX_SITES, "sites to list")
        _at_most(id_bytes, MAX_ID_BYTES_LISTED, "bytes of ids in the result")
    return pl.concat(tables)


class Comparison(NamedTuple):
    """`table` has each bundled model's score at the sites that any of them calls."""

    table: pl.DataFrame
    calls: dict[str, int]
    unanimous: int


def compare_models(batches: list[Batch], lineage: str) -> Comparison:
    bases = sum(len(batch.bases) - batch.head - batch.tail for batch in batches)
    if bases > MAX_COMPARED_BASES:
        raise LimitError(
            f"the models are compared on at most {MAX_COMPARED_BASES:,} bases; give fewer, or do not compare"
        )
    table = whole_table(_compared(batches, Options(lineage, all_sites=True, threads=1)))
    calls = {name: int((table[name] >= CALL_THRESHOLD).sum()) for name in BUNDLED}
    return Comparison(table, calls, int((table["called_by"] == len(BUNDLED)).sum()))


def _compared(batches: list[Batch], options: Options) -> Iterator[pl.DataFrame]:
    """Every model lists the same uridines in the same order."""
    for results in zip(*(Prediction(name, options).results(batches) for name in BUNDLED), strict=True):
        scores = [result.sites["score"].alias(name) for name, result in zip(BUNDLED, results, strict=True)]
        places = results[0].sites.select("sequence_id", "position", "strand", "trna", "sprinzl")
        called_by = pl.sum_horizontal(pl.col(BUNDLED) >= CALL_THRESHOLD)
        yield places.hstack(scores).with_columns(called_by=called_by).filter(pl.col("called_by") > 0)
