"""The papers' experiments, redone: their figures beside ours, under their protocol and without leakage."""

from pathlib import Path

from dihydro.errors import UsageError
from dihydro.studies import benchmarks, dhu_pred, irnad_xgboost
from dihydro.studies.study import Reproduction, Runner, Stage, quietly
from dihydro.training.choices import check_choice
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting.learner import require_both_classes

# Each study, with the data set that it runs on by default.
STUDIES = {
    "irnad-xgboost": (irnad_xgboost.run, "irnad-reconstruction"),
    "dhu-pred": (dhu_pred.run, "dhu-pred"),
    "stack-dhupred": (benchmarks.stack_dhupred, "stack-dhupred"),
    "whole-trna": (benchmarks.whole_trna, "whole-trna"),
}


def reproduce(
    study: str,
    data: Dataset | str | Path | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    stage: Stage = quietly,
) -> Reproduction:
    """Run a study on its own data set, or on `data`."""
    check_choice("study", study, STUDIES)
    run, usual = STUDIES[study]
    if study == "stack-dhupred" and data is not None:
        raise UsageError(
            "stack-dhupred is a pair of data sets; for your own pair, use evaluate with test data"
        )
    sites = load_data(usual if data is None else data)
    require_both_classes(sites.labels)
    return run(sites, Runner(seed, threads, stage))
