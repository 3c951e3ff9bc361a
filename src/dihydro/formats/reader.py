"""The one way in for sequences: any source, any format, out as batches."""

import io
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import numpy as np

from dihydro.errors import InputError, UsageError
from dihydro.formats.annotations.trnascan import read_structures
from dihydro.formats.kinds import Kind, identify
from dihydro.formats.read_summary import ReadSummary
from dihydro.formats.sequences.batching import BATCH_BASES, Piece, make_batches
from dihydro.formats.sequences.fasta import IUPAC, clean_records, fasta_pieces
from dihydro.formats.sequences.genbank import genbank_pieces, record_genes
from dihydro.formats.sequences.modomics import checked_symbols, modomics_records, parent_bases
from dihydro.formats.tables.columns import read_table
from dihydro.formats.text import Progress, Source, open_source
from dihydro.sequences import Batch, Gene

__all__ = ["ALPHABETS", "ReadSummary", "read_sequences", "read_stream", "read_text"]

ALPHABETS = ("auto", "modomics")

_GROUP = 2000  # records that come one by one are cleaned this many at a time
_ONE_LINE_SEQUENCE = re.compile(rf"(?:[{IUPAC}\s-]|(?<!\S)\d+(?!\S)|\.(?!\w{{1,5}}$))+", re.IGNORECASE)
_PLAIN_SEQUENCE = re.compile("[ACGTUNacgtun]{30,}+")
_PATH_MARK = re.compile(r"^[~.]?/|[a-z]{2}[/\\_]|:\\|\.\w{1,8}$|[a-z]-[a-z]*[eio]")


def read_sequences(
    source: Any,
    *,
    alphabet: str = "auto",
    batch_bases: int = BATCH_BASES,
    summary: ReadSummary | None = None,
    progress: Progress | None = None,
    name: str | None = None,
) -> Iterator[Batch]:
    """Read a path, `-`, an open file, a sequence or FASTA text, a mapping from ids to sequences, a Biopython
    record or `Seq`, or a list of those.

    `progress` is called with each count of bytes read from disk. `name` is what messages call an open file.
    """
    return _Reader(alphabet, batch_bases, summary, progress).read(source, name)


def read_text(
    text: str, name: str = "the text", *, alphabet: str = "auto", summary: ReadSummary | None = None
) -> Iterator[Batch]:
    """Read the content of a file, held in a string. It is never taken for a path."""
    return read_stream(_as_file(text), name, alphabet=alphabet, summary=summary)


def read_stream(
    binary: IO[bytes],
    name: str,
    limit: int | None = None,
    *,
    alphabet: str = "auto",
    summary: ReadSummary | None = None,
) -> Iterator[Batch]:
    """Read an open binary file. Past `limit` bytes, once decompressed, this raises `LimitError`."""
    return _Reader(alphabet, BATCH_BASES, summary, None, limit).read(binary, name)


class _Reader:
    def __init__(
        self,
        alphabet: str,
        batch_bases: int,
        summary: ReadSummary | None,
        progress: Progress | None,
        limit: int | None = None,
    ) -> None:
        if alphabet not in ALPHABETS:
            raise UsageError(f"unknown alphabet {alphabet!r}; choose {' or '.join(ALPHABETS)}")
        if batch_bases < 1:
            raise UsageError(f"batch_bases must be 1 or more, not {batch_bases}")
        self.modomics = alphabet == "modomics"
        self.batch_bases = batch_bases
        self.summary = summary or ReadSummary()
        self.progress = progress
        self.limit = limit

    def read(self, source: Any, name: str | None) -> Iterator[Batch]:
        before = self.summary.records
        for is_record, group in itertools.groupby(self._items(source), lambda item: isinstance(item, tuple)):
            if is_record:
                yield from self._batches(self._record_pieces(group, name or ""), name or "")
            else:
                for item in group:
                    yield from self._file(item, name)
        if self.summary.records == before:
            raise InputError("no sequence found; give at least one")

    def _items(self, source: Any) -> Iterator[Any]:
        """Paths, open files, and single records as (id, sequence, genes)."""
        if isinstance(source, os.PathLike) or hasattr(source, "read"):
            yield _as_file(source.read()) if isinstance(source, io.TextIOBase) else source
        elif isinstance(source, str):
            if _is_path(source):
                yield source
            else:
                yield (
                    _as_file(source)
                    if "\n" in source or "\r" in source or ">" in source
                    else ("", source, [])
                )
        elif isinstance(source, bytes | bytearray):
            yield io.BytesIO(source)
        elif isinstance(source, Mapping):
            yield from (self._record(key, value) for key, value in source.items())
        elif hasattr(source, "seq") and hasattr(source, "features"):
            yield self._record("" if source.id in (None, "<unknown id>") else source.id, source)
        elif hasattr(source, "reverse_complement"):
            yield self._record("", source)
        elif isinstance(source, Iterable) and not hasattr(source, "columns"):
            for part in source:
                yield from self._items(part)
        else:
            raise UsageError(
                f"cannot read sequences from a {type(source).__name__}; "
                "give a path, a sequence, a mapping from ids to sequences, or Biopython records"
            )

    def _record(self, key: object, value: Any) -> tuple[str, str, list[Gene]]:
        genes = record_genes(value, self.summary.remarks) if hasattr(value, "features") else []
        sequence = getattr(value, "seq", value)
        if not (isinstance(sequence, str) or getattr(sequence, "defined", False)):
            raise InputError(f"record {key!r} holds no sequence; give a str, a Seq or a SeqRecord with bases")
        return re.sub(r"[\t\n\r]", " ", str(key)).encode(errors="replace").decode(), str(sequence), genes

    def _file(self, item: Any, name: str | None) -> Iterator[Batch]:
        if hasattr(item, "read"):
            own_name = getattr(item, "name", None)
            name = name or (own_name if isinstance(own_name, str) else "the text")
            yield from self._source(Source(item, name, self.limit, self.progress))
        else:
            with open_source(item, self.progress) as source:
                yield from self._source(source)

    def _source(self, source: Source) -> Iterator[Batch]:
        kind = identify(source)
        try:
            yield from self._batches(self._pieces(source, kind), source.name)
        except InputError as error:
            if error.line:
                source.check_archive()
            raise

    def _pieces(self, source: Source, kind: Kind) -> Iterator[Piece]:
        if kind is Kind.MODOMICS or (self.modomics and kind in (Kind.FASTA, Kind.BARE)):
            for records in _groups(modomics_records(source, any_header=self.modomics)):
                ids, sequences = [record.id for record in records], [record.sequence for record in records]
                yield clean_records(ids, sequences, source.name, None)
        elif kind in (Kind.FASTA, Kind.FASTQ):
            yield from fasta_pieces(source, fastq=kind is Kind.FASTQ)
        elif kind is Kind.BARE:
            yield from self._bare_pieces(source)
        elif kind is Kind.GENBANK:
            yield from genbank_pieces(source, self.summary.remarks)
        elif kind is Kind.TABLE:
            table = read_table(source)
            yield self._clean(table.ids(), table.columns["sequence"], source.name, table.lines)
        elif kind is Kind.TRNASCAN_STRUCTURES:
            for genes in _groups(read_structures(source)):
                yield self._clean(
                    [gene.id for gene in genes], [gene.sequence for gene in genes], source.name, None
                )
        else:
            reason = f"this is {kind.value}, not sequences; give the genome, and this file as --annotation"
            raise InputError(reason, source.name)

    def _bare_pieces(self, source: Source) -> Iterator[Piece]:
        pieces = itertools.dropwhile(lambda piece: not (len(piece.bases) or piece.ids), fasta_pieces(source))
        first = next(pieces, None)
        if first is None:
            return
        if not first.ids or first.starts[0] > 0:
            if re.search(r"[ACGTUacgtu] *\n\s*[ACGTUacgtu]", source.preview.partition(">")[0]):
                self.summary.remarks.append(
                    f"{source.name}: lines with no header were read as one sequence; "
                    "if they are several, put a '>' line above each."
                )
            first = Piece(first.bases, np.append(0, first.starts), ["", *first.ids])
        yield first
        yield from pieces

    def _record_pieces(self, records: Iterable[Any], name: str) -> Iterator[Piece]:
        for group in _groups(records):
            ids, sequences, genes = map(list, zip(*group, strict=True))
            annotated = {record: found for record, found in enumerate(genes) if found}
            yield self._clean(ids, sequences, name, None)._replace(genes=annotated)

    def _clean(self, ids: list[str], sequences: list[str], name: str, lines: list[int] | None) -> Piece:
        if self.modomics:
            places = lines or itertools.repeat(None)
            sequences = [
                parent_bases(checked_symbols(s, name, at)) for s, at in zip(sequences, places, strict=False)
            ]
        return clean_records(ids, sequences, name, lines)

    def _batches(self, pieces: Iterator[Piece], name: str) -> Iterator[Batch]:
        for batch in make_batches(self._named(pieces, name), self.batch_bases):
            self.summary.add(batch)
            yield batch

    def _named(self, pieces: Iterator[Piece], name: str) -> Iterator[Piece]:
        """Name each record that has no id by its number, and refuse an input without a single base."""
        records, bases = self.summary.records, 0
        for piece in pieces:
            if "" in piece.ids:
                piece.ids[:] = [given or f"sequence_{i}" for i, given in enumerate(piece.ids, records + 1)]
            records += len(piece.ids)
            bases += len(piece.bases)
            yield piece
        if not bases:
            raise InputError("no sequence found; give at least one record that has bases", name)


def _is_path(text: str) -> bool:
    """Whether a string names a file. What may be a mistyped path counts, and is never read as bases."""
    if text == "-":
        return True
    if _PLAIN_SEQUENCE.fullmatch(text):  # the usual item of a long list, so it must be quick
        return False
    if not text.strip() or "\n" in text or "\r" in text or text.lstrip().startswith(">"):
        return False
    if os.path.lexists(text[:4096]):
        return True
    start = text[:4096]
    letters = re.sub("[^A-Z]", "", start.upper())
    bases = sum(map(letters.count, "ACGTUN"))
    # Names such as "data" or "human-trna" consist of IUPAC codes, so a short sequence must be plainer.
    share = 0.65 if len(letters) >= (5 if start.isupper() else 20) else 1
    if _ONE_LINE_SEQUENCE.fullmatch(start) and bases >= share * len(letters) > 0:
        return False
    # A long one is a sequence with a fault, or a protein, and deserves the message for that.
    return len(text) < 4096 and (len(letters) < 20 or bool(_PATH_MARK.search(text)))


def _as_file(text: str) -> IO[bytes]:
    return io.BytesIO(text.encode(errors="replace"))


def _groups(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    while group := list(itertools.islice(remaining, _GROUP)):
        yield group
