"""The names that the manual imports live where it says, and any module can be imported first."""

import ast
import graphlib
import importlib
from pathlib import Path

import pytest

import dihydro

ROOT = Path(dihydro.__file__).parent


@pytest.mark.parametrize(
    "path",
    [
        "training.datasets.load_data",
        "training.recipes.Recipe",
        "training.fitting.train",
        "training.fitting.make_learner",
        "training.splits.cross_validation",
        "training.evaluation.evaluate",
        "report.evaluation.write_evaluation",
        "features.table.feature_table",
        "features.table.feature_frames",
        "features.transformer.WindowEncoder",
    ],
)
def test_a_documented_path_is_the_real_home(path):
    module, _, name = f"dihydro.{path}".rpartition(".")
    assert getattr(importlib.import_module(module), name).__module__ == module


def test_imports_form_no_circle():
    """Importing a module of another folder runs that folder's __init__.py too, so that counts."""
    files = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for folder in ("features", "training", "studies", "report")
        for path in (ROOT / folder).rglob("*.py")
    }
    needs = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            for alias in node.names if isinstance(node, ast.ImportFrom) else []:
                target = (
                    f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in files else node.module
                )
                package = target.rpartition(".")[0]
                needs[module] |= {target} if f"{module}.".startswith(f"{package}.") else {target, package}
    order = list(graphlib.TopologicalSorter(needs).static_order())  # raises CycleError, with the circle
    assert order.index("dihydro.training.recipes") < order.index("dihydro.training.evaluation")
