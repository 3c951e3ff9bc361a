"""Labelled uridines in their sequences: what every recipe learns from."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from dihydro.errors import InputError
from dihydro.formats.sequences.centres import centre_sites
from dihydro.sequences import Batch, Indices, N, decode
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import COLUMN

Features = NDArray[np.float32]
Labels = NDArray[np.int8]
Notes = tuple[str | None, ...]
NOTES = ("species", "lineage", "amino_acid")
# How much is known of a record's uridines: all of them, only that some are D, or nothing.
COMPLETE, PARTIAL, UNMAPPED = range(3)


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row for each labelled uridine: the middle base of a window, or any uridine of a molecule.

    A uridine that is unknown has no row. So a partial map has rows for its D alone, and a molecule with no
    map has none: it teaches lineage.
    """

    name: str
    kind: Literal["windows", "molecules"]
    batch: Batch
    sites: Indices  # indices into the batch's buffer, ascending
    labels: Labels  # 1 for D
    species: Notes  # these three have one entry for each record, None where unknown
    lineage: Notes
    amino_acid: Notes
    maps: Indices  # for each record: COMPLETE, PARTIAL or UNMAPPED
    parts: Indices  # for each record: which of the data sets that were joined it is from, counted from 0
    window: int | None = None  # the widest window that the records fill; None for molecules
    held_out: NDArray[np.bool_] | None = None  # the test rows, where the data set comes with a split
    credits: tuple[str, ...] = ()  # whom to credit, for the named data sets among its parts
    # By species and Sprinzl position: the probability that it makes D there, where its genome shows that.
    makes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @classmethod
    def from_table(cls, table: pl.DataFrame, name: str = "data") -> "Dataset":
        """From clean rows, as `dihydro.formats.tables.labelled.read_labelled` gives them."""
        ids = table["id"].to_list() if "id" in table.columns else None
        batch = Batch.of(table["sequence"].to_list(), ids)
        species, lineage, amino_acid = (
            tuple(table[note]) if note in table.columns else (None,) * len(table) for note in NOTES
        )
        maps, parts = np.full(len(table), COMPLETE), _parts(table)
        of_records = species, lineage, amino_acid, maps, parts
        if "d_positions" in table.columns:
            if "complete" in table.columns:
                maps[~table["complete"].fill_null(True).to_numpy()] = PARTIAL
            maps[table["d_positions"].is_null().to_numpy()] = UNMAPPED
            sites = batch.uridines()
            labels = _mark(batch, sites, table["d_positions"])
            known = (labels == 1) | (maps[batch.records_of(sites)] == COMPLETE)
            return cls(name, "molecules", batch, sites[known], labels[known], *of_records)
        if not np.isin(table["label"].to_numpy(), (0, 1)).all() or not np.diff(batch.offsets).all():
            raise InputError("each window needs a sequence, and the label 1 (D) or 0")
        labels = table["label"].to_numpy().astype(np.int8)
        lengths = np.diff(batch.offsets)
        window = min(
            (_common_length(lengths[parts == n], labels[parts == n]) for n in set(parts)), default=None
        )
        held_out = table["held_out"].eq_missing("yes").to_numpy() if _marks_held_out(table) else None
        return cls(name, "windows", batch, centre_sites(batch), labels, *of_records, window, held_out)

    @classmethod
    def of_windows(cls, sequences: Sequence[str], labels: ArrayLike, **columns: Sequence[Any]) -> "Dataset":
        """From clean windows and their labels. `columns` may give id, species, lineage and amino_acid."""
        return cls.from_table(pl.DataFrame({"sequence": sequences, "label": np.asarray(labels), **columns}))

    @classmethod
    def of_molecules(
        cls, sequences: Sequence[str], d_positions: Sequence[Sequence[int] | None], **columns: Sequence[Any]
    ) -> "Dataset":
        """From clean molecules and their 1-based D positions, or None for one with no map.

        `columns` are as for `of_windows`, and `complete`, which is False for a partial map.
        """
        lists = [None if each is None else list(each) for each in d_positions]
        positions = pl.Series(lists, dtype=pl.List(pl.Int64))
        return cls.from_table(pl.DataFrame({"sequence": sequences, "d_positions": positions, **columns}))

    @classmethod
    def concat(cls, parts: Sequence["Dataset"]) -> "Dataset":
        """The rows of all parts, in order. Kind and window are the first's, which is the one trained on."""
        starts = np.cumsum([0, *(len(part.batch.bases) for part in parts)])
        batch = Batch.of(
            [sequence for part in parts for sequence in part.sequences],
            [name for part in parts for name in part.batch.ids],
        )
        species, lineage, amino_acid = (sum((getattr(part, note) for part in parts), ()) for note in NOTES)
        firsts = np.cumsum([0, *(part.parts.max(initial=0) + 1 for part in parts)])
        marks = [np.zeros(len(part), np.bool_) if part.held_out is None else part.held_out for part in parts]
        held_out = np.concatenate(marks)
        return cls(
            " + ".join(part.name for part in parts),
            parts[0].kind,
            batch,
            np.concatenate([part.sites + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.labels for part in parts]),
            species,
            lineage,
            amino_acid,
            np.concatenate([part.maps for part in parts]),
            np.concatenate([part.parts + first for part, first in zip(parts, firsts, strict=False)]),
            parts[0].window,
            held_out if held_out.any() else None,
            tuple(dict.fromkeys(credit for part in parts for credit in part.credits)),
            {species: known for part in parts for species, known in part.makes.items()},
        )

    def __len__(self) -> int:
        return len(self.sites)

    @cached_property
    def records(self) -> Indices:
        """The record of each row."""
        return self.batch.records_of(self.sites)

    @cached_property
    def sequences(self) -> list[str]:
        """The sequence of each record."""
        return [self.batch.sequence(record) for record in range(len(self.batch))]

    @cached_property
    def trna_cores(self) -> list[str]:
        """Each record as the tRNA model sees it: positions 1 to 73, with no intron, flank or CCA tail.

        A record in which no tRNA is found is given whole.
        """
        found = find_cloverleaves(self.batch, both_strands=False)
        cores = [""] * len(self.batch)
        for record, bases in zip(found.records, found.aligned[:, COLUMN["1"] : COLUMN["74"]], strict=True):
            cores[record] += decode(bases[bases < N])
        return [core or whole for core, whole in zip(cores, self.sequences, strict=True)]

    def subset(self, records: Sequence[int] | NDArray[Any]) -> "Dataset":
        """These records (indices or a mask) with all their rows, in the order of the data set."""
        kept = np.unique(np.arange(len(self.batch))[records])
        batch = Batch.of([self.sequences[i] for i in kept], [self.batch.ids[i] for i in kept])
        rows = np.isin(self.records, kept)
        shifts = batch.offsets[:-1] - self.batch.offsets[kept]
        sites = self.sites[rows] + shifts[np.searchsorted(kept, self.records[rows])]
        species, lineage, amino_acid = (tuple(getattr(self, note)[i] for i in kept) for note in NOTES)
        held_out = None if self.held_out is None else self.held_out[rows]
        return replace(
            self,
            batch=batch,
            sites=sites,
            labels=self.labels[rows],
            species=species,
            lineage=lineage,
            amino_acid=amino_acid,
            maps=self.maps[kept],
            parts=self.parts[kept],
            held_out=held_out,
        )

    def d_positions(self) -> list[list[int] | None]:
        """Each record's D, counted from 1, or None where it has no map."""
        found: list[list[int]] = [[] for _ in self.maps]
        records = self.records[self.labels == 1]
        positions = self.batch.positions_of(self.sites[self.labels == 1], records)
        for record, position in zip(records, positions.tolist(), strict=True):
            found[record].append(position)
        return [None if kind == UNMAPPED else sites for sites, kind in zip(found, self.maps, strict=True)]

    def digest(self) -> str:
        """SHA-256 of what a model can learn from. The layout of the file and the ids play no part."""
        digest = hashlib.sha256(repr((self.species, self.lineage)).encode())
        for array in (self.batch.offsets, self.batch.bases, self.sites, self.labels):
            digest.update(array.astype("<i8").tobytes())
        digest.update(repr(self.makes).encode() if self.makes else b"")
        return digest.hexdigest()


def _parts(table: pl.DataFrame) -> Indices:
    """The data sets of a table that was exported from several, numbered in their order."""
    names = table["data_set"].to_list() if "data_set" in table.columns else [None] * len(table)
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names], np.int64)


def _marks_held_out(table: pl.DataFrame) -> bool:
    return "held_out" in table.columns and set(table["held_out"]) == {"yes", "no"}


def _mark(batch: Batch, sites: Indices, d_positions: pl.Series) -> Labels:
    """Label the uridines at `sites` from each record's 1-based D positions."""
    records = np.repeat(np.arange(len(batch)), d_positions.list.len().fill_null(0).to_numpy())
    positions = np.array([p for each in d_positions.to_list() for p in each or ()], np.int64)
    marked = batch.offsets[records] + positions - 1
    wrong = np.flatnonzero(~np.isin(marked, sites) | (batch.records_of(marked) != records))
    if len(wrong):
        raise InputError(f"D position {positions[wrong[0]]} of {batch.ids[records[wrong[0]]]} is not a U")
    return np.isin(sites, marked).astype(np.int8)


def _common_length(lengths: Indices, labels: Labels) -> int:
    """The length that nine in ten windows of each class reach.

    A model that looked further would learn from padding, which gives away the class if the classes were
    cut to different lengths, and which real sequences lack. The shortest tenth is allowed for, since
    windows near the end of a molecule are short.
    """
    reached = [np.quantile(lengths[labels == label], 0.1, method="higher") for label in np.unique(labels)]
    return int(min(reached))
