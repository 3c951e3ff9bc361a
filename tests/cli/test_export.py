"""`data export`, `data folds`, and the way back in through `evaluate --scores`."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from dihydro.cli.help import spread
from dihydro.cli.main import main
from dihydro.training.datasets import load_data
from dihydro.training.datasets.export import distinct_ids


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds two tables of molecules, whose ids repeat."""
    monkeypatch.chdir(tmp_path)
    sequences = ["UU" + "".join(row) for row in np.random.default_rng(0).choice(list("ACGU"), (12, 30))]
    for name, some in (("a", sequences[:8]), ("b", sequences[8:])):
        positions = ["1", "", "1;2", "?"] * (len(some) // 4)
        table = {"id": [f"={i}" for i in range(len(some))], "sequence": some, "d_positions": positions}
        more = {"complete": ["no", "", "", ""], "species": ["Zea mays"] * 4} if name == "b" else {}
        pl.DataFrame(table | more).write_csv(f"{name}.tsv", separator="\t")


def run(command):
    return main(command.split())


def everything(data):
    held_out = None if data.held_out is None else data.held_out.tolist()
    return data.digest(), data.maps.tolist(), data.parts.tolist(), data.amino_acid, data.window, held_out


@pytest.mark.parametrize("file", ["both.tsv.gz", "both.csv"])
def test_an_export_reads_back_with_nothing_lost(capsys, file):
    assert run(f"data export a.tsv b.tsv -o {file}") == 0
    assert everything(load_data(file)) == everything(load_data(["a.tsv", "b.tsv"]))
    assert list(load_data(file).batch.ids)[7:9] == ["=7", "=0_2"]
    assert "4 of them" in capsys.readouterr().err


def test_joined_windows_keep_the_narrowest_length_and_the_authors_split():
    wide = [f"GG{a}U{b}CC,1,no\nAA{a}U{b}CC,0,yes\n" for a in "ACGU" for b in "ACGU"]
    Path("wide.csv").write_text("sequence,label,held_out\n" + "".join(wide))
    Path("narrow.csv").write_text("sequence,label\nGUG,1\nAUA,0\n")
    assert run("data export wide.csv narrow.csv -o both.tsv") == 0
    both = load_data("both.tsv")
    assert (both.window, both.held_out.sum()) == (3, 16)


@pytest.mark.parametrize("names", ["whole-trna more-trna", "dhu-pred", "dpred", "irnad-reconstruction"])
def test_named_data_sets_read_back_with_nothing_lost(shared, names):
    assert run(f"data export {names} -o out.csv") == 0
    original, exported = load_data(names.split()), load_data("out.csv")
    assert everything(exported) == everything(original)
    assert list(exported.batch.ids) == distinct_ids(original)


def test_dedupe_keeps_a_missing_map_apart_from_an_empty_one():
    assert run("data dedupe b.tsv -o out.tsv") == 0
    assert everything(load_data("out.tsv")) == everything(load_data("b.tsv"))


def test_from_folds_to_report(capsys):
    assert run("data folds a.tsv b.tsv --folds 3 --seed 2 -o folds.csv") == 0
    folds = pl.read_csv("folds.csv")
    assert folds.columns == ["id", "position", "label", "fold"]
    folds.rename({"label": "score"}).write_parquet("truth.parquet")
    folds.with_columns(score=1 - pl.col("label")).write_csv("<b>lies.csv")
    assert run("evaluate a.tsv b.tsv --scores <b>lies.csv truth.parquet --folds 3 --seed 2 -o out") == 0
    result = "truth leads by MCC, with 1.000 against −1.000 for <b>lies;"
    assert result in capsys.readouterr().err
    page = Path("out/report.html").read_text("utf-8")
    assert result.replace("<b>", "&lt;b&gt;") in page
    assert "cannot check how they were trained" in page
    assert "<b>" not in page
    assert run("data export a.tsv b.tsv -o both.tsv") == 0
    assert run("evaluate --scores truth.parquet both.tsv --folds 2 -o out") == 1
    assert "but was scored in fold" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("data export a.tsv -o a.tsv", "also an input"),
        ("data export a.tsv -o out.parquet", "could not read parquet back"),
        ("data folds a.tsv --also b.tsv -o b.tsv", "also an input"),
        ("data folds -o out.tsv", "give either DATA"),
        ("evaluate a.tsv -o out", "at least one recipe"),
    ],
)
def test_refusals_leave_nothing(capsys, command, said):
    assert run(command) == 2
    assert said in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["a.tsv", "b.tsv"]


def test_a_list_runs_up_to_the_next_flag():
    words = "x --also a b -o c d --also=e f -- g".split()  # noqa: SIM905
    assert " ".join(spread(words, ["--also"])) == "x --also a --also b -o c d --also=e --also f -- g"
