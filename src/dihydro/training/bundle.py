"""Rebuild what the package ships trained: `python -m dihydro.training.bundle [NAME...]`."""

import sys
from dataclasses import replace
from pathlib import Path

from dihydro.models.bundled import FOLDER
from dihydro.models.file import save_model
from dihydro.models.other import OtherRna
from dihydro.models.trna import TrnaModel
from dihydro.training.cloverleaf import estimate_parameters, parameters_as_json, read_alignment
from dihydro.training.datasets import load_data
from dihydro.training.fitting import train
from dihydro.trna.profile import PARAMETERS_FILE

# The share of uridines outside tRNA that are taken to be D. The yeast mRNA data hold about a hundred sites,
# against 2.4 million uridines in yeast's coding sequences; this allows for as many again that were missed.
OTHER_PRIOR = 1e-4


def train_default() -> TrnaModel:
    """Recipe `trna` inside tRNAs, and recipe `window` outside them."""
    model = train("whole-trna", "trna")
    data = load_data("stack-dhupred-other")
    window = train(data, "window")
    outside = {"prior": OTHER_PRIOR, **{key: window.metadata[key] for key in ("recipe", "data")}}
    other = OtherRna(window, float(data.labels.mean()), OTHER_PRIOR)
    return replace(model, other=other, metadata=model.metadata | {"outside_trna": outside})


BUILDERS = {
    "default": train_default,
    "irnad-xgboost": lambda: train("irnad-reconstruction", "irnad-xgboost"),
    "dhu-pred": lambda: train("dhu-pred", "dhu-pred"),
}


def rebuild(name: str) -> Path:
    if name == "cloverleaf":
        PARAMETERS_FILE.write_text(parameters_as_json(estimate_parameters(read_alignment())))
        return PARAMETERS_FILE
    path = FOLDER / f"{name}.safetensors"
    save_model(BUILDERS[name](), path)
    return path


if __name__ == "__main__":
    for wanted in sys.argv[1:] or ["cloverleaf", *BUILDERS]:
        print(rebuild(wanted))
