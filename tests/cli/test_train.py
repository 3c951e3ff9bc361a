import numpy as np
import pytest

from dihydro.cli.main import main
from dihydro.models.file import read_model_file

RECIPE = 'encoders = ["ncp"]\nclassifier = "logistic"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds 10 D and 20 non-D windows of 9 bases, as a table and as two FASTA files."""
    monkeypatch.chdir(tmp_path)
    flanks = ["".join(row) for row in np.random.default_rng(0).choice(list("ACGU"), (30, 4))]
    d, u = [f"{flank}UGGAA" for flank in flanks[:10]], [f"{flank}UCCAA" for flank in flanks[10:]]
    rows = [f"{window},D\n" for window in d] + [f"{window},U\n" for window in u]
    (tmp_path / "sites.csv").write_text("sequence,label\n" + "".join(rows))
    for name, windows in (("d", d), ("u", u)):
        (tmp_path / f"{name}.fa").write_text("".join(f">{name}{i}\n{w}\n" for i, w in enumerate(windows)))
    (tmp_path / "mine.toml").write_text(RECIPE)
    return tmp_path


def run(command):
    return main(command.split())


def test_a_table_and_two_files_train_the_same_model(capsys):
    assert run("train sites.csv --recipe mine.toml -o a --seed 4") == 0
    assert run("train --positive d.fa --negative u.fa --recipe mine.toml -o b --seed 4") == 0
    (_, arrays, metadata), (_, others, _) = read_model_file("a"), read_model_file("b")
    assert all(np.array_equal(arrays[name], others[name]) for name in arrays)
    assert metadata["recipe"] == {"name": "mine", "encoders": ["ncp"], "classifier": "logistic"}
    assert (metadata["seed"], metadata["data"]["d_sites"], metadata["data"]["non_d_sites"]) == (4, 10, 20)
    said = capsys.readouterr()
    assert said.out == ""
    assert "the model sees 9 bases, not 41" in said.err


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("train --recipe mine.toml -o model", 2, "either DATA"),
        ("train sites.csv --recipe irand -o model", 2, "did you mean 'irnad'"),
        ("train sites.csv --recipe mine.toml -o mine.toml", 2, "also an input"),
        ("train sites.csv --recipe mine.toml -o sites.csv", 2, "also an input"),
        ("train sites.csv --recipe sites.csv -o model", 1, "not valid TOML"),
        ("train d.fa --recipe mine.toml -o model", 1, "--positive"),
        ("train --positive d.fa --negative d.fa --recipe mine.toml -o model", 1, "same windows"),
        ("data fetch dhupred", 2, "did you mean 'dhu-pred'"),
    ],
)
def test_a_refusal_changes_no_file(folder, capsys, command, status, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run(command) == status
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_data_list_says_what_is_fetched(folder, monkeypatch, capsys):
    monkeypatch.setenv("DIHYDRO_DATA", str(folder))
    (folder / "stack-dhupred").mkdir()
    (folder / "stack-dhupred/test_D.txt").touch()
    assert run("data list") == 0
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert rows[0] == ["name", "fetched", "contents", "credit"]
    assert [row[0] for row in rows if row[1] == "yes"] == ["stack-dhupred-test"]


def test_data_fetch_prints_each_checked_file_once(shared, capsys):
    assert run("data fetch stack-dhupred stack-dhupred-other") == 0
    assert capsys.readouterr().out.splitlines() == [
        str(shared / "data/stack-dhupred/train_D.txt"),
        str(shared / "data/modomics/modified_tRNA_all_all_rna_sequences.fasta"),
    ]
