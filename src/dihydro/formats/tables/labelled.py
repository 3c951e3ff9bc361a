"""Training data: tables of labelled windows or of molecules with their D positions, and MODOMICS FASTA."""

import itertools
import re

import numpy as np
import polars as pl

from dihydro.errors import InputError
from dihydro.formats.kinds import Kind, identify
from dihydro.formats.read_summary import counted
from dihydro.formats.sequences.centres import centre_sites
from dihydro.formats.sequences.fasta import clean_records
from dihydro.formats.sequences.modomics import modomics_records
from dihydro.formats.sequences.organisms import NOT_GIVEN, tidy_name
from dihydro.formats.tables.columns import TextTable, read_table
from dihydro.formats.tables.layout import label_of
from dihydro.formats.text import Source, StrPath, open_source
from dihydro.lineages import LINEAGES
from dihydro.sequences import Batch, decode

_POSITIONS = pl.List(pl.Int64)
_LINEAGE_STEMS = {"eukar": "eukaryote", "bacter": "bacteria", "archae": "archaea", "mito": "mitochondrion"}
_LINEAGE_STEMS |= dict.fromkeys(["plastid", "chloroplast"], "plastid")
NO_MAP = "?"  # in the column d_positions
_COMPLETE = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def read_labelled(path: StrPath, remarks: list[str] | None = None) -> pl.DataFrame:
    """Windows (`id`, `sequence`, `label`) or molecules (`id`, `sequence`, `d_positions`, from 1).

    `d_positions` is null for a molecule with no map, and `complete`, if there, is False for a partial map.
    Sequences are clean. `species`, `lineage` and any other columns follow as text, null where not given.
    MODOMICS records that were left out get a line in `remarks`.
    """
    with open_source(path) as source:
        kind = identify(source)
        if kind is Kind.MODOMICS:
            return _from_modomics(source, [] if remarks is None else remarks)
        if kind is Kind.TABLE:
            return labelled_table(read_table(source), source.name)
        reason = (
            f"this is {kind.value}, with no labels that dihydro can find; give a table with the columns "
            "sequence and label (or d_positions), a MODOMICS FASTA, or a file of D windows and one of others"
        )
        raise InputError(reason, source.name).mended_by("positive")


def _from_modomics(source: Source, remarks: list[str]) -> pl.DataFrame:
    records = [record for record in modomics_records(source, any_header=False) if record.sequence]
    if not records:
        raise InputError("no sequence found; give a file that holds at least one", source.name)
    # "Cytoplasm" is used for bacteria and eukaryotes alike; other records of the species tell which.
    cytosol = {r.species: r.lineage for r in records if r.lineage in ("eukaryote", "bacteria")} | {None: None}
    whole = [record for record in records if not record.partial_map]
    if whole and len(whole) < len(records):
        remarks.append(
            f"{source.name}: left out {counted(len(records) - len(whole), 'record')} "
            "from PDB chains or partial maps, which lack D where the molecule has it."
        )
        records = whole
    vague = [r.fields.get("Cellular_Localization", "").lower() == "cytoplasm" for r in records]
    columns = {
        "id": [f"modomics_{record.fields.get('id', number)}" for number, record in enumerate(records, 1)],
        "sequence": [record.sequence for record in records],
        "d_positions": [record.d_positions for record in records],
        "species": [record.species for record in records],
        "lineage": [
            r.lineage or (cytosol.get(r.species) if ask else None)
            for r, ask in zip(records, vague, strict=True)
        ],
        "amino_acid": [record.amino_acid for record in records],
    }
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String) | {"d_positions": _POSITIONS})


def labelled_table(table: TextTable, name: str) -> pl.DataFrame:
    """Check a table's cells, and convert them to the columns that `read_labelled` gives."""
    cells, lines = table
    if ("label" in cells) == ("d_positions" in cells):
        problem = "both" if "label" in cells else "neither"
        reason = (
            f"a table needs a column 'label' (windows) or 'd_positions' (molecules), and this has {problem}"
        )
        raise InputError(f"{reason}; its columns are {', '.join(cells)[:200]}", name)
    if not lines:
        raise InputError("the table has no rows below its header; add the sequences", name)
    ids = table.ids()
    piece = clean_records(ids, cells["sequence"], name, lines)
    batch = Batch(piece.bases, np.append(piece.starts, len(piece.bases)), ids)
    letters = decode(batch.bases)
    sequences = [letters[start:end] for start, end in itertools.pairwise(batch.offsets.tolist())]
    if "" in sequences:
        raise InputError(
            "the row has no sequence; add it or remove the row", name, lines[sequences.index("")]
        )
    columns = {"id": pl.Series(ids), "sequence": pl.Series(sequences)}
    if "label" in cells:
        columns["label"] = pl.Series(_labels(cells["label"], name, lines), dtype=pl.Int8)
        centre_sites(batch, name, lines)
    else:
        rows = zip(cells["d_positions"], sequences, lines, strict=True)
        positions = [_positions(cell, sequence, name, line) for cell, sequence, line in rows]
        columns["d_positions"] = pl.Series(positions, dtype=_POSITIONS)
        if "complete" in cells:
            answers = zip(cells["complete"], lines, strict=True)
            columns["complete"] = pl.Series([_complete(cell, name, line) for cell, line in answers])
    if "lineage" in cells:
        lineages = [_lineage(cell, name, line) for cell, line in zip(cells["lineage"], lines, strict=True)]
        columns["lineage"] = pl.Series(lineages, dtype=pl.String)
    for column in [column for column in cells if column not in columns]:
        columns[column] = pl.Series(list(map(tidy_name, cells[column])), dtype=pl.String)
    return pl.DataFrame(columns)


def _labels(cells: list[str], name: str, lines: list[int]) -> list[int | None]:
    labels = list(map(label_of, cells))
    if None in labels:
        row = labels.index(None)
        raise InputError(f"{cells[row]!r} is no label; write 1 or 0, yes or no, or D or U", name, lines[row])
    if {"-1", "0"} <= set(cells):
        reason = "the labels include both 0 and -1, which may mean different things; write 1 or 0"
        raise InputError(reason, name, lines[max(cells.index("-1"), cells.index("0"))])
    return labels


def _positions(cell: str, sequence: str, name: str, line: int) -> list[int] | None:
    if cell == NO_MAP:
        return None
    if cell.lower() in ("none", "-"):
        return []
    words = re.findall(r"[^\s,;|\[\](){}']+", cell)
    # To a spreadsheet with a decimal comma, 16,20 is a number, and it saves that as 16,2.
    if not all(re.fullmatch(r"\d{1,9}(\.0+)?", word) for word in words) or re.fullmatch(r"\d\d+,\d", cell):
        reason = (
            f"cannot tell which positions {cell!r} means; write whole numbers, such as 16;17;20, "
            f"nothing if there is no D, or {NO_MAP} if that is not known"
        )
        raise InputError(reason, name, line)
    positions = sorted({int(float(word)) for word in words})
    for position in positions:
        if not 1 <= position <= len(sequence):
            found = f"lies outside the {len(sequence)} bases of the sequence"
        elif sequence[position - 1] != "U":
            found = f"is {sequence[position - 1]}, not U"
        else:
            continue
        raise InputError(f"D position {position} {found}; count from 1, without gaps", name, line)
    return positions


def _complete(cell: str, name: str, line: int) -> bool:
    if cell and cell.lower() not in _COMPLETE:
        reason = f"{cell!r} does not say whether the map is complete; write yes, no, or nothing for yes"
        raise InputError(reason, name, line)
    return _COMPLETE.get(cell.lower(), True)


def _lineage(cell: str, name: str, line: int) -> str | None:
    word = cell.lower()
    lineage = next((lineage for stem, lineage in _LINEAGE_STEMS.items() if word.startswith(stem)), None)
    if lineage is None and word not in NOT_GIVEN:
        raise InputError(
            f"{cell!r} is no lineage; write one of {', '.join(LINEAGES)}, or nothing", name, line
        )
    return lineage
