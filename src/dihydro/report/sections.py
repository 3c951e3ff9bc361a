"""The parts that a report's body is made of."""

from typing import NamedTuple

from markupsafe import Markup


class Section(NamedTuple):
    """A part with a heading, and a link to it in the report's menu."""

    id: str
    title: str
    html: Markup
