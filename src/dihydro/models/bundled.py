"""Open a model by its name or its file."""

from functools import cache
from pathlib import Path

from dihydro.errors import ModelError, UsageError
from dihydro.models.file import Contents, read_model_file, version_needed
from dihydro.models.position_rule import PositionRule
from dihydro.models.protocol import Model
from dihydro.models.trna.model import TrnaModel
from dihydro.models.trna.version1 import Version1Model
from dihydro.models.trna.version2 import as_version_3
from dihydro.models.window import WindowModel

BUNDLED = ("default", "irnad-xgboost", "dhu-pred")
FOLDER = Path(__file__).with_name("data")
_KINDS = {kind.kind: kind.from_arrays for kind in (WindowModel, TrnaModel, PositionRule)}


def load_model(model: str | Path | Model) -> Model:
    """A bundled model, or the one in a file. A model that is already loaded passes through."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and model in BUNDLED:
        return _bundled(model)
    if not isinstance(model, str | Path) or not (
        Path(model).suffix or len(Path(model).parts) > 1 or Path(model).exists()
    ):
        raise UsageError(f"unknown model {model!r}; choose from {', '.join(BUNDLED)}, or give a model file")
    contents = read_model_file(model)
    try:
        return build_model(contents)
    except ModelError as error:
        raise ModelError(f"{model}: {error}") from None


def build_model(contents: Contents) -> Model:
    kind, arrays, metadata = contents
    if kind not in _KINDS:
        raise ModelError(f"models of the kind {kind[:40]!r} are unknown to this release: upgrade dihydro")
    version = version_needed(kind, arrays)
    if kind == TrnaModel.kind and version == 1:
        return Version1Model.from_arrays(arrays, metadata)
    if kind == TrnaModel.kind and version == 2:
        arrays = as_version_3(arrays)
    return _KINDS[kind](arrays, metadata)


@cache
def _bundled(name: str) -> Model:
    return build_model(read_model_file(FOLDER / f"{name}.safetensors"))
