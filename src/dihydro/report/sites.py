"""The report of a prediction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import polars as pl
from markupsafe import Markup

from dihydro.drawing.cloverleaf_svg import draw_key
from dihydro.prediction.columns import cells
from dihydro.prediction.numbered import column_scores
from dihydro.prediction.runs import Prediction, Result
from dihydro.prediction.score import Scored
from dihydro.prediction.tracks import LONGEST_TRACK, BestTracks
from dihydro.report import organisms, overview
from dihydro.report.accuracy import closest_test
from dihydro.report.base import Report
from dihydro.report.cards import cards_by_file
from dihydro.report.gathered import distinct
from dihydro.report.gathered.rows import BestRows
from dihydro.report.gathered.tallies import Tallies
from dihydro.report.gathered.unrecognised import TRNA_SIZES, Unrecognised
from dihydro.report.heat_map import heat_rows
from dihydro.report.html import render
from dihydro.report.inputs import verdicts
from dihydro.report.sections import Section, section
from dihydro.report.table import draw_table
from dihydro.report.track import caption, draw_track
from dihydro.sequences import Batch
from dihydro.trna.sprinzl import D_POSITIONS

MAX_TRACKS = 12  # about 30 kB each


class SiteReport(Report):
    title = "Dihydrouridine in"

    def __init__(
        self, run: Prediction, model_name: str, inputs: Sequence[str], alphabet: str = "auto"
    ) -> None:
        super().__init__(run.model, run.options, run.summary.read, model_name, inputs, alphabet)
        self.run = run
        self.rows = BestRows(pl.col("score"))
        self.distinct = distinct.DistinctTrnas(run.options.without)
        self.tallies = Tallies()
        self.unrecognised = Unrecognised()
        self.tracks = BestTracks(run.model.outside, MAX_TRACKS)
        run.observers.append(self._gather_genes)

    def listed(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        for part in self.run.listed(map(self._gather, self.run.results(batches, all_bases=True))):
            self.rows.add(part)
            yield part.drop("isoacceptor")

    def _gather_genes(self, scored: Scored) -> None:
        scores = column_scores(scored)
        self.distinct.add(scored, scores)
        self.tallies.add(scored, scores)
        self.unrecognised.add(scored)
        if not self.run.options.centre:
            self.tracks.count_too_long(scored)

    def _gather(self, result: Result) -> Result:
        """Its sites come back with one more column, so that a search for iMet finds them."""
        if not self.run.options.centre:
            self.tracks.add(result)
        names = result.scored.names
        isoacceptors = cells(names["isotype"] + "-" + names["anticodon"], result.listed.molecules)
        return result._replace(sites=result.sites.with_columns(isoacceptor=isoacceptors))

    def _summary(self) -> Markup:
        summary = self.run.summary
        context = {"verdicts": verdicts(summary), "names": self.names, "settings": self.settings}
        return Markup(render("report/summary.html", summary=summary, **context))

    def _sections(self) -> Iterator[Section]:
        yield from self._organisms()
        yield from self._trnas()
        yield from self._other_rna()
        yield self._sites()
        yield self._accuracy()

    def _organisms(self) -> Iterator[Section]:
        tables, left_out = organisms.compare(self.tallies.frame, self.names)
        if tables:
            context = {"tables": tables, "left_out": left_out, "positions": D_POSITIONS}
            yield section("organisms", "Organisms compared", names=self.names, **context)
        if sets := overview.sets_by_input(self.tallies.frame, self.run.options.without):
            yield section(
                "overview",
                "Overview",
                sets=sets,
                most=overview.MAX_INPUTS,
                least=overview.LEAST_MOLECULES,
                names=self.names,
                verdicts=verdicts(self.run.summary),
            )

    def _trnas(self) -> Iterator[Section]:
        cards = cards_by_file(self.distinct.groups(), self.names, self.settings.least_searched)
        shared = {
            "left_out": self.distinct.left_out(),
            "most": distinct.MAX_CLOVERLEAVES,
            "names": self.names,
        }
        if cards or self.unrecognised.count:
            context = {"cards": cards, "unrecognised": self.unrecognised, "sizes": TRNA_SIZES}
            yield section("cloverleaves", "Cloverleaves", key=Markup(draw_key()), **context, **shared)
        if maps := {file: rows for file, its_cards in cards.items() if (rows := heat_rows(its_cards))}:
            counts = self.run.summary.counts
            yield section("heat-map", "Heat map", maps=maps, positions=D_POSITIONS, counts=counts, **shared)

    def _other_rna(self) -> Iterator[Section]:
        logarithmic = not self.settings.sees_windows
        drawn = [
            (track, Markup(draw_track(track, logarithmic=logarithmic)), caption(track))
            for track in self.tracks.tracks()
        ]
        if drawn or self.tracks.too_long:
            context = {"drawn": drawn, "tracks": self.tracks, "longest": LONGEST_TRACK}
            yield section("tracks", "Other RNA", settings=self.settings, names=self.names, **context)

    def _sites(self) -> Section:
        frame, seen = self.rows.frame, self.rows.seen
        left_out = (
            f"These are the {len(frame):,} highest scores of the {seen:,} sites listed, and the search sees "
            "no others. TSV, BED and GFF3 output has them all."
        ) * (seen > len(frame))
        table = draw_table(frame, self.names, "sites", left_out)
        return section("sites", "Sites", listing=self.settings.listing, table=table)

    def _accuracy(self) -> Section:
        by_input = [Counter(organism.lineages) for organism in self.run.summary.organisms]
        together = any(tally.total() >= overview.LEAST_MOLECULES for tally in by_input)
        test = closest_test(self.run.model, self.run.options.lineage, together)
        return section(
            "trust", "Accuracy", settings=self.settings, test=test, lineages=sum(by_input, Counter())
        )
