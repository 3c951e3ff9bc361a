"""Rebuild what the package ships trained: `python -m dihydro.training.bundle [NAME...]`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from dihydro.lineages import LINEAGES
from dihydro.models.bundled import FOLDER
from dihydro.models.file import save_model
from dihydro.models.other import OtherRna
from dihydro.models.trna.model import TrnaModel
from dihydro.training.datasets import BENCHMARK, MORE_DATA, load_data
from dihydro.training.dus_profiles import rebuild_dus_profiles
from dihydro.training.evaluation import evaluate
from dihydro.training.evaluation.metrics import measure
from dihydro.training.fitting import train
from dihydro.training.profile_estimation import rebuild_parameters

# The share of uridines outside tRNA that are taken to be D. The yeast mRNA data hold about a hundred sites,
# against 2.4 million uridines in yeast's coding sequences; this allows for as many again that were missed.
OTHER_PRIOR = 1e-4
# A few hundred windows cannot justify odds beyond about 1,000 to 1, however sure the classifier is.
OTHER_DOUBT = 1e-3


def train_default() -> TrnaModel:
    """Recipe `trna` inside tRNAs, and recipe `window` outside them."""
    model = train([BENCHMARK, *MORE_DATA], "trna")
    data = load_data("stack-dhupred-other")
    window = train(data, "window")
    outside = {"prior": OTHER_PRIOR, **{key: window.metadata[key] for key in ("recipe", "data")}}
    about = {"outside_trna": outside, "cross_validation": _cross_validate()}
    other = OtherRna(window, float(data.labels.mean()), OTHER_PRIOR, OTHER_DOUBT)
    return replace(model, other=other, metadata=model.metadata | about)


def _cross_validate() -> dict[str, Any]:
    """How the recipe does in each lineage, for reports to quote."""
    evaluation = evaluate(BENCHMARK, "trna", "genus", also=MORE_DATA, lineage_given=True, together=True)
    held_out, lineages = evaluation.held_out["trna"], evaluation.sites["lineage"].to_numpy()
    figures: dict[str, Any] = {
        "protocol": "Five-fold cross-validation on sequenced tRNAs from MODOMICS, with whole genera held out."
    }
    for mode, scores in [
        ("sequence_alone", held_out.scores),
        ("lineage_given", held_out.scores_given_lineage),
        ("species_together", held_out.scores_together),
        ("species_together_lineage_given", held_out.scores_together_given_lineage),
    ]:
        assert scores is not None
        figures[mode] = {}
        for lineage in ("all", *LINEAGES):
            rows = (lineages == lineage) | (lineage == "all")
            found = measure(evaluation.labels[rows], scores[rows])
            figures[mode][lineage] = {
                "trnas": evaluation.sites["sequence_id"].filter(rows).n_unique(),
                "uridines": found["n"],
                **{count: found[count] for count in ("tp", "fp", "fn")},
                "mcc": round(found["mcc"], 3) if found["tp"] + found["fn"] else None,
            }
    return figures


BUILDERS = {
    "default": train_default,
    "irnad-xgboost": lambda: train("irnad-reconstruction", "irnad-xgboost"),
    "dhu-pred": lambda: train("dhu-pred", "dhu-pred"),
}


def rebuild(name: str) -> Path:
    if name == "cloverleaf":
        return rebuild_parameters()
    if name == "dus":
        return rebuild_dus_profiles()
    path = FOLDER / f"{name}.safetensors"
    save_model(BUILDERS[name](), path)
    return path


if __name__ == "__main__":
    for wanted in sys.argv[1:] or ["cloverleaf", "dus", *BUILDERS]:
        print(rebuild(wanted))
