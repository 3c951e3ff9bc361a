"""The bundled default model is what its recipe gives: after a change to either, run `make models`."""

import numpy as np

import dihydro
from dihydro.training.datasets import BENCHMARK, MORE_DATA, load_data


def test_the_default_model_matches_its_recipe(shared):
    bundled, fresh = dihydro.load_model("default"), dihydro.train([BENCHMARK, *MORE_DATA], "trna")
    for key in ("recipe", "data", "seed", "positions", "molecules_by_lineage"):
        assert bundled.metadata[key] == fresh.metadata[key]
    sequences = load_data(BENCHMARK).sequences
    ours, theirs = (
        dihydro.predict(sequences, model=model, lineage="each", all_sites=True)["score"].to_numpy()
        for model in (bundled, fresh)
    )
    # Other releases of the libraries may draw other random numbers, and other processors round otherwise.
    # OpenBLAS's kernels for five processors moved the mean by up to 1e-4, and the noise by its last digit.
    same_libraries = bundled.metadata["versions"] == fresh.metadata["versions"]
    assert np.abs(ours - theirs).mean() < (3e-4 if same_libraries else 5e-3)
    assert abs(bundled.noise - fresh.noise) <= (0.015 if same_libraries else 0.1)
