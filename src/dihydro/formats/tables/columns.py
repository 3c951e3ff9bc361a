"""Tables of sequences, as spreadsheets save them: find the header, name the columns, keep line numbers."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dihydro.errors import InputError, LimitError
from dihydro.formats.text import MAX_DOCUMENT_BYTES, PREVIEW_BYTES, Source

Row = tuple[int, list[str]]  # a line number and its cells

MAX_TITLE_ROWS = 50
MAX_CELLS = 20_000_000
MAX_SHEET_COLUMNS = 2000
DELIMITERS = "\t,;| "

LABELS = dict.fromkeys(["1", "yes", "y", "true", "d", "positive", "pos", "+"], 1)
LABELS |= dict.fromkeys(["0", "-1", "no", "n", "false", "u", "negative", "neg", "-", "non-d", "non_d"], 0)

# Other spellings of our columns. They count only where no column has the proper name.
_ALIASES = {
    "sequence": ("sequences", "seq", "rna", "rna_sequence", "dna_sequence", "trna_sequence", "window"),
    "id": ("sequence_id", "seq_id", "identifier", "name", "accession"),
    "label": ("labels", "class", "is_d"),
    "d_positions": ("d_position", "dpositions", "d_sites"),
    "species": ("organism",),
}
_KNOWN = {*_ALIASES, *itertools.chain(*_ALIASES.values()), "lineage"}
_CELL_TAG = re.compile(rb"<(?:\w+:)?c[\s/>]")
_SEQUENCE = re.compile(r"(?=(?:[^ACGTU]*[ACGTU]){4})[ACGTUNRYSWKMBDHV.-]{5,}", re.IGNORECASE)


class Table(NamedTuple):
    """Text cells by column name, and the line that each row came from."""

    columns: dict[str, list[str]]
    lines: list[int]

    def ids(self) -> list[str]:
        """The `id` column. A row without one is named by its number among the rows."""
        given = self.columns.get("id", [""] * len(self.lines))
        return [" ".join(cell.split()) or f"sequence_{row}" for row, cell in enumerate(given, 1)]


class Layout(NamedTuple):
    """The names of the columns, and the line of the header, which is 0 if there is none."""

    names: list[str]
    line: int


def read_table(source: Source) -> Table:
    """Read delimited text or an xlsx workbook. The result has a `sequence` column."""
    if is_workbook(source.head):
        layout, rows = _sheet(source)
    else:
        text = source.document()
        found = find_layout(text[:PREVIEW_BYTES])
        if found is None:
            raise InputError("no column is called 'sequence'; add a header row that names it", source.name)
        delimiter, layout = found
        rows = split_rows(text, delimiter, source.name)
    return _collect(layout, rows, source.name)


def find_layout(start: str) -> tuple[str, Layout] | None:
    """The delimiter and layout of a table of sequences that begins with `start`, or None if it is none."""
    lines = [line[:5000] for line in start.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]]
    layouts: list[tuple[str, Layout]] = []
    for delimiter in DELIMITERS:
        rows = [(number, split_line(line, delimiter)) for number, line in enumerate(lines, 1)]
        layout = _header_layout(rows) or _headless_layout(rows, delimiter)
        if layout and layout.line and _is_comment(lines[layout.line - 1 :]):
            continue
        # Words of a title, or the blocks of a pasted sequence, are no columns.
        if layout and (delimiter != " " or _spaces_part_columns(layout, layouts)):
            layouts.append((delimiter, layout))
    return max(layouts, key=lambda found: _merit(found[1]), default=None)


def _is_comment(lines: list[str]) -> bool:
    """Whether the first line is a remark such as `; sequence`, not a header whose first cell is empty."""
    return lines[0].startswith(";") and not any(line.startswith(";") for line in lines[1:2])


def _spaces_part_columns(layout: Layout, others: list[tuple[str, Layout]]) -> bool:
    return bool({"label", "d_positions"} & {*layout.names}) and all(
        len(other.names) == 1 for _, other in others
    )


def split_line(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def split_rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))  # a cell may hold a chromosome
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        # A quote that is never closed would swallow the rows below it.
        if reader.line_num > line and any(
            cell.count("\n") > 1 and _holds_rows(cell, delimiter) for cell in cells
        ):
            raise InputError('a quote (") opens here and is not closed; remove it', name, line)
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04") and b"xl/" in head


def label_of(cell: str) -> int | None:
    """1 or 0 for any usual way to write a label, else None."""
    if cell in LABELS:
        return LABELS[cell]
    return LABELS.get(re.sub(r"^['+](?=.)|(?<=\d)([.,]0+)?(e\+0+)?$", "", cell.lower().replace("−", "-")))


def _holds_rows(cell: str, delimiter: str) -> bool:
    return any(
        _SEQUENCE.fullmatch(part.strip())
        for line in cell.split("\n")[1:]
        if delimiter in line
        for part in line.split(delimiter)
    )


def _merit(layout: Layout) -> tuple[bool, int, int]:
    return layout.line > 0, len(_KNOWN & {*layout.names}), len(layout.names)


def _column_name(cell: str) -> str:
    """`D positions (1-based)` becomes `d_positions`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"[(\[].*", "", cell[:200].lower())).strip("_")


def _column_names(cells: list[str]) -> list[str]:
    names = [_column_name(cell) for cell in cells]
    for proper, aliases in _ALIASES.items():
        if proper not in names:
            # Any column will do for an id. Two that could be anything else make the table ambiguous.
            present = [alias for alias in aliases if alias in names][: 1 if proper == "id" else None]
            names = [proper if name in present else name for name in names]
    return names


def _header_layout(rows: Iterable[Row]) -> Layout | None:
    layouts: list[Layout] = []
    for line, cells in rows:
        if layouts and any(map(_SEQUENCE.fullmatch, cells)):
            break
        names = _column_names(cells)
        # A pasted sequence may end in a line such as RNA, and FASTA may call a record "sequence".
        if "sequence" in names and not cells[0].startswith(">") and "".join(cells).lower() != "rna":
            layouts.append(Layout(names, line))
    return max(reversed(layouts), key=_merit, default=None)  # a title may be just "Sequences"


def _headless_layout(rows: list[Row], delimiter: str) -> Layout | None:
    """With no header that we know, name the columns by what they hold: a sequence, a label, an id."""
    rows = [(line, cells) for line, cells in rows if any(cells)]
    rows = rows[:-1] if len(rows) > 2 else rows  # the last may be cut short
    rows = list(itertools.dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows))
    body = [cells for _, cells in rows]
    columns = list(itertools.zip_longest(*body, fillvalue=""))
    sequences = [i for i, column in enumerate(columns) if _mostly(map(_SEQUENCE.fullmatch, column))]
    if len(sequences) != 1 or body[0][0].startswith(">"):
        return None
    if delimiter != " " and _is_header(body[0], columns[sequences[0]][0]):
        names = _column_names(body[0])
        return Layout([*names[: sequences[0]], "sequence", *names[sequences[0] + 1 :]], rows[0][0])
    names = [""] * len(columns)
    for i, column in enumerate(columns):
        if i in sequences:
            names[i] = "sequence"
        elif _mostly(label_of(cell) is not None for cell in column):
            names[i] = "label"
        elif any(column) and "id" not in names:
            names[i] = "id"
    if delimiter in "\t " and ("label" not in names or len(body) == 1) and _is_pasted(body):
        return None
    return Layout(names, 0)


def _is_header(cells: list[str], above_sequences: str) -> bool:
    """Whether a first row holds words, and so names columns, if not by names that we know."""
    words = all(label_of(cell) is None and not cell[:1].isdigit() for cell in cells)
    return (
        words
        and 0 < len(above_sequences) < 30
        and not _mostly(c in "ACGTUN" for c in above_sequences.upper())
    )


def _mostly(truths: Iterable[object]) -> bool:
    votes = [bool(truth) for truth in truths]
    return 2 * sum(votes) > len(votes)


def _is_pasted(rows: list[list[str]]) -> bool:
    """Whether rows are the numbered lines of one sequence, not sequences numbered 1, 2, 3."""
    cells = [cell for row in rows for cell in row if cell]
    numbers = [int(cell[:18]) for cell in cells if cell.isdecimal()]
    counting = len(numbers) > 1 and numbers[1] == numbers[0] + 1
    return not counting and all(re.fullmatch(r"\d+|[ACGTUN .-]+", cell.upper()) for cell in cells)


def _collect(layout: Layout, rows: Iterable[Row], name: str) -> Table:
    for column in ("sequence", "label", "d_positions", "id", "species", "lineage"):
        if layout.names.count(column) > 1:
            reason = (
                f"more than one column could be {column!r}; give the columns different names in a header row"
            )
            raise InputError(reason, name, layout.line or 1)
    width, sequence = len(layout.names), layout.names.index("sequence")
    header: list[str] = []
    kept: list[list[str]] = []
    lines = []
    for line, cells in rows:
        if line == layout.line:
            header, width = cells, max(width, len(cells))  # the layout saw only the start of a long line
        if line <= layout.line or cells == header or not any(cells):
            continue
        cells += [""] * (width - len(cells))
        if not any(cells[1:]) and _is_remark(cells[0], sequence == 0, titled=not (kept or layout.line)):
            continue
        if any(cells[width:]):
            reason = (
                f"the row has more cells than the table's {width} columns; quote cells that hold a separator"
            )
            raise InputError(reason, name, line)
        if width * len(kept) > MAX_CELLS:
            raise LimitError(
                f"the table has more than {MAX_CELLS:,} cells; remove columns, or use FASTA", name, line
            )
        kept.append(cells)
        lines.append(line)
    columns = {column: [cells[i] for cells in kept] for i, column in enumerate(layout.names) if column}
    return Table(columns, lines)


def _is_remark(cell: str, in_sequence_column: bool, titled: bool) -> bool:
    """Whether a row with only this first cell is a comment, or a title above a table with no header."""
    return cell.startswith(("#", "```")) or (
        titled and not (in_sequence_column and _SEQUENCE.fullmatch(cell))
    )


def _sheet(source: Source) -> tuple[Layout, Iterable[Row]]:
    """The one sheet of a workbook that holds sequences."""
    import fastexcel

    limit = source.lower_limit(MAX_DOCUMENT_BYTES)
    data = b"".join(source.chunks())
    try:
        _check_workbook_size(data, limit, source.name)
        book = fastexcel.read_excel(data)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # zip and XML fail in many ways, and a Rust panic is no Exception
        raise InputError("the workbook is damaged; save it again as xlsx or CSV", source.name) from error
    found = {}
    for name, sheet in sheets.items():
        rows = [
            (line, [(cell or "").strip() for cell in cells])
            for line, cells in enumerate(sheet.iter_rows(), 1)
        ]
        top = rows[:MAX_TITLE_ROWS]
        if layout := _header_layout(top) or _headless_layout(top, ","):
            found[name] = layout, rows
    if not found:
        raise InputError(
            "no sheet has a column called 'sequence'; add a header row that names it", source.name
        )
    if len(found) > 1:
        reason = (
            f"the sheets {', '.join(map(repr, found))} all hold sequences; save the one you mean on its own"
        )
        raise InputError(reason, source.name)
    return found.popitem()[1]


def _check_workbook_size(data: bytes, limit: int, name: str) -> None:
    """A small workbook can unpack to any size, and one far-off cell makes its reader fill the whole grid."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise LimitError(f"larger than the limit of {limit:,} bytes, unpacked; save it as CSV", name)
        for member in archive.namelist():
            xml = archive.read(member)
            columns = set(re.findall(rb"""\sr\s*=\s*["']([A-Za-z]+)\d""", xml))
            rows = set(re.findall(rb"""\sr\s*=\s*["'][A-Za-z]*(\d+)""", xml))
            unnumbered = [len(_CELL_TAG.findall(row)) for row in xml.split(b"row>")]
            width = max([*map(_column_number, columns), *unnumbered])
            if width > MAX_SHEET_COLUMNS or width * max([*map(int, rows), len(unnumbered)]) > MAX_CELLS:
                reason = f"a sheet spans more than {MAX_SHEET_COLUMNS:,} columns or {MAX_CELLS:,} cells"
                raise LimitError(f"{reason}; save it as CSV", name)


def _column_number(letters: bytes) -> int:
    """1 for A, 27 for AA."""
    return sum((letter & 31) * 26**power for power, letter in enumerate(letters[:9][::-1]))
