"""The report of what variants do."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup

from dihydro.drawing.cloverleaf_svg import draw_key
from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.edits import PLACE_COLUMNS
from dihydro.prediction.variants.effects import COLUMNS
from dihydro.prediction.variants.run import Tried, VariantRun
from dihydro.report.base import Report
from dihydro.report.gathered.changes import MERIT, MERITS, BestChanges, SaturatedTrnas
from dihydro.report.gathered.rows import BestRows
from dihydro.report.notations import search_words
from dihydro.report.pairs import draw_pair
from dihydro.report.saturation import draw_legend, draw_map
from dihydro.report.sections import Section, section
from dihydro.report.table import draw_table
from dihydro.sequences import Batch


def _origin(run: VariantRun) -> str:
    if run.vcf is None:
        return "Every substitution" if run.saturate else "Typed changes"
    path = run.vcf if isinstance(run.vcf, str | PurePath) else getattr(run.vcf, "name", "-")
    return "From a VCF" if str(path) == "-" else f"From {PurePath(str(path)).name}"


class VariantReport(Report):
    title = "Variants and dihydrouridine in"
    summary_template = "report/variant-summary.html"

    def __init__(
        self, run: VariantRun, model_name: str, inputs: Sequence[str], alphabet: str = "auto"
    ) -> None:
        super().__init__(run.model, run.options, run.summary, model_name, inputs, alphabet)
        self.run = run
        self.settings = self.settings._replace(variants=_origin(run))
        self.rows = BestRows(MERIT)
        # Of all substitutions, most do nothing, and the map shows that.
        self.changes = BestChanges(least_merit=MERITS["weaker" if run.saturate else "none"])
        self.saturated = SaturatedTrnas()
        self._trnas: dict[tuple[int, str | None], Trna] = {}  # by record and gene

    def listed(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        for effects in self.run.effects(batches):
            self.rows.add(effects.rows.select(*COLUMNS, *PLACE_COLUMNS))
            for tried in effects.tried:
                self._note_genes(tried)
                self.changes.add(tried)
                if self.run.saturate:
                    self.saturated.add(tried)
            yield effects.table

    def _note_genes(self, tried: Tried) -> None:
        for gene in np.unique(tried.mutants.edits.genes).tolist():
            loci = tried.mutants.loci
            self._trnas[int(loci.records[gene]), loci.trnas[gene].gene] = loci.trnas[gene]

    def _search_words(self, row: dict[str, Any]) -> str:
        return search_words(self.run.reference, row, self._trnas.get((row["record"], row["gene"])))

    def _table(self) -> pl.DataFrame:
        """What matters most comes first. With what the search needs to know of each gene."""
        frame = self.rows.frame.sort(MERIT, descending=True, maintain_order=True)
        trnas = list(map(self._trnas.get, frame.select("record", "gene").iter_rows()))
        enzymes = [trna and trna.enzymes.get(at) for trna, at in zip(trnas, frame["sprinzl"], strict=True)]
        return frame.select(
            *COLUMNS,
            lineage=pl.Series([trna and trna.lineage for trna in trnas], dtype=pl.String),
            isotype=pl.Series([trna and trna.isotype for trna in trnas], dtype=pl.String),
            _enzyme=pl.Series(enzymes, dtype=pl.String),
            _words=pl.Series(list(map(self._search_words, frame.iter_rows(named=True))), dtype=pl.String),
        )

    def _sections(self) -> Iterator[Section]:
        blank_last = sorted(self.saturated.kept, key=lambda each: not each.effects)
        if maps := [draw_map(each) for each in blank_last]:
            context = {"maps": maps, "key": Markup(draw_legend()), "left_out": self.saturated.left_out}
            yield section("maps", "Every substitution", **context)
        if pairs := [
            draw_pair(each, self._search_words(each.rows.row(0, named=True))) for each in self.changes.kept
        ]:
            context = {"pairs": pairs, "key": Markup(draw_key()), "seen": self.changes.seen}
            yield section(
                "pairs", "Cloverleaves", saturate=self.run.saturate, noise=self.run.model.noise, **context
            )
        frame, seen = self._table(), self.rows.seen
        left_out = (
            f"These are the {len(frame):,} rows of {seen:,} whose effects matter most, and the search sees "
            "no others. TSV output has them all."
        ) * (seen > len(frame))
        table = draw_table(frame, self.names, "effects", left_out)
        yield section("effects", "Effects", table=table, noise=self.run.model.noise)
