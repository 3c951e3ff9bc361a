"""A recipe's keys: reading them from a TOML file, and checking that each has the right type."""

import tomllib
from collections.abc import Mapping
from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np

from dihydro.errors import UsageError
from dihydro.formats.text import read_document


def read_keys(path: Path) -> dict[str, Any]:
    try:
        return _from_toml(tomllib.loads(read_document(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f'not valid TOML: {error}. Text needs plain quotes, as in classifier = "svm"'
        ) from None


def check_types(recipe: Any) -> None:
    expected = {
        "name": (isinstance(recipe.name, str) and recipe.name, "text"),
        "description": (isinstance(recipe.description, str), "text"),
        "window": (_is_count(recipe.window) and (recipe.window or 1) % 2, "an odd number, such as 41"),
        "encoders": (_is_list(recipe.encoders, str), 'a list of names, such as ["cpnd", "tnc"]'),
        "scale": (isinstance(recipe.scale, bool), "true or false"),
        "top": (_is_count(recipe.top), "a whole number of 1 or more"),
        "settings": (_is_table(recipe.settings), "a table, such as { n_estimators = 100 }"),
        "search": (
            _is_table(recipe.search)
            and all(_is_list(values, object) and values for values in recipe.search.values()),
            "a table of lists of values to try, such as { C = [1, 10] }",
        ),
        "members": (_is_list(recipe.members, Mapping), "a list of tables, each headed [[members]]"),
    }
    for key, (right, wanted) in expected.items():
        if not right:
            raise UsageError(f"{key} must be {wanted}, not {getattr(recipe, key)!r}")


def _from_toml(value: Any) -> Any:
    """Refuse dates, and read the keys of a setting such as class_weight = { 0 = 1, 1 = 5 } as labels."""
    if isinstance(value, date | time):
        raise UsageError(f"{value} reads as a date or a time, which no key takes")
    if isinstance(value, list):
        return [_from_toml(item) for item in value]
    if isinstance(value, dict):
        labels = value.keys() <= {"0", "1"}
        return {int(key) if labels else key: _from_toml(item) for key, item in value.items()}
    return value


def _is_count(value: object) -> bool:
    return value is None or (isinstance(value, int | np.integer) and value is not True and int(value) >= 1)


def _is_table(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(key, str) for key in value)


def _is_list(value: object, item_type: type) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, item_type) for item in value)
