"""The report of a prediction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import polars as pl
from markupsafe import Markup

from dihydro.drawing.cloverleaf_svg import draw_key
from dihydro.formats.output.cells import public
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.enzymes import BACTERIAL_ENZYMES, are_lost, enzyme_names, makers_at
from dihydro.prediction.numbered import column_scores
from dihydro.prediction.runs import Prediction, Result
from dihydro.prediction.score import Scored
from dihydro.prediction.tracks import LONGEST_TRACK, BestTracks
from dihydro.report import cards, isoacceptors, organisms, overview
from dihydro.report.accuracy import closest_test
from dihydro.report.base import Report
from dihydro.report.gathered import distinct
from dihydro.report.gathered.rows import BestRows
from dihydro.report.gathered.tallies import MAX_TALLIED, Tallies
from dihydro.report.gathered.unrecognised import TRNA_SIZES, Unrecognised
from dihydro.report.heat_map import heat_rows
from dihydro.report.sections import Section, section
from dihydro.report.table import draw_table
from dihydro.report.track import caption, draw_track
from dihydro.sequences import Batch
from dihydro.trna.sprinzl import D_POSITIONS

MAX_TRACKS = 12  # about 30 kB each
# Where rows are short, a knocked-out site matters as much as a call, though it scores 0.
_KNOCK_OUT_MERIT = pl.when(pl.col("_knocked_out").is_null()).then("score").otherwise(CALL_THRESHOLD)


class SiteReport(Report):
    title = "Dihydrouridine in"
    summary_template = "report/summary.html"

    def __init__(
        self, run: Prediction, model_name: str, inputs: Sequence[str], alphabet: str = "auto"
    ) -> None:
        super().__init__(run.model, run.options, run.summary, model_name, inputs, alphabet)
        self.run = run
        self.rows = BestRows(_KNOCK_OUT_MERIT if run.options.without else pl.col("score"))
        self.distinct = distinct.DistinctTrnas(run.options.without)
        self.tallies = Tallies()
        self.unrecognised = Unrecognised()
        self.tracks = BestTracks(run.model.outside, MAX_TRACKS)
        run.observers.append(self._gather_genes)

    def listed(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        for part in self.run.listed(map(self._gather, self.run.results(batches, all_bases=True))):
            self.rows.add(part)
            yield public(part)

    def _gather_genes(self, scored: Scored) -> None:
        scores = column_scores(scored)
        self.distinct.add(scored, scores)
        self.tallies.add(scored, scores)
        self.unrecognised.add(scored)
        if not self.run.options.centre:
            self.tracks.count_too_long(scored)

    def _gather(self, result: Result) -> Result:
        """In a knock-out, its sites come back with one more column: the enzyme of those that are lost."""
        options, listed = self.run.options, result.listed
        if not options.centre:
            self.tracks.add(result)
        if not options.without:
            return result
        makers = makers_at(result.scored.makers, listed.molecules, listed.columns)
        lost = pl.Series(are_lost(makers, options.without)) & (result.sites["context"] != "pseudogene")
        enzymes = pl.when(lost).then(enzyme_names(makers).fill_null("yes"))
        return result._replace(sites=result.sites.with_columns(_knocked_out=enzymes))

    def _sections(self) -> Iterator[Section]:
        yield from self._organisms()
        yield from self._trnas()
        yield from self._other_rna()
        yield self._sites()
        yield self._accuracy()

    def _organisms(self) -> Iterator[Section]:
        found, without = self.run.summary.organisms, self.run.summary.without
        tallied = self.tallies.by_set(found)
        shared = {"names": self.names, "options": self.run.options}
        if len(found) > 1 and any(organism.sets for organism in found):
            yield section(
                "organisms",
                "Organisms",
                rows=organisms.organism_rows(found, self.names, without),
                statuses=organisms.STATUSES,
                enzymes=BACTERIAL_ENZYMES,
                positions=self.run.summary.tally.positions,
                left_out=len(found[organisms.MAX_ORGANISMS :]),
                **shared,
            )
            if self.run.summary.notes():  # in the summary they would push the figure out of view
                yield section("notes", "Notes", summary=self.run.summary)
        if not self.run.options.centre and (tables := isoacceptors.compare(tallied, self.names, without)):
            yield section("isoacceptors", "Isoacceptors", tables=tables, positions=D_POSITIONS, **shared)
        if sets := overview.overviews(tallied, self.names, without):
            context = {"least": overview.LEAST_MOLECULES, "left_out": len(found[MAX_TALLIED:])}
            yield section("overview", "Overview", sets=sets, **context, **shared)

    def _trnas(self) -> Iterator[Section]:
        drawn, elements = cards.draw_cards(self.distinct.groups(), self.names, self.settings.least_searched)
        shared = {
            "left_out": self.distinct.left_out(),
            "most": distinct.MAX_CLOVERLEAVES,
            "names": self.names,
            "options": self.run.options,
        }
        if drawn or self.unrecognised.count:
            yield section(
                "cloverleaves",
                "Cloverleaves",
                cards=drawn,
                elements=elements,
                key=Markup(draw_key(bool(self.run.options.without))),
                unrecognised=self.unrecognised,
                sizes=TRNA_SIZES,
                **shared,
            )
        if rows := heat_rows(drawn):
            counts = self.run.summary.counts
            yield section("heat-map", "Heat map", rows=rows, positions=D_POSITIONS, counts=counts, **shared)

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
        kept = "highest scores" + " and knocked-out sites" * bool(self.run.options.without)
        left_out = (
            f"These are the {len(frame):,} {kept} of the {seen:,} sites listed, and the search sees "
            "no others. TSV, BED and GFF3 output has them all."
        ) * (seen > len(frame))
        table = draw_table(frame, self.names, "sites", left_out)
        return section("sites", "Sites", listing=self.settings.listing, table=table)

    def _accuracy(self) -> Section:
        by_organism = [Counter(organism.lineages) for organism in self.run.summary.organisms]
        together = any(tally.total() >= overview.LEAST_MOLECULES for tally in by_organism)
        test = closest_test(self.run.model, self.run.options.lineage, together)
        return section(
            "trust", "Accuracy", settings=self.settings, test=test, lineages=sum(by_organism, Counter())
        )
