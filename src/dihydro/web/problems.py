"""An error of the library, placed on the form."""

from typing import NamedTuple

from dihydro.drawing.svg import shorten
from dihydro.errors import DihydroError, InputError
from dihydro.web.form import PASTED
from dihydro.web.uploads import Uploads

_LONGEST_MESSAGE = 1000

# The control that sets each of the library's options.
_CONTROLS = {name: name for name in ("lineage", "alphabet", "annotation", "enzymes", "organism_from")}
_CONTROLS |= {name: name for name in ("list", "change", "vcf", "per_sample", "compare")}
_CONTROLS |= {"saturate": "variants"}
_CONTROLS |= dict.fromkeys(("all_sites", "min_score", "top", "centre"), "list")


class Problem(NamedTuple):
    """An error and the id of its control. `line` and `column` count from 1 in the pasted text."""

    message: str
    control: str = "sequences"  # where the fault is, and where the message stands
    remedy: str | None = None  # another control that may mend it
    line: int | None = None
    column: int | None = None


def problem_of(error: DihydroError, uploads: Uploads) -> Problem:
    option = _CONTROLS.get(error.option or "")
    if not isinstance(error, InputError) or not error.source:
        return Problem(_sentence(str(error)), option or "sequences")
    others = [("annotation", uploads.annotation), ("vcf", uploads.vcf)]
    control = next((id_ for id_, each in others if each and each.name == error.source), "sequences")
    remedy = None if option == control else option
    if error.source != PASTED:  # the message begins with a file's name, which stays as it is spelled
        return Problem(shorten(f"{str(error).rstrip('.')}.", _LONGEST_MESSAGE), control, remedy)
    place = f"Line {error.line:,}: " if error.line else ""
    return Problem(_sentence(place + error.reason), control, remedy, error.line, error.column)


def _sentence(message: str) -> str:
    """Add a full stop, and a capital unless the message begins with the user's text, such as m.3243A>G."""
    first = message.split(" ")[0]
    begun = message[0].upper() + message[1:] if first.isalpha() else message
    return shorten(f"{begun.rstrip('.')}.", _LONGEST_MESSAGE)
