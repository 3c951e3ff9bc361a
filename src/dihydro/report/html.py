"""HTML pages from the templates beside this module. Every value is escaped unless it is `Markup`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dihydro.models.calls import CALL_THRESHOLD
from dihydro.version import __version__


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(**context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("dihydro.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(version=__version__, threshold=CALL_THRESHOLD)
    return environment
