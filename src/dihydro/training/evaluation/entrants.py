"""What an evaluation compares: recipes, scikit-learn estimators, and scores that were made elsewhere."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from dihydro.errors import UsageError
from dihydro.formats.output.compression import split_compression
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.training.recipes.estimators import Estimator


@dataclass(frozen=True)
class NamedEstimator:
    name: str
    estimator: Estimator
    window: int | None = None  # the length of the sequences that it is given; by default the data's own

    kind: ClassVar[str] = "estimator"

    def as_dict(self) -> dict[str, Any]:
        """Describe the estimator for the report."""
        return {"estimator": " ".join(repr(self.estimator).split())}


@dataclass(frozen=True, eq=False)
class OutsideScores:
    name: str
    source: Any  # a path or a data frame

    kind: ClassVar[str] = "scores"

    @property
    def is_file(self) -> bool:
        return _is_path(self.source)

    def as_dict(self) -> dict[str, Any]:
        origin = Path(self.source).name if self.is_file else "a data frame"
        return {"description": f"Scores made elsewhere, read from {origin}"}


Entrant = Recipe | NamedEstimator | OutsideScores


def load_entrants(recipes: Any, scores: Any = (), window: int | None = None) -> list[Entrant]:
    """Load what is to be compared, and give each a distinct name. A recipe named twice is kept once."""
    named: dict[str, Entrant] = {}
    for name, given in _with_names(recipes):
        entrant: Entrant
        if hasattr(given, "fit"):
            entrant = NamedEstimator(name or _unused(_class_name(given), named), _checked(given), window)
        else:
            recipe = load_recipe(given)
            entrant = replace(recipe, name=name) if name else recipe
        if named.setdefault(entrant.name, entrant) != entrant:
            raise UsageError(
                f'two different recipes are named {entrant.name!r}; give one another, as name = "mine"'
            )
    for name, source in _with_names(scores):
        if not (_is_path(source) or _is_object(source)):
            raise UsageError(
                "scores must be files or data frames with the columns id, position and score, so that each "
                "score names its site"
            )
        name = name or (split_compression(source)[0].stem if _is_path(source) else _unused("scores", named))
        if name in named:
            raise UsageError(f"two of the things to compare are named {name!r}; rename the file of scores")
        named[name] = OutsideScores(name, source)
    if not named:
        raise UsageError("name at least one recipe, or give scores").mended_by("recipe")
    return list(named.values())


def _with_names(given: Any) -> list[tuple[str | None, Any]]:
    """Pair each item with its name or None, given an item, a named pair, a list of those or a mapping."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        return [(str(name), each) for name, each in given.items()]
    several = isinstance(given, Iterable) and not (_is_path(given) or _is_object(given))
    # ("trna", "irnad") is two recipes, so only an object can be named outside a list.
    items = given if several and not (_is_pair(given) and _is_object(given[1])) else [given]
    return [item if _is_pair(item) else (None, item) for item in items]


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_object(value: object) -> bool:
    """Whether this is an estimator or a data frame."""
    return hasattr(type(value), "columns") or hasattr(value, "fit")


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str)


def _checked(estimator: Estimator) -> Estimator:
    if isinstance(estimator, type):
        raise UsageError(f"{estimator.__name__} is a class; give an instance, as {estimator.__name__}()")
    if not hasattr(estimator, "get_params"):
        raise UsageError(
            f"a {type(estimator).__name__} cannot be cloned for each fold; derive it from scikit-learn's "
            "BaseEstimator, or score the folds yourself"
        ).mended_by("scores")
    return estimator


def _class_name(estimator: Estimator) -> str:
    """The class of the estimator, or of a pipeline's last step."""
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    return type(last).__name__


def _unused(wanted: str, taken: Mapping[str, Entrant]) -> str:
    """Return `wanted`, with a number after it if that name is taken."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} {number}"
    return name
