"""Predict which uridines of an RNA are dihydrouridine (D).

>>> import dihydro
>>> dihydro.predict("GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dihydro.errors import DihydroError, DihydroWarning, InputError, ModelError, TrainingError, UsageError
from dihydro.version import __version__

if TYPE_CHECKING:
    from dihydro.features.table import feature_table
    from dihydro.features.transformer import WindowEncoder
    from dihydro.models.bundled import load_model
    from dihydro.models.file import save_model
    from dihydro.prediction.api import find_trnas, number_trnas, organisms, predict, to_pandas, variants
    from dihydro.prediction.numbered import Trna
    from dihydro.training.datasets import load_data
    from dihydro.training.evaluation import evaluate
    from dihydro.training.fitting import train
    from dihydro.training.recipes import Recipe

# Each is imported on first use, so that the command starts quickly and predicting never loads scikit-learn.
_HOMES = {
    "predict": "prediction.api",
    "find_trnas": "prediction.api",
    "number_trnas": "prediction.api",
    "organisms": "prediction.api",
    "variants": "prediction.api",
    "to_pandas": "prediction.api",
    "Trna": "prediction.numbered",
    "feature_table": "features.table",
    "WindowEncoder": "features.transformer",
    "load_model": "models.bundled",
    "save_model": "models.file",
    "load_data": "training.datasets",
    "Recipe": "training.recipes",
    "train": "training.fitting",
    "evaluate": "training.evaluation",
}

__all__ = [
    "DihydroError", "DihydroWarning", "InputError", "ModelError", "Recipe", "TrainingError", "Trna",
    "UsageError", "WindowEncoder", "__version__", "evaluate", "feature_table", "find_trnas", "load_data",
    "load_model", "number_trnas", "organisms", "predict", "save_model", "to_pandas", "train", "variants",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dihydro' has no attribute {name!r}")
    return getattr(import_module(f"dihydro.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
