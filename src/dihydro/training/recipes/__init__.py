"""Recipes: how a model is made, as data. The built-in ones are the TOML files beside this module."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, time
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from dihydro.errors import InputError, UsageError
from dihydro.features.encoders import default_window, feature_names
from dihydro.formats.text import read_document
from dihydro.training.recipes.classifiers import CLASSIFIERS, make_classifier
from dihydro.training.recipes.resampling import RESAMPLERS

_FOLDER = Path(__file__).parent
RECIPES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
KINDS = ("windows", "trna", "position-rule")
SELECTIONS = ("none", "gain", "ifs")
COMBINATIONS = ("mean", "vote")
# The keys that describe one classifier and its features, and so may stand in a member.
_MEMBER_KEYS = ("encoders", "scale", "selection", "top", "resampler", "classifier", "settings", "search")


@dataclass(frozen=True)
class Recipe:
    """The steps from windows to a classifier, in the order of the fields. A TOML recipe has the same keys."""

    name: str = "custom"
    description: str = ""
    kind: str = "windows"
    window: int | None = None  # by default that of the encoders' paper
    encoders: Sequence[str] = ()
    scale: bool = False
    selection: str = "none"
    top: int | None = None  # how many features "gain" keeps, and how many "ifs" tries at most
    resampler: str = "none"
    classifier: str = "xgboost"
    settings: Mapping[str, Any] = field(default_factory=dict)
    search: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # settings, each with values to try
    members: Sequence[Mapping[str, Any]] = ()  # several classifiers: each overrides some of the keys above
    combine: str = "mean"

    def __post_init__(self) -> None:
        self._check_types()
        object.__setattr__(self, "encoders", tuple(self.encoders))
        object.__setattr__(self, "members", tuple(self.members))
        check_choice("kind", self.kind, KINDS)
        check_choice("combine", self.combine, COMBINATIONS)
        if self.kind != "windows":
            if unused := self.as_dict().keys() - {"name", "description", "kind"}:
                raise UsageError(f"{min(unused)} does not apply to a recipe of kind {self.kind!r}")
        elif self.members:
            self.parts()  # making them checks them
        else:
            self._check_classifier()
            self._check_features()

    @classmethod
    def from_dict(cls, table: Mapping[str, Any]) -> "Recipe":
        for key in table:
            check_choice("key", key, [each.name for each in fields(cls)])
        return cls(**table)

    def as_dict(self) -> dict[str, Any]:
        """The keys that are not at their defaults."""
        values = {each.name: (getattr(self, each.name), each.default) for each in fields(self)}
        return {key: value for key, (value, default) in values.items() if value not in (default, {})}

    def parts(self) -> list["Recipe"]:
        """One recipe for each classifier of the model."""
        if not self.members:
            return [self]
        shared = {key: getattr(self, key) for key in ("name", "window", *_MEMBER_KEYS)}
        parts = []
        for number, member in enumerate(self.members, 1):
            try:
                for key in member:
                    check_choice("key", key, _MEMBER_KEYS)
                parts.append(Recipe(**{**shared, **member}))
            except UsageError as error:
                raise UsageError(f"member {number}: {error}") from None
        return parts

    def window_length(self) -> int:
        return self.window or max(default_window(part.encoders) for part in self.parts())

    def _check_types(self) -> None:
        expected = {
            "name": (isinstance(self.name, str) and self.name, "text"),
            "description": (isinstance(self.description, str), "text"),
            "window": (_is_count(self.window) and (self.window or 1) % 2, "an odd number, such as 41"),
            "encoders": (_is_list(self.encoders, str), 'a list of names, such as ["cpnd", "tnc"]'),
            "scale": (isinstance(self.scale, bool), "true or false"),
            "top": (_is_count(self.top), "a whole number of 1 or more"),
            "settings": (_is_table(self.settings), "a table, such as { n_estimators = 100 }"),
            "search": (
                _is_table(self.search)
                and all(_is_list(values, object) and values for values in self.search.values()),
                "a table of lists of values to try, such as { C = [1, 10] }",
            ),
            "members": (_is_list(self.members, Mapping), "a list of tables, each headed [[members]]"),
        }
        for key, (right, wanted) in expected.items():
            if not right:
                raise UsageError(f"{key} must be {wanted}, not {getattr(self, key)!r}")

    def _check_features(self) -> None:
        if not self.encoders:
            raise UsageError('encoders is missing; give a list of names, such as ["cpnd", "tnc"]')
        feature_names(self.encoders, self.window_length())  # refuses unknown encoders and unfit windows
        check_choice("selection", self.selection, SELECTIONS)
        if self.selection == "gain" and self.top is None:
            raise UsageError('selection = "gain" needs top, the number of features to keep')
        if self.selection == "none" and self.top is not None:
            raise UsageError('top needs selection = "gain" or "ifs"')

    def _check_classifier(self) -> None:
        check_choice("resampler", self.resampler, ["none", *RESAMPLERS])
        check_choice("classifier", self.classifier, CLASSIFIERS)
        if strays := (self.settings.keys() | self.search.keys()) & {*_MEMBER_KEYS, "window"}:
            raise UsageError(f"{min(strays)} is among the settings; move it above [settings] and [search]")
        if both := self.settings.keys() & self.search.keys():
            raise UsageError(f"{min(both)} is in both settings and search; keep one")
        make_classifier(self.classifier, self.settings, 0)  # refuses unknown settings
        for key, values in self.search.items():
            for value in values:
                make_classifier(self.classifier, {**self.settings, key: value}, 0)


def load_recipe(recipe: str | Path | Recipe) -> Recipe:
    """A built-in recipe by name, or the one in a TOML file, which is named after the file by default."""
    if isinstance(recipe, Recipe):
        return recipe
    path = _FOLDER / f"{recipe}.toml" if recipe in RECIPES else Path(recipe).expanduser()
    if not path.exists() or path.is_dir():
        raise UsageError(
            f"no recipe {str(recipe)!r}{suggestion(str(recipe), RECIPES)}; "
            f"give a TOML file or one of {', '.join(RECIPES)}"
        )
    text = read_document(path).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    try:
        return Recipe.from_dict({"name": path.stem, **_from_toml(tomllib.loads(text))})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'not valid TOML: {error}. Text needs plain quotes, as in classifier = "svm"', str(path)
        ) from None
    except UsageError as error:
        raise InputError(str(error), str(path)) from None


def suggestion(word: str, choices: Collection[str]) -> str:
    """A hint at the choice that `word` may be a slip for, or nothing."""
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def check_choice(key: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        hint = suggestion(str(value), choices)
        raise UsageError(f"unknown {key} {value!r}{hint}; choose from {', '.join(choices)}")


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
