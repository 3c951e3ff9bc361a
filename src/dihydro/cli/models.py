"""`dihydro models`: the bundled models, and what a model was trained on."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from dihydro.cli.common import printable

_ITEMS_SHOWN = 12


def models(
    model: Annotated[
        str | None,
        typer.Argument(metavar="[NAME|FILE]", help="A bundled model or a model file.", show_default=False),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of the metadata, as JSON.")] = False,
) -> None:
    """List the bundled models, or show what one model was trained on."""
    from dihydro.models.bundled import BUNDLED, load_model

    if model is None:
        about = {name: load_model(name).metadata for name in BUNDLED}
        lines = _overview(about)
    else:
        loaded = load_model(model)
        about = loaded.metadata
        lines = _describe({"model": model, "kind": loaded.kind, **about})
    for line in [json.dumps(about, indent=2)] if as_json else lines:
        print(printable(line))


def _overview(bundled: dict[str, dict[str, Any]]) -> Iterator[str]:
    width = max(map(len, bundled))
    for name, metadata in bundled.items():
        recipe, data = metadata["recipe"], metadata["data"]
        yield f"{name:{width}}  {recipe['description']}"
        yield f"{'':{width}}  Trained on {data['name']}: {data['d_sites']:,} D of {data['sites']:,} sites"


def _describe(metadata: dict[str, Any], indent: int = 0) -> Iterator[str]:
    """One line for each entry, nested entries indented. Long lists and tables are cut short, and say so."""
    margin = "  " * indent
    for key, value in metadata.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            if len(value) > _ITEMS_SHOWN:
                value = f"{len(value):,} entries"
            else:
                value = value[0] if len(value) == 1 else {str(n): item for n, item in enumerate(value, 1)}
        if isinstance(value, dict) and any(isinstance(item, dict | list | str) for item in value.values()):
            yield f"{margin}{key}:"
            yield from _describe(value, indent + 1)
        elif value not in (None, "", [], {}):
            yield f"{margin}{key}: {_inline(value)}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key} {_inline(item)}" for key, item in value.items()]
    if isinstance(value, list):
        more = [f"... ({len(value):,} in all)"] if len(value) > _ITEMS_SHOWN else []
        return ", ".join([*map(_inline, value[:_ITEMS_SHOWN]), *more])
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
