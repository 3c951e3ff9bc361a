"""Numbered and scored tRNAs as objects, which a notebook shows as cloverleaves."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dihydro.drawing.cloverleaf_svg import draw_cloverleaf
from dihydro.formats.output.files import atomic_file
from dihydro.formats.output.writers import round_scores
from dihydro.formats.read_summary import counted
from dihydro.formats.reader import read_sequences
from dihydro.models.bundled import Model
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction
from dihydro.prediction.scoring import Result
from dihydro.prediction.trna_table import trna_table
from dihydro.sequences import COMPLEMENT, Bases, Indices, decode
from dihydro.trna.cloverleaves import SHORT_RECORD
from dihydro.trna.sprinzl import COLUMN, INTRON

_SHOWN_IN_NOTEBOOK = 24


@dataclass(frozen=True)
class Trna:
    """A tRNA or a fragment of one. `sequence`, `sprinzl`, `structure` and `scores` run from 5′ to 3′.

    `scores` has the probability of D for each uridine of the mature tRNA, and for one in an intron if it is
    called. Other bases have None. `start` and `end` are 1-based, on the record as given. `place` is the
    record's id, with the span unless the record is little more than this tRNA.
    """

    id: str
    start: int
    end: int
    strand: str
    amino_acid: str | None
    anticodon: str | None
    lineage: str | None
    fragment: bool
    place: str = field(repr=False)
    sequence: str = field(repr=False)
    sprinzl: tuple[str, ...] = field(repr=False)
    structure: str = field(repr=False)
    scores: tuple[float | None, ...] = field(repr=False)

    @property
    def name(self) -> str:
        """For example `tRNA-Phe-GAA`."""
        return "-".join(filter(None, ["tRNA", self.amino_acid, self.anticodon])) + " fragment" * self.fragment

    @property
    def calls(self) -> list[str]:
        """The Sprinzl positions that are called D."""
        scored = zip(self.sprinzl, self.scores, strict=True)
        return [label for label, score in scored if score is not None and score >= CALL_THRESHOLD]

    def svg(self) -> str:
        """The cloverleaf, as the text of an SVG file."""
        return draw_cloverleaf(self)

    def save_svg(self, path: str | Path) -> None:
        with atomic_file(path) as file:
            file.write(self.svg().encode())

    def _repr_svg_(self) -> str:
        return self.svg()


class Trnas(list[Trna]):
    """A list whose first tRNAs a notebook draws."""

    def _repr_html_(self) -> str:
        more = f" The first {_SHOWN_IN_NOTEBOOK} are drawn." * (len(self) > _SHOWN_IN_NOTEBOOK)
        drawings = "".join(trna.svg() for trna in self[:_SHOWN_IN_NOTEBOOK])
        return f"<p>{counted(len(self), 'tRNA')}.{more}</p><div>{drawings}</div>"


def number_trnas(
    source: Any,
    *,
    model: str | Path | Model = "default",
    lineage: str = "auto",
    strand: str = "both",
    annotation: str | Path | None = None,
    alphabet: str = "auto",
    threads: int | None = None,
) -> Trnas:
    """The tRNAs and fragments that `dihydro.predict` scores in `source`, which it takes in the same forms."""
    run = Prediction(model, Options(lineage, strand=strand, annotation=annotation, threads=threads))
    results = run.results(read_sequences(source, alphabet=alphabet))
    return Trnas(trna for result in results for trna in trnas_of(result, own_rows(result)))


def own_rows(result: Result) -> Indices:
    """The cloverleaves that this batch reports on. Its neighbour has those in the overlap."""
    return np.flatnonzero(result.batch.owns(result.cloverleaves.first))


def bases_of(result: Result, row: int) -> Bases:
    """From 5′ to 3′."""
    found = result.cloverleaves
    bases = result.batch.bases[found.first[row] : found.last[row] + 1]
    return COMPLEMENT[bases[::-1]] if found.reverse[row] else bases


def written_scores(result: Result, rows: Indices, columns: list[int] | slice = slice(None)) -> np.ndarray:
    """Scores by row and column of `LABELS`, with the digits that the table has."""
    scores = result.scores[rows][:, columns]
    return round_scores(scores.ravel()).reshape(scores.shape)


def trnas_of(result: Result, rows: Indices) -> list[Trna]:
    if not len(rows):
        return []
    table = trna_table(result.batch, result.cloverleaves.take(rows), result.lineages[rows])
    called = result.sites.filter(sprinzl=INTRON, call="D").select("sequence_id", "position", "score")
    in_introns = {(name, position): score for name, position, score in called.iter_rows()}
    records = result.cloverleaves.records
    alone = (np.diff(result.batch.offsets)[records] <= SHORT_RECORD) & (np.bincount(records)[records] == 1)
    trnas = []
    for row, about, by_column in zip(
        rows.tolist(), table.iter_rows(named=True), written_scores(result, rows).tolist(), strict=True
    ):
        name, start, end, strand = (about[key] for key in ("sequence_id", "start", "end", "strand"))
        sequence, labels = decode(bases_of(result, row)), tuple(about["sprinzl"].split(","))
        positions = range(start, end + 1)[:: 1 if strand == "+" else -1]
        scores = (
            in_introns.get((name, position), math.nan) if label == INTRON else by_column[COLUMN[label]]
            for label, position in zip(labels, positions, strict=True)
        )
        trnas.append(
            Trna(
                name,
                start,
                end,
                strand,
                about["amino_acid"],
                about["anticodon"],
                about["lineage"],
                bool(result.cloverleaves.fragment[row]),
                name if alone[row] and strand == "+" else f"{name}:{start}-{end}({strand})",
                sequence,
                labels,
                about["structure"],
                tuple(None if math.isnan(score) else score for score in scores),
            )
        )
    return trnas
