"""What a run of variants found."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from dihydro.formats.read_summary import counted
from dihydro.prediction.run_summary import Note, SearchSummary
from dihydro.prediction.variants.effects import EFFECTS


@dataclass
class VariantSummary(SearchSummary):
    effects: Counter[str] = field(default_factory=Counter)  # variants, each under the surest of its effects
    ambiguous: int = 0
    remarks: list[str] = field(default_factory=list)
    has_leads: bool = False  # a site is weaker or stronger

    def headline(self) -> str:
        counts = ", ".join(f"{self.effects[effect]:,} {effect}" for effect in EFFECTS if self.effects[effect])
        tried = f"Tried {counted(self.effects.total(), 'variant')}" + (f": {counts}." if counts else ".")
        return f"{super().headline()} {tried}"

    def _notes(self) -> Iterator[Note]:
        if self.has_leads:
            yield Note(
                "Weaker and stronger are moves in the model's score at a uridine that stays. "
                "They are leads to test, and far less certain than lost and gained.",
                is_warning=False,
            )
        if self.ambiguous:
            yield Note(
                f"Skipped {counted(self.ambiguous, 'variant')} in a tRNA whose new base is N or another "
                "ambiguity code, which may be the reference's base.",
                is_warning=True,
            )
        yield from (Note(remark, is_warning=True) for remark in self.remarks)
        yield from self._input_notes()
