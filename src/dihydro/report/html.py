"""HTML pages from the templates beside this module. Every value is escaped unless it is `Markup`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dihydro.drawing import svg
from dihydro.formats.read_summary import counted
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.organism import taken_for
from dihydro.report.cells import shaded
from dihydro.version import __version__


def render(template: str, **context: Any) -> str:
    return environment().get_template(template).render(**context)


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader("dihydro.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(
        version=__version__,
        threshold=CALL_THRESHOLD,
        counted=counted,
        taken_for=taken_for,
        shaded=shaded,
        svg=svg,
    )
    made.filters["thousands"] = "{:,}".format
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return made
