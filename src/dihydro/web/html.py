"""The page's templates. They build on the report's, and every value is escaped unless it is `Markup`."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from dihydro.report import html


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(**context)


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("dihydro.web"), PackageLoader("dihydro.report")]
    return html.environment().overlay(loader=ChoiceLoader(loaders))
