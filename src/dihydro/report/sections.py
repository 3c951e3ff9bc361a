"""The parts that a report's body is made of."""

from typing import Any, NamedTuple

from markupsafe import Markup

from dihydro.report.html import render


class Section(NamedTuple):
    """A part with a heading, and a link to it in the report's menu."""

    id: str
    title: str
    html: Markup


def section(id: str, title: str, **context: Any) -> Section:
    """From the template that is named after it."""
    return Section(id, title, Markup(render(f"report/{id}.html", **context)))
