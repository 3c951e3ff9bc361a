import json
from dataclasses import replace
from pathlib import Path

from dihydro.cli.main import main
from dihydro.models.bundled import BUNDLED, load_model
from dihydro.models.file import save_model

VERSION_1 = Path(__file__).parents[1] / "models/data/version-1.safetensors"


def test_the_list_has_every_bundled_model(capsys):
    assert main(["models"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if not line.startswith(" ")] == list(BUNDLED)


def test_a_bundled_model_shows_what_it_was_trained_on(capsys):
    assert main(["models", "dhu-pred"]) == 0
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert {"name: dhu-pred", "d_sites: 1035", "non_d_sites: 1396", "seed: 0"} <= set(lines)
    assert any(line.startswith("features: moments_k1_raw00") and "(522 in all)" in line for line in lines)


def test_any_metadata_is_shown_as_harmless_text_and_whole_as_json(tmp_path, capsys):
    metadata = {"note": "\x1b[2Jcleared", "curve": [{"mcc": 0.5}] * 30, "parts": [{"a": "x"}, {"b": True}]}
    path = tmp_path / "mine.safetensors"
    save_model(replace(load_model(VERSION_1), metadata=metadata), path)
    assert main(["models", str(path)]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "kind: window",
        "note: \\x1b[2Jcleared",
        "curve: 30 entries",
        "parts:",
        "  1:",
        "    a: x",
        "  2: b yes",
    ]
    assert main(["models", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == metadata


def test_a_damaged_file_is_refused(tmp_path, capsys):
    (tmp_path / "cut.safetensors").write_bytes(VERSION_1.read_bytes()[:-100])
    assert main(["models", str(tmp_path / "cut.safetensors")]) == 1
    assert "cut.safetensors: the model file is damaged" in capsys.readouterr().err
