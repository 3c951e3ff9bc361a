"""The report of a prediction. It keeps a bounded part of any input, and counts what it leaves out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup

from dihydro.drawing import svg
from dihydro.drawing.cloverleaf_svg import draw_cloverleaf
from dihydro.formats.output.files import open_output
from dihydro.formats.read_summary import counted
from dihydro.lineages import INFERRED, LINEAGES
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna, bases_along, column_scores, trnas_of
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction
from dihydro.prediction.site_table import Result
from dihydro.prediction.tracks import LONGEST_TRACK, BestTracks
from dihydro.report.accuracy import accuracy, words
from dihydro.report.heat_map import draw_heat_map
from dihydro.report.html import render
from dihydro.report.sections import Section
from dihydro.report.track import caption, draw_track
from dihydro.sequences import Batch, Indices
from dihydro.trna.sprinzl import D_POSITIONS, columns_of

MAX_ROWS = 5_000
MAX_CLOVERLEAVES = 400
MAX_TRACKS = 12
MAX_COPIES_NAMED = 30
LONGEST_ID = 120

_KEPT_IN_ORDER = 12  # more tRNAs than this are sorted by amino acid and anticodon
_D_COLUMNS = columns_of(D_POSITIONS)


@dataclass
class Copies:
    """tRNAs with the same sequence and the same scores, of which the first few are kept."""

    named: list[Trna]
    count: int = 0


class SiteReport:
    """Read the whole of `listed`, then ask for the `context`; or just `save`."""

    def __init__(
        self, run: Prediction, model_name: str, inputs: Sequence[str], alphabet: str = "auto"
    ) -> None:
        self.run, self.model_name, self.inputs, self.alphabet = run, model_name, inputs, alphabet
        self.rows = 0
        self.kept = pl.DataFrame()
        self.copies: dict[bytes, Copies] = {}
        self.lineages: Counter[int] = Counter()
        self.uridines, self.calls = np.zeros((2, len(D_POSITIONS)), np.int64)  # at each of D_POSITIONS
        self.tracks = BestTracks(run.model.outside, MAX_TRACKS)

    def listed(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """The run's table, in parts."""
        for part in self.run.listed(map(self._note, self.run.results(batches, all_bases=True))):
            numbered = part.with_columns(row=pl.int_range(self.rows, self.rows + len(part)))
            self.rows += len(part)
            self.kept = pl.concat([self.kept, numbered], how="diagonal")
            if len(self.kept) > MAX_ROWS:
                self.kept = self.kept.top_k(MAX_ROWS, by=["score", "row"], reverse=[False, True]).sort("row")
            yield part

    def _note(self, result: Result) -> Result:
        rows = np.flatnonzero(result.owned)
        by_column = column_scores(result)
        scores = by_column[rows][:, _D_COLUMNS]
        self.uridines += (scores >= 0).sum(axis=0)
        self.calls += (scores >= CALL_THRESHOLD).sum(axis=0)
        self.lineages.update(result.organisms.lineages[rows].tolist())
        self._fold_trnas(result, rows, by_column)
        if not self.run.options.centre:
            self.tracks.add(result)
        return result

    def _fold_trnas(self, result: Result, rows: Indices, scores: np.ndarray) -> None:
        named: dict[int, Copies] = {}
        found = result.cloverleaves
        bases, stops = bases_along(result.batch, found), np.cumsum(found.lengths)
        for row in rows.tolist():
            key = b"".join(
                values.tobytes()
                for values in (
                    bases[stops[row] - found.lengths[row] : stops[row]],
                    scores[row],
                    result.organisms.lineages[row],
                )
            )
            if len(self.copies) < MAX_CLOVERLEAVES and key not in self.copies:
                self.copies[key] = Copies([])
            if copies := self.copies.get(key):
                copies.count += 1
                if copies.count <= MAX_COPIES_NAMED:
                    named[row] = copies
        for copies, trna in zip(
            named.values(), trnas_of(result, np.array(list(named), np.int64)), strict=True
        ):
            copies.named.append(trna)

    def save(self, batches: Iterable[Batch], output: Path | None, inputs: Iterable[object] = ()) -> None:
        """Run the prediction and write one HTML file that needs no other, whole or not at all."""
        with open_output(output, inputs) as file:
            for _ in self.listed(batches):
                pass
            file.write(self.page().encode())

    def body(self, extra: Sequence[Section] = ()) -> Markup:
        return Markup(render("site_report.html", extra=extra, **self.context()))

    def page(self, extra: Sequence[Section] = ()) -> str:
        return render("sites.html", extra=extra, **self.context())

    def table(self, frame: pl.DataFrame) -> Markup:
        return Markup(frame.head(MAX_ROWS)._repr_html_())

    def context(self) -> dict[str, Any]:
        """What the template `site_report.html` shows."""
        run, model, options = self.run, self.run.model, self.run.options
        groups = list(self.copies.values())
        if len(groups) > _KEPT_IN_ORDER:
            groups.sort(key=lambda each: (each.named[0].fragment, each.named[0].name))
        lineages = {name: self.lineages[at] for at, name in enumerate(LINEAGES) if self.lineages[at]}
        windows = model.outside.judgement == "calls"
        tracks = self.tracks.tracks()
        table = self.kept.drop("row")
        return {
            "svg": svg,
            "counted": counted,
            "caption": caption,
            "summary": run.summary,
            "notes": [svg.shorten(note, 600) for note in run.summary.notes()[:20]],
            "inputs": _few([svg.shorten(name, LONGEST_ID) for name in self.inputs]),
            "options": _spell(options, self.alphabet),
            "listing": _listing(options),
            "centre": options.centre,
            "model": {
                "name": svg.shorten(self.model_name, LONGEST_ID),
                "windows": windows,
                "reads_other_rna": model.outside.judgement == "ranks",
                "description": words(model, "recipe", "description"),
                "data": words(model, "data", "name"),
                "credit": words(model, "data", "credit"),
                "protocol": words(model, "cross_validation", "protocol"),
            },
            "lineages": lineages,
            "lineage_given": options.lineage not in INFERRED,
            "accuracy": {
                name: measured
                for name in (*LINEAGES, "all")
                if (measured := accuracy(model, name, given=options.lineage not in INFERRED))
            },
            "molecules": self.lineages.total(),
            "positions": list(zip(D_POSITIONS, self.uridines.tolist(), self.calls.tolist(), strict=True)),
            "key": Markup(svg.key()),
            "heat_map": list(map(Markup, draw_heat_map([(each.named[0], each.count) for each in groups]))),
            "cloverleaves": [
                (each, Markup(draw_cloverleaf(each.named[0], with_key=False))) for each in groups
            ],
            "tracks": [(track, Markup(draw_track(track, logarithmic=not windows))) for track in tracks],
            "columns": table.columns,
            "rows": table.rows(),
            "left_out": list(self._left_out(len(tracks))),
            "longest_id": LONGEST_ID,
        }

    def _left_out(self, tracks: int) -> Iterator[str]:
        if self.rows > MAX_ROWS:
            yield (
                f"The table shows the {MAX_ROWS:,} highest scores of the {self.rows:,} sites listed. "
                "TSV, BED and GFF3 output has them all."
            )
        if undrawn := self.lineages.total() - sum(each.count for each in self.copies.values()):
            yield (
                f"The heat map and the cloverleaves show the first {MAX_CLOVERLEAVES} distinct sequences, "
                f"which leaves out {counted(undrawn, 'tRNA')}."
            )
        if self.tracks.records > tracks:
            chosen = "with the highest listed scores" if self.tracks.by_score else "that come first"
            yield f"Of {self.tracks.records:,} other RNAs, the {tracks} {chosen} have a score track."
        if self.tracks.too_long:
            records = counted(self.tracks.too_long, "record")
            yield f"No score track is drawn for {records} longer than {LONGEST_TRACK:,} bases."


def _few(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)


def _spell(options: Options, alphabet: str) -> str:
    """The options that bear on the result, as the command takes them."""
    given = {
        "lineage": options.lineage,
        "strand": options.strand,
        "all": options.all_sites or None,
        "min-score": options.min_score,
        "top": options.top,
        "centre": options.centre or None,
        "annotation": options.annotation and svg.shorten(str(options.annotation), LONGEST_ID),
        "alphabet": None if alphabet == "auto" else alphabet,
    }
    return " ".join(
        f"--{name}" if value is True else f"--{name} {value}"
        for name, value in given.items()
        if value is not None
    )


def _listing(options: Options) -> str:
    if options.all_sites:
        return "Every uridine"
    if options.centre:
        return "The middle base of each record"
    if options.top:
        return f"The highest {counted(options.top, 'score')}"
    if options.min_score is not None:
        return f"The uridines that score {options.min_score:g} or more"
    return "The uridines that are called D"
