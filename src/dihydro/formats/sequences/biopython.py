"""Biopython's records, and the formats that it parses for us: EMBL, Stockholm and Clustal."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from dihydro.errors import InputError
from dihydro.formats.annotations.features import record_genes
from dihydro.formats.sequences.batching import Piece
from dihydro.formats.sequences.organisms import with_organisms
from dihydro.formats.sequences.taxonomy import record_lineage, record_organism
from dihydro.formats.text import AS_WINDOWS, Source

# Stockholm's markup and Clustal's lines of conservation, which we do not need and Biopython is strict about.
_MARKUP = re.compile(r"^(#=.*|[ \t*:.]+)$", re.MULTILINE)
# A feature that starts before its record, which Biopython would leave without a location.
_OVERHANG = re.compile(r"^(FT .*?[ (,<])(?:-\d+|0)(?=\.\.)", re.MULTILINE)
# A record that is ready to be submitted has XXX for its accession, and its own name on such a line.
_SUBMITTED_NAME = re.compile(r"^AC \* _?(\S+)", re.MULTILINE)
# After such a line, Biopython would wait for ever for the rows.
_CLUSTAL_TITLE = re.compile(r"(CLUSTAL|PROBCONS|MUSCLE|MSAPROBS|Kalign|Biopython)\b")
_DECLARED = re.compile(r"^SQ +Sequence +(\d{1,12}) BP", re.MULTILINE | re.IGNORECASE)


def annotated(piece: Piece, records: Mapping[int, Any], name: str, remarks: list[str]) -> Piece:
    """Add the genes, lineages and organisms that Biopython records state. Keys are indices in the piece."""
    lineages = {i: lineage for i, each in records.items() if (lineage := record_lineage(each))}
    return with_organisms(piece, {i: record_organism(each) for i, each in records.items()})._replace(
        genes={i: genes for i, each in records.items() if (genes := record_genes(each, name, remarks))},
        lineages={**piece.lineages, **lineages},
    )


def embl_records(source: Source) -> Iterator[Any]:
    """Each record of an EMBL file, as a `SeqRecord`."""
    lines: list[str] = []
    first_line = 0
    for number, line in source.lines(AS_WINDOWS):
        if line.startswith("ID "):
            if lines:
                break
            first_line = number
        if first_line and line.strip():
            lines.append(line)
        if first_line and line.startswith("//"):
            yield _embl_record("\n".join([*lines, ""]), source.name, first_line)
            lines, first_line = [], 0
    if lines:
        reason = "the record does not end with //, so it is truncated; download it again"
        raise InputError(reason, source.name, first_line)


def _embl_record(text: str, name: str, line: int) -> Any:
    if re.match(r".* AA\.", text):
        raise InputError("this is a protein record; give RNA or DNA sequences", name, line)
    record = _parsed(_OVERHANG.sub(r"\g<1>1", text), "embl", name, line)[0]
    if record.id.startswith("XXX") and (submitted := _SUBMITTED_NAME.search(text)):
        record.id = submitted[1]
    if (declared := _DECLARED.search(text)) and int(declared[1]) != len(record):
        reason = (
            f"the record declares {int(declared[1]):,} bases but holds {len(record):,}; download it again"
        )
        raise InputError(reason, name, line)
    return record


def alignment_records(source: Source, format: str) -> Iterator[tuple[str, str]]:
    """The id and the sequence of each row of the alignments in a file. `format` is Biopython's name."""
    text = _MARKUP.sub("", source.document()).strip() + "\n"
    last_line = text.rstrip().rpartition("\n")[2].strip()
    truncated = {"stockholm": last_line != "//", "clustal": _CLUSTAL_TITLE.match(last_line)}
    if truncated[format]:
        raise InputError("the alignment is truncated; copy it again", source.name)
    for record in _parsed(text, format, source.name, None):
        yield record.id, re.sub("[~_]", "-", str(record.seq))


def _parsed(text: str, format: str, name: str, line: int | None) -> list[Any]:
    from Bio import BiopythonWarning, SeqIO

    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
            records = list(SeqIO.parse(io.StringIO(text), format))
    except MemoryError:
        raise
    except UnicodeError as error:
        raise InputError("a symbol in the sequence is no base; remove it", name, line) from error
    except Exception as error:  # its parsers also fail with assertions and with errors of indexing
        cause = " ".join(str(error).split())[:200] or "a line is out of place"
        reason = f"cannot be read as {format.upper()} ({cause}); repair it, or convert it to FASTA"
        raise InputError(reason, name, line) from error
    if not records:
        raise InputError("no sequence found; give at least one record that has bases", name, line)
    return records
