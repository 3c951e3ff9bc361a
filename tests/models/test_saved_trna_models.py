"""Never regenerate these files, trained on random labels: every release must give these scores."""

import json
from pathlib import Path

import numpy as np
import pytest

import dihydro
from dihydro.models.bundled import build_model
from dihydro.models.file import model_bytes, parse_model, version_needed
from dihydro.sequences import Batch
from dihydro.trna.cloverleaves import find_cloverleaves

DATA = Path(__file__).with_name("data")
SAVED = json.loads((DATA / "version-1-trna.json").read_text())
SAVED_2 = json.loads((DATA / "version-2-trna.json").read_text())
VERSION_2 = DATA / "version-2-trna.safetensors"


@pytest.mark.parametrize("kind", ["trna", "position-rule"])
def test_a_version_1_file_gives_the_scores_it_gave_when_saved(kind):
    model = dihydro.load_model(DATA / f"version-1-{kind}.safetensors")
    for lineage, scores in SAVED["scores"][kind].items():
        sites = dihydro.predict(SAVED["records"], model=model, all_sites=True, lineage=lineage)
        np.testing.assert_allclose(sites["score"], scores, rtol=2e-5)


def modelled_scores(model, lineage):
    sites = dihydro.predict(SAVED_2["records"], model=model, all_sites=True, lineage=lineage)
    return sites.filter(sites["sprinzl"].is_in(["16", "17", "20"]))["score"].to_numpy()


@pytest.mark.parametrize("lineage", ["auto", "each", "eukaryote", "mitochondrion", "bacteria"])
def test_a_version_2_file_gives_the_scores_it_gave_when_saved(lineage):
    np.testing.assert_allclose(modelled_scores(VERSION_2, lineage), SAVED_2["scores"][lineage], rtol=2e-5)


def test_a_version_2_model_is_saved_as_version_3_with_the_same_scores():
    kind, arrays, metadata = parse_model(model_bytes("trna", dihydro.load_model(VERSION_2).arrays(), {}))
    assert version_needed(kind, arrays) == 3
    scores = modelled_scores(build_model((kind, arrays, metadata)), "auto")
    np.testing.assert_allclose(scores, SAVED_2["scores"]["auto"], rtol=2e-5)


@pytest.mark.parametrize(
    "name",
    [
        "doubt",
        "priors.auto",
        "pooling.max_count",
        "pooling.max_input_weight",
        "network.weight",
        "regression.weight",
        "regression.width",
        "repertoire.max_log_odds",
        "sites.width",
        "sites.max_log_odds",
        "sites.slope",
        "sites.offset",
    ],
)
def test_scores_follow_the_numbers_in_the_file(name):
    arrays = dihydro.load_model(VERSION_2).arrays()
    arrays[name] = np.asarray(
        arrays[name] / np.linspace(16, 1, arrays[name].size).reshape(arrays[name].shape)
    )
    scores = modelled_scores(build_model(("trna", arrays, {})), "auto")
    assert not np.allclose(scores, SAVED_2["scores"]["auto"], rtol=2e-5)


def test_known_enzymes_replace_the_guess_in_the_rows_and_positions_given(trnas):
    model = dihydro.load_model("default")
    found = find_cloverleaves(Batch.of([trnas["ecoli-Phe"]] * 3))
    guess = model.lineage_model.classify_alone(found, "bacteria")
    known = model.with_enzymes(guess, np.array([0, 2]), {"16": np.array([0, np.nan]), "33": np.ones(2)})
    expected = guess.traits.copy()
    expected[0, model.metadata["positions"].index("16")] = 0
    assert guess.traits.min() > 0
    np.testing.assert_array_equal(known.traits, expected)
    assert model.makes(known, "16").tolist() == [0, *model.makes(guess, "16")[1:]]
    assert np.isnan(model.makes(known, "33")).all()
    older = dihydro.load_model(DATA / "version-1-trna.safetensors")
    assert older.with_enzymes(guess, np.array([0]), {"16": 0.0}) is guess
