"""Recipes: how a model is made, as data. The built-in ones are the TOML files beside this module."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from dihydro.errors import InputError, UsageError
from dihydro.features.encoders import default_window, feature_names
from dihydro.training.choices import check_choice, suggestion
from dihydro.training.recipes.classifiers import make_classifier
from dihydro.training.recipes.keys import check_types, read_keys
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
        check_types(self)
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
        if strays := (self.settings.keys() | self.search.keys()) & {*_MEMBER_KEYS, "window"}:
            raise UsageError(f"{min(strays)} is among the settings; move it above [settings] and [search]")
        if both := self.settings.keys() & self.search.keys():
            raise UsageError(f"{min(both)} is in both settings and search; keep one")
        make_classifier(self.classifier, self.settings, 0)  # refuses an unknown classifier or setting
        for key, values in self.search.items():
            for value in values:
                make_classifier(self.classifier, {**self.settings, key: value}, 0)


def load_recipe(recipe: str | Path | Recipe) -> Recipe:
    """A built-in recipe by name, or the one in a TOML file, which is named after the file by default."""
    if isinstance(recipe, Recipe):
        return recipe
    if not isinstance(recipe, str | os.PathLike):
        raise UsageError(
            f"this {type(recipe).__name__} is no recipe, and only a recipe's model can be saved; give a "
            "Recipe, a TOML file or a name. An estimator can be compared with recipes in evaluate"
        )
    path = _FOLDER / f"{recipe}.toml" if recipe in RECIPES else Path(recipe).expanduser()
    if not path.exists() or path.is_dir():
        raise UsageError(
            f"no recipe {str(recipe)!r}{suggestion(str(recipe), RECIPES)}; "
            f"give a TOML file or one of {', '.join(RECIPES)}"
        )
    try:
        return Recipe.from_dict({"name": path.stem, **read_keys(path)})
    except UsageError as error:
        raise InputError(str(error), str(path)) from None
