"""The shape of a table of sequences as spreadsheets save it: its delimiter, its header and its columns."""

import csv
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from dihydro.errors import InputError

Row = tuple[int, list[str]]  # a line number and its cells

MAX_TITLE_ROWS = 50
MAX_CELLS = 20_000_000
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
SEQUENCE = re.compile(r"(?=(?:[^ACGTU]*[ACGTU]){4})[ACGTUNRYSWKMBDHV.-]{5,}", re.IGNORECASE)


class Layout(NamedTuple):
    """The names of the columns, and the line of the header, which is 0 if there is none."""

    names: list[str]
    line: int


def find_layout(start: str) -> tuple[str, Layout] | None:
    """The delimiter and layout of a table of sequences that begins with `start`, or None if it is none."""
    lines = [line[:5000] for line in start.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]]
    layouts: list[tuple[str, Layout]] = []
    for delimiter in DELIMITERS:
        rows = [(number, split_line(line, delimiter)) for number, line in enumerate(lines, 1)]
        layout = layout_of(rows, delimiter)
        if layout and layout.line and _is_comment(lines[layout.line - 1 :]):
            continue
        # Words of a title, or the blocks of a pasted sequence, are no columns.
        if layout and (delimiter != " " or _spaces_part_columns(layout, layouts)):
            layouts.append((delimiter, layout))
    return max(layouts, key=lambda found: _merit(found[1]), default=None)


def layout_of(rows: list[Row], delimiter: str = ",") -> Layout | None:
    """The layout of a table that begins with these rows, or None if they hold no sequences."""
    return _header_layout(rows) or _headless_layout(rows, delimiter)


def check_names(names: list[str], source: str, line: int | None) -> None:
    for column in ("sequence", "label", "d_positions", "id", "species", "lineage"):
        if names.count(column) > 1:
            reason = (
                f"more than one column could be {column!r}; give the columns different names in a header row"
            )
            raise InputError(reason, source, line)


def _is_comment(lines: list[str]) -> bool:
    """Whether the first line is a remark such as `; sequence`, not a header whose first cell is empty."""
    return lines[0].startswith(";") and not any(line.startswith(";") for line in lines[1:2])


def _spaces_part_columns(layout: Layout, others: list[tuple[str, Layout]]) -> bool:
    return bool({"label", "d_positions"} & {*layout.names}) and all(
        len(other.names) == 1 for _, other in others
    )


def split_line(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def label_of(cell: str) -> int | None:
    """1 or 0 for any usual way to write a label, else None."""
    if cell in LABELS:
        return LABELS[cell]
    return LABELS.get(re.sub(r"^['+](?=.)|(?<=\d)([.,]0+)?(e\+0+)?$", "", cell.lower().replace("−", "-")))


def _merit(layout: Layout) -> tuple[bool, int, int]:
    return layout.line > 0, len(_KNOWN & {*layout.names}), len(layout.names)


def _column_name(cell: str) -> str:
    """Normalise a heading, so that `D positions (1-based)` becomes `d_positions`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"[(\[].*", "", cell[:200].lower())).strip("_")


def column_names(cells: list[str]) -> list[str]:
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
        if layouts and any(map(SEQUENCE.fullmatch, cells)):
            break
        names = column_names(cells)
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
    sequences = [i for i, column in enumerate(columns) if _mostly(map(SEQUENCE.fullmatch, column))]
    if len(sequences) != 1 or body[0][0].startswith(">"):
        return None
    if delimiter != " " and _is_header(body[0], columns[sequences[0]][0]):
        names = column_names(body[0])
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
