import re
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from dihydro.cli.evaluate import _data_and_recipes
from dihydro.cli.main import main
from dihydro.report.evaluation import FILES

NAME = "<script>$a^$"
RECIPES = {
    "a": f'name = "{NAME}"\nencoders = ["ncp"]\nselection = "ifs"\ntop = 2\nclassifier = "naive-bayes"\n',
    "b": 'encoders = ["nac"]\nresampler = "smote"\nsettings = { n_estimators = 5 }\n',
}


def run(command):
    return main(command.split())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds 30 D and 60 non-D windows, as a table and as two FASTA files, and two recipes."""
    folder = tmp_path_factory.mktemp("evaluate")
    flanks = np.random.default_rng(0).choice(list("ACGU"), (90, 2, 10))
    windows = [
        f"{''.join(left)}{'GUG' if row < 30 else 'CUA'}{''.join(right)}"
        for row, (left, right) in enumerate(flanks)
    ]
    columns = {"species": ["<b>Zea</b>", "Mus"] * 45, "lineage": ["plastid", "eukaryote"] * 45}
    pl.DataFrame({"sequence": windows, "label": [1] * 30 + [0] * 60, **columns}).write_csv(
        folder / "sites.csv"
    )
    for name, part in (("d", windows[:30]), ("u", windows[30:])):
        (folder / f"{name}.fa").write_text("".join(f">{name}{i}\n{each}\n" for i, each in enumerate(part)))
    for name, text in RECIPES.items():
        (folder / f"{name}.toml").write_text(text)
    with chdir(folder):
        yield folder


@pytest.fixture(scope="module")
def results(folder):
    assert run("evaluate sites.csv --recipe a.toml b.toml -o one --threads 1") == 0
    return folder / "one"


def test_the_folder_holds_every_table_and_figure(results):
    assert {path.name for path in results.glob("[!.]*")} == set(FILES)
    metrics = pl.read_csv(results / "metrics.tsv", separator="\t")
    assert (
        " ".join(metrics.columns[:15]) == "recipe protocol n tp fp tn fn sn sp acc mcc auc auprc precision f1"
    )
    assert metrics.select("recipe", "protocol", "n").rows() == [(NAME, "family", 90), ("b", "family", 90)]
    assert metrics["mcc"][0] == 1
    assert pl.read_csv(results / "predictions.tsv", separator="\t").height == 180
    for figure in results.glob("*.svg"):
        assert ElementTree.parse(figure).getroot().tag.endswith("svg")
        assert figure.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_the_page_stands_alone_and_keeps_names_as_text(results):
    page = (results / "report.html").read_text("utf-8")
    assert "<script>" not in page and "<b>Zea" not in page
    assert "&lt;script&gt;$a^$" in page
    assert all(link.startswith("data:") for link in re.findall(r'src="([^"]*)"', page))
    assert all(link == "data:," or link in FILES for link in re.findall(r'href="([^"]*)"', page))


def test_two_cores_and_repeated_flags_give_the_same_bytes(results, capsys):
    assert run("evaluate --recipe a.toml --recipe b.toml sites.csv -o two --threads 2") == 0
    assert [name for name in FILES if (results / name).read_bytes() != Path("two", name).read_bytes()] == []
    assert capsys.readouterr().out.splitlines()[1].startswith(f"{NAME}\tfamily\t90\t1.0")


def test_a_pair_of_files_and_test_data_that_were_seen(folder, capsys):
    assert run("evaluate --positive d.fa --negative u.fa --recipe b.toml --test sites.csv -o seen") == 0
    assert "90 of the 90 tested sites (100%)" in capsys.readouterr().err


def test_a_data_set_with_a_recipes_name_may_follow_the_recipes():
    assert _data_and_recipes([], ["irnad", "feng", "dhu-pred"], False) == (["dhu-pred"], ["irnad", "feng"])
    assert _data_and_recipes([], ["feng", "dhu-pred", "a.csv"], False) == (["a.csv"], ["feng", "dhu-pred"])
    assert _data_and_recipes([], ["dhu-pred", "dhu-pred"], False) == (["dhu-pred"], ["dhu-pred"])
    assert _data_and_recipes(["dpred"], ["feng", "dhu-pred"], False) == (["dpred"], ["feng", "dhu-pred"])


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("sites.csv --recipe b.toml irnda -o x", 2, "did you mean 'irnad'"),
        ("--recipe b.toml nothing.csv -o x", 1, "no file or data set 'nothing.csv'"),
        ("--recipe b.toml -o x", 2, "give either DATA"),
        ("sites.csv --positive d.fa --negative u.fa --recipe b.toml -o x", 2, "give either DATA"),
        ("sites.csv --recipe b.toml --protocol loo -o x", 2, "unknown protocol"),
        ("sites.csv --recipe b.toml --lineage bacteria -o x", 2, "auto, given"),
        ("--positive d.fa --negative u.fa --recipe b.toml --protocol genus -o x", 1, "needs a species"),
        ("sites.csv --recipe b.toml -o sites.csv", 2, "is not a folder"),
    ],
)
def test_refusals_leave_nothing(folder, capsys, words, status, said):
    assert run(f"evaluate {words}") == status
    assert said in capsys.readouterr().err
    assert not Path("x").exists()
