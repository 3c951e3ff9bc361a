import hashlib
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

from dihydro.errors import ModelError, UsageError
from dihydro.models import file
from dihydro.models.file import model_bytes, parse_model, read_model_file, save_model
from dihydro.models.window import WindowModel
from dihydro.sequences import Batch

# Never regenerate these two: every release must read this file and give these scores. The model has one
# member for each classifier, fitted to random bases, and the scores are scikit-learn's and XGBoost's own.
VERSION_1 = Path(__file__).parent / "data/version-1.safetensors"
EXPECTED = json.loads(VERSION_1.with_suffix(".json").read_text())

SMALL = model_bytes("test", {"numbers": np.arange(3.0)}, {"seed": 7})


def load(path):
    kind, arrays, metadata = read_model_file(path)
    assert kind == WindowModel.kind
    return WindowModel.from_arrays(arrays, metadata)


def test_a_version_1_file_gives_the_scores_it_gave_when_saved():
    model, batch = load(VERSION_1), Batch.of([EXPECTED["sequence"]])
    expected = list(EXPECTED["scores"].values())
    for member, scores in zip(model.members, expected, strict=True):
        np.testing.assert_allclose(
            replace(model, members=[member]).score(batch, batch.uridines()), scores, 0, 1e-6
        )
    np.testing.assert_allclose(model.score(batch, batch.uridines()), np.mean(expected, axis=0), 0, 1e-6)


def test_loading_and_saving_keeps_the_bytes(tmp_path):
    save_model(load(VERSION_1), tmp_path / "first")
    save_model(load(tmp_path / "first"), str(tmp_path / "second"))
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert load(tmp_path / "second").metadata == load(VERSION_1).metadata


def test_the_bytes_do_not_depend_on_the_order_or_layout_of_arrays():
    matrix = np.arange(6).reshape(2, 3)
    data = model_bytes("test", {"a": matrix, "b": matrix[:, 0].copy()}, {"name": "tRNA-Ψ", "count": 1})
    odd = {"b": matrix[:, 0], "a": np.asfortranarray(matrix)}
    assert model_bytes("test", odd, {"name": "tRNA-Ψ", "count": np.int64(1)}) == data
    assert parse_model(data)[1]["a"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_an_infinite_setting_is_kept_as_text_that_any_json_reader_takes():
    assert parse_model(model_bytes("test", {}, {"C": np.inf}))[2] == {"C": "Infinity"}


def test_other_tools_can_read_and_check_it_as_the_docs_say():
    with safe_open(VERSION_1, "numpy") as opened:
        header = json.loads(opened.metadata()["dihydro"])
        assert (header["format_version"], header["kind"], opened.get_tensor("window")) == (1, "window", 11)
    blanked = VERSION_1.read_bytes().replace(header["checksum"].encode(), b"0" * 64)
    assert hashlib.sha256(blanked).hexdigest() == header["checksum"]


def test_every_flipped_bit_and_every_truncation_is_noticed():
    flipped = [
        SMALL[:i] + bytes([SMALL[i] ^ 1 << bit]) + SMALL[i + 1 :]
        for i in range(len(SMALL))
        for bit in range(8)
    ]
    for data in [*flipped, *(SMALL[:i] for i in range(len(SMALL))), SMALL + b"\n"]:
        with pytest.raises(ModelError):
            parse_model(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a dihydro model file"),
        (b">tRNA\nGCGGAUUUAGC\n", "not a dihydro model file"),
        *((pickle.dumps({"trees": [1, 2]}, protocol), "Python pickle") for protocol in (2, 5)),
        (safetensors.numpy.save({"weights": np.zeros(2)}), "safetensors file is not a dihydro model"),
        (SMALL[:-1], "damaged.*checksum does not match"),
        (SMALL[:40], "damaged.*header"),
        (SMALL.replace(b'version\\": 1', b'version\\": 4'), "format version 4.*upgrade dihydro"),
        (model_bytes("test", {}, {"deep": json.loads("[" * 50 + "]" * 50)}), "nested too deeply"),
        (model_bytes("test", {}, []), "lacks a version, a kind or metadata"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, data, message):
    (tmp_path / "model.bin").write_bytes(data)
    with pytest.raises(ModelError, match=rf"model\.bin: .*{message}"):
        read_model_file(tmp_path / "model.bin")


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(ModelError, match="cannot read the model file"):
            read_model_file(path)


def test_a_model_past_the_limit_is_neither_read_nor_written(tmp_path, monkeypatch):
    model = load(VERSION_1)
    monkeypatch.setattr(file, "MAX_FILE_BYTES", 1000)
    with pytest.raises(ModelError, match="too large"):
        read_model_file(VERSION_1)
    with pytest.raises(ModelError, match="too large"):
        save_model(model, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_saving_never_replaces_an_input(tmp_path):
    data = tmp_path / "sites.csv"
    data.write_text("precious")
    with pytest.raises(UsageError):
        save_model(load(VERSION_1), data, inputs=[data])
    assert data.read_text() == "precious"
