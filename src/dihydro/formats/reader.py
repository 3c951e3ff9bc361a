"""Read sequences from any source and in any format, and give them in batches."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dihydro.errors import InputError, LimitError, UsageError
from dihydro.formats.decompression import Progress
from dihydro.formats.parsing import Parser
from dihydro.formats.read_summary import ReadSummary
from dihydro.formats.sequences.batching import BATCH_BASES, Piece, make_batches
from dihydro.formats.sequences.organisms import OrganismPattern
from dihydro.formats.sources import File, Record, sort_out
from dihydro.formats.tables.columns import TextTable
from dihydro.formats.tables.frames import FRAME
from dihydro.formats.text import open_source
from dihydro.sequences import Batch, Input
from dihydro.waiting import Waiting

ALPHABETS = ("auto", "modomics")


def read_sequences(
    source: Any,
    *,
    alphabet: str = "auto",
    batch_bases: int = BATCH_BASES,
    summary: ReadSummary | None = None,
    progress: Progress | None = None,
    organism_from: str | None = None,
    skip_bad_inputs: bool = False,
) -> Iterator[Batch]:
    """Read a path, `-`, an open file, a sequence or FASTA text, a mapping from ids to sequences, a data frame
    or series, a Biopython record or `Seq`, or a list of those.

    `progress` is called with each count of bytes read from disk.
    `organism_from` is a regular expression that finds the organism's name in each header line or id.
    With `skip_bad_inputs`, a file that cannot be read whole gives no record, and `summary.skipped` says why.
    """
    pattern = None if organism_from is None else OrganismPattern(organism_from)
    reader = Reader(alphabet, summary or ReadSummary(), pattern, skip_bad_inputs, batch_bases, progress)
    return reader.read(sort_out(source))


@dataclass
class Reader:
    """Reads inputs with the options of `read_sequences`, and with a server's limits.

    It raises `LimitError` as soon as a file is past `max_bytes`, once decompressed, or all inputs together
    are past `max_records`.
    """

    alphabet: str
    summary: ReadSummary
    pattern: OrganismPattern | None = None
    skip_bad_inputs: bool = False
    batch_bases: int = BATCH_BASES
    progress: Progress | None = None
    max_bytes: int | None = None
    max_records: int | None = None

    def __post_init__(self) -> None:
        if self.alphabet not in ALPHABETS:
            raise UsageError(f"unknown alphabet {self.alphabet!r}; choose {' or '.join(ALPHABETS)}")
        if self.batch_bases < 1:
            raise UsageError(f"batch_bases must be 1 or more, not {self.batch_bases}")
        self._parser = Parser(self.alphabet == "modomics", self.summary.remarks, self.max_records)
        self._records = 0  # of the run so far, with those that are not yet in a batch

    def read(self, parts: Iterable[File | TextTable | Record]) -> Iterator[Batch]:
        before = self._records = self.summary.records
        for batch in make_batches(self._pieces(parts), self.batch_bases):
            self.summary.add(batch)
            yield batch
        if self.summary.records > before:
            if self.pattern:
                self.pattern.require_a_match()
        elif self.summary.skipped:
            yield Batch.of([])  # so that later stages still make their empty tables
        else:
            raise InputError("no sequence found; give at least one")

    def _pieces(self, parts: Iterable[Any]) -> Iterator[Piece]:
        """Parse each input: a file, a table, or a run of single records."""
        for kind, run in itertools.groupby(parts, type):
            if kind is Record:
                yield from self._input(self._parser.records(run, ""), self._new_input(None), "")
            elif kind is TextTable:
                for table in run:
                    yield from self._input([self._parser.table(table, FRAME)], self._new_input(None), FRAME)
            else:
                for file in run:
                    read = self._whole_file_or_nothing if self.skip_bad_inputs else self._file
                    yield from read(file, self._new_input(file.source))

    def _new_input(self, source: str | None) -> Input:
        self.summary.inputs.append(Input(len(self.summary.inputs), source))
        return self.summary.inputs[-1]

    def _file(self, file: File, this: Input) -> Iterator[Piece]:
        with open_source(file.content, self.progress, file.name, self.max_bytes) as source:
            yield from self._input(self._parser.file(source), this, source.name)

    def _whole_file_or_nothing(self, file: File, this: Input) -> Iterator[Piece]:
        """Hold a file's pieces back until its end, since a fault may lie anywhere in it."""
        records_before, remarks_before = self._records, len(self.summary.remarks)
        with Waiting[Piece]() as waiting:
            try:
                for piece in self._file(file, this):
                    waiting.add(piece)
            except InputError as error:
                self.summary.skipped[this] = str(InputError(error.reason, line=error.line))
                self._records = records_before
                del self.summary.remarks[remarks_before:]
            else:
                yield from waiting.replay()

    def _input(self, pieces: Iterable[Piece], this: Input, name: str) -> Iterator[Piece]:
        """Mark where an input begins, name each record that has no id, and refuse one without a base."""
        records_before, bases = self._records, 0
        for piece in pieces:
            if "" in piece.ids:
                numbered = enumerate(piece.ids, self._records + 1)
                piece.ids[:] = [given or f"sequence_{number}" for number, given in numbered]
            if self.pattern:
                piece = self.pattern.apply(piece)
            begins = piece.ids and self._records == records_before
            self._records += len(piece.ids)
            bases += len(piece.bases)
            if self.max_records is not None and self._records > self.max_records:
                reason = f"the whole input has more than the limit of {self.max_records:,} records"
                raise LimitError(f"{reason}; send fewer, or use the dihydro command in a terminal", name)
            yield piece._replace(inputs={0: this} if begins else {}, headers="")
        if not bases:
            raise InputError("no sequence found; give at least one record that has bases", name)
