"""Which parser reads which kind of input. Each gives pieces of clean bases."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dihydro.errors import InputError
from dihydro.formats.annotations.trnascan import read_structures
from dihydro.formats.kinds import Kind, identify
from dihydro.formats.sequences.bare import bare_pieces, holds_one_to_a_line
from dihydro.formats.sequences.batching import Piece
from dihydro.formats.sequences.biopython import alignment_records, annotated, embl_records
from dihydro.formats.sequences.embedded import gff_pieces
from dihydro.formats.sequences.fasta import clean_records, fasta_pieces
from dihydro.formats.sequences.modomics import checked_symbols, modomics_records, parent_bases
from dihydro.formats.sequences.organisms import with_organisms
from dihydro.formats.sources import Record
from dihydro.formats.tables.columns import TextTable, read_table
from dihydro.formats.text import CHUNK_BYTES, Source

_GROUP = 2000  # records that come one by one are cleaned this many at a time


class Parser(NamedTuple):
    """Parses inputs into pieces, and adds notes for the user to `remarks`. Tables stop past `max_records`."""

    modomics: bool
    remarks: list[str]
    max_records: int | None

    def file(self, source: Source) -> Iterator[Piece]:
        kind = identify(source)
        if kind is Kind.BARE and holds_one_to_a_line(source.preview):
            yield from self._one_to_a_line(source)
        elif kind is Kind.MODOMICS or (self.modomics and kind in (Kind.FASTA, Kind.BARE)):
            yield from self._modomics(source)
        elif kind in (Kind.FASTA, Kind.FASTQ):
            yield from fasta_pieces(source, fastq=kind is Kind.FASTQ)
        elif kind is Kind.BARE:
            yield from bare_pieces(source, self.remarks)
        elif kind is Kind.GENBANK:
            from dihydro.formats.sequences.genbank import genbank_pieces  # other formats are spared Biopython

            yield from genbank_pieces(source, self.remarks)
        elif kind is Kind.GFF:
            yield from gff_pieces(source, self.remarks)
        elif kind is Kind.EMBL:
            yield from self.records((Record(each.id, each) for each in embl_records(source)), source.name)
        elif kind in (Kind.STOCKHOLM, Kind.CLUSTAL):
            rows = alignment_records(source, kind.name.lower())
            yield from self.records(itertools.starmap(Record, rows), source.name)
        elif kind is Kind.TABLE:
            yield self.table(read_table(source, self.max_records), source.name)
        elif kind is Kind.TRNASCAN_STRUCTURES:
            yield from self._structures(source)
        else:
            reason = f"this is {kind.value}, not sequences; give the genome, and this file as its annotation"
            raise InputError(reason, source.name).mended_by("annotation")

    def table(self, table: TextTable, name: str) -> Piece:
        piece = self._clean(table.ids(), table.columns["sequence"], name, table.lines)
        return with_organisms(piece, dict(enumerate(table.columns.get("species", []))))

    def records(self, records: Iterable[Record], name: str) -> Iterator[Piece]:
        """Clean records that are in memory, and keep the genes, lineages and organisms of Biopython's."""
        for group in _groups(records):
            ids = [_on_one_line(each.id) for each in group]
            described = {i: r.sequence for i, r in enumerate(group) if hasattr(r.sequence, "features")}
            headers = ids.copy()
            for i, record in described.items():
                if str(record.description).startswith(f"{ids[i]} "):  # as it is for a record from FASTA
                    headers[i] = _on_one_line(record.description)
            piece = self._clean(ids, [_bases_of(each, name) for each in group], name, None, headers)
            yield annotated(piece, described, name, self.remarks)

    def _one_to_a_line(self, source: Source) -> Iterator[Piece]:
        rows = ((number, line) for number, line in source.lines() if line.strip()[:1] not in ("", ";"))
        while group := list(itertools.islice(rows, _GROUP)):
            numbers, sequences = map(list, zip(*group, strict=True))
            yield self._clean([""] * len(group), sequences, source.name, numbers)

    def _modomics(self, source: Source) -> Iterator[Piece]:
        for group in _groups(modomics_records(source, any_header=self.modomics)):
            ids, sequences = [each.id for each in group], [each.sequence for each in group]
            piece = clean_records(ids, sequences, source.name, None, [each.header for each in group])
            yield with_organisms(piece, {i: each.species or "" for i, each in enumerate(group)})

    def _structures(self, source: Source) -> Iterator[Piece]:
        for group in _groups(read_structures(source)):
            ids, sequences = [gene.id for gene in group], [gene.sequence for gene in group]
            pseudogenes = {
                i: [gene.alone()] for i, gene in enumerate(group) if gene.pseudogene and gene.sequence
            }
            yield self._clean(ids, sequences, source.name, None)._replace(genes=pseudogenes)

    def _clean(
        self,
        ids: list[str],
        sequences: list[str],
        name: str,
        lines: list[int] | None,
        headers: Sequence[str] = (),
    ) -> Piece:
        if self.modomics:
            places = lines or itertools.repeat(None)
            sequences = [
                parent_bases(checked_symbols(s, name, at)) for s, at in zip(sequences, places, strict=False)
            ]
        return clean_records(ids, sequences, name, lines, headers)


def _on_one_line(text: str) -> str:
    return re.sub(r"[\t\n\r]", " ", text).encode(errors="replace").decode()


def _bases_of(record: Record, name: str) -> str:
    sequence = getattr(record.sequence, "seq", record.sequence)
    if not (isinstance(sequence, str) or getattr(sequence, "defined", False)):
        reason = f"record {record.id!r} holds no sequence; give a str, a Seq or a SeqRecord with bases"
        if name:
            reason = (
                f"record {record.id!r} was downloaded without its bases; download it with them, or as FASTA"
            )
        raise InputError(reason, name)
    return str(sequence)


def _groups(records: Iterable[Any]) -> Iterator[list[Any]]:
    """Gather records into lists. A long record ends its list, so that genomes do not pile up."""
    group: list[Any] = []
    for record in records:
        group.append(record)
        sequence = record.sequence
        if len(group) == _GROUP or (hasattr(sequence, "seq") and len(sequence.seq or "") > CHUNK_BYTES):
            yield group
            group = []
    if group:
        yield group
