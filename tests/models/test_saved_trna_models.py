"""Never regenerate these files, trained on random labels: every release must give these scores."""

import json
from pathlib import Path

import numpy as np
import pytest

import dihydro

DATA = Path(__file__).with_name("data")
SAVED = json.loads((DATA / "version-1-trna.json").read_text())


@pytest.mark.parametrize("kind", ["trna", "position-rule"])
def test_a_version_1_file_gives_the_scores_it_gave_when_saved(kind):
    model = dihydro.load_model(DATA / f"version-1-{kind}.safetensors")
    for lineage, scores in SAVED["scores"][kind].items():
        sites = dihydro.predict(SAVED["records"], model=model, all_sites=True, lineage=lineage)
        np.testing.assert_allclose(sites["score"], scores, rtol=2e-5)


@pytest.mark.parametrize("lineage", ["auto", "each", "eukaryote", "mitochondrion", "bacteria"])
def test_a_version_2_file_gives_the_scores_it_gave_when_saved(lineage):
    saved = json.loads((DATA / "version-2-trna.json").read_text())
    model = DATA / "version-2-trna.safetensors"
    sites = dihydro.predict(saved["records"], model=model, all_sites=True, lineage=lineage)
    modelled = sites.filter(sites["sprinzl"].is_in(["16", "17", "20"]))
    np.testing.assert_allclose(modelled["score"], saved["scores"][lineage], rtol=2e-5)
