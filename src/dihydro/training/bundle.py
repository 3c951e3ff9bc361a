"""Rebuild the bundled models: `python -m dihydro.training.bundle [NAME...]`."""

import sys
from pathlib import Path

import dihydro.models
from dihydro.models.file import save_model
from dihydro.training.fitting import train

FOLDER = Path(dihydro.models.__file__).parent / "data"
BUILDERS = {
    "irnad-xgboost": lambda: train("irnad-reconstruction", "irnad-xgboost"),
    "dhu-pred": lambda: train("dhu-pred", "dhu-pred"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BUILDERS:
        path = FOLDER / f"{name}.safetensors"
        save_model(BUILDERS[name](), path)
        print(path)
