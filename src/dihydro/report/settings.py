"""How a run was made, in words."""

import shlex
from typing import NamedTuple

from dihydro.drawing.svg import shorten
from dihydro.formats.read_summary import counted, listed
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.protocol import Model
from dihydro.prediction.options import NO_ENZYME, Options
from dihydro.report.accuracy import words
from dihydro.version import __version__

_LONGEST_NAME = 120
_CONTEXTS = {
    "trna": "whole tRNAs",
    "fragment": "fragments",
    "pseudogene": "pseudogenes",
    "other": "other RNA",
}


class Settings(NamedTuple):
    model: Model
    given_name: str
    options: Options
    alphabet: str
    variants: str = ""  # where they came from, if any were tried

    @property
    def model_name(self) -> str:
        return shorten(self.given_name, _LONGEST_NAME)

    @property
    def sees_windows(self) -> bool:
        """Whether the model judges a uridine by a short window alone, in a tRNA as elsewhere."""
        return self.model.outside.judgement == "calls"

    def about(self, *keys: str) -> str:
        """The text under these keys of the model's metadata."""
        return words(self.model, *keys)

    @property
    def credit(self) -> str:
        """The last line of a saved figure."""
        without = f", without {' and '.join(self.options.without)}" * bool(self.options.without)
        return f"Predicted from sequence by dihydro {__version__}, model {self.model_name}{without}."

    @property
    def spelled(self) -> str:
        """The options that bear on the result, as the command takes them."""
        options = self.options
        given = {
            "lineage": options.lineage,
            "strand": options.strand,
            "all": options.all_sites or None,
            "min-score": options.min_score,
            "top": options.top,
            "centre": options.centre or None,
            "context": ",".join(options.context or ()) or None,
            "without": ",".join(options.without) or None,
            "enzymes": None if options.enzymes is None else ",".join(options.enzymes) or NO_ENZYME,
            "organism-from": options.organism_from and shorten(options.organism_from, _LONGEST_NAME),
            "skip-bad-inputs": options.skip_bad_inputs or None,
            "annotation": options.annotation and shorten(str(options.annotation), _LONGEST_NAME),
            "alphabet": None if self.alphabet == "auto" else self.alphabet,
        }
        return " ".join(
            f"--{name}" if value is True else f"--{name} {shlex.quote(str(value))}"
            for name, value in given.items()
            if value is not None
        )

    @property
    def listing(self) -> str:
        places = [_CONTEXTS[name] for name in self.options.context or ()]
        return f"{self._chosen_sites} in {listed(places)}" if places else self._chosen_sites

    @property
    def _chosen_sites(self) -> str:
        options = self.options
        if options.all_sites:
            return "Every uridine"
        if options.centre:
            return "The middle base of each record"
        if options.top:
            return f"The highest {counted(options.top, 'score')}"
        if options.min_score is not None:
            return f"The uridines that score {options.min_score:g} or more"
        return "The uridines that are called D"

    @property
    def least_searched(self) -> float:
        """A search for a position finds the tRNAs that score this much there, as it does the table's rows."""
        if self.options.top or self.options.centre:
            return CALL_THRESHOLD
        return min(self.options.least_score, CALL_THRESHOLD)
