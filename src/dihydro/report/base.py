"""What the reports of a prediction and of variants share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl
from markupsafe import Markup

from dihydro.formats.output.files import open_output
from dihydro.models.protocol import Model
from dihydro.prediction.options import Options
from dihydro.prediction.run_summary import SearchSummary
from dihydro.report.gathered import rows
from dihydro.report.html import render
from dihydro.report.inputs import InputNames
from dihydro.report.organisms import MAX_ORGANISMS
from dihydro.report.sections import Section, section
from dihydro.report.settings import Settings
from dihydro.report.table import draw_table
from dihydro.sequences import Batch
from dihydro.trna.sprinzl import INTRON, LABELS


class Report(ABC):
    """Read the whole of `listed`, then ask for the `body` or the `page`; or just `save`."""

    title: str  # the page's, before the names of the inputs
    summary_template: str

    def __init__(
        self,
        model: Model,
        options: Options,
        summary: SearchSummary,
        model_name: str,
        inputs: Sequence[str],
        alphabet: str,
    ) -> None:
        self.settings = Settings(model, model_name, options, alphabet)
        self._run_summary, self._given_names = summary, inputs

    @abstractmethod
    def listed(self, batches: Iterable[Batch]) -> Iterator[pl.DataFrame]:
        """Run, and give the run's table in parts."""

    @abstractmethod
    def _sections(self) -> Iterator[Section]: ...

    @cached_property
    def names(self) -> InputNames:
        return InputNames(self._run_summary.read.inputs, self._given_names, self._run_summary.organisms)

    @cached_property
    def _drawn(self) -> list[Section]:
        context = {"settings": self.settings, "names": self.names, "read": self._run_summary.read}
        return [*self._sections(), section("run", "Model and options", **context)]

    def _summary(self) -> Markup:
        context = {"summary": self._run_summary, "names": self.names, "settings": self.settings}
        sections = [each.id for each in self._drawn]
        return Markup(render(self.summary_template, most=MAX_ORGANISMS, sections=sections, **context))

    def table(self, frame: pl.DataFrame) -> Markup:
        """A further table of sites, which the report's search narrows too."""
        shown = frame.head(rows.MAX_ROWS)
        left_out = f"These are the first {len(shown):,} of {len(frame):,} sites." * (len(shown) < len(frame))
        return draw_table(shown, self.names, "sites", left_out)

    def body(self, extra: Sequence[Section] = ()) -> Markup:
        """One element for a page that has `sites.css` and `sites.js`. `extra` follows the summary."""
        html = render(
            "report/body.html",
            summary=self._summary(),
            sections=[*extra, *self._drawn],
            labels=[*LABELS, INTRON],
            settings=self.settings,
            names=self.names,
        )
        return Markup(html)

    def page(self, extra: Sequence[Section] = ()) -> str:
        """One HTML file that needs no other."""
        return render("sites.html", title=f"{self.title} {self.names.brief}", body=self.body(extra))

    def save(self, batches: Iterable[Batch], output: Path | None, inputs: Iterable[object] = ()) -> None:
        """Run, and write the page whole or not at all."""
        with open_output(output, inputs) as file:
            for _ in self.listed(batches):
                pass
            file.write(self.page().encode())
