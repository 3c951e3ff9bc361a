"""Inputs with next to nothing in them give a sound, maybe empty, result in every format."""

import polars as pl
import pytest

import dihydro
from dihydro.cli.main import main

# Each with the positions of its uridines.
SMALL = {
    "one U": (">a\nU\n", [1]),
    "one A": (">a\nA\n", []),
    "only N": (">a\n" + "N" * 200, []),
    "no uridine": (">a\n" + "GCA" * 60, []),
    "U among N": (">a\nNNUNN\n", [3]),
    "empty and repeated records": (">a\n>a\nT\n>b\n>a\nAU\n>c\n", [1, 2]),
}
READERS = {
    "tsv": lambda path: pl.read_csv(path, separator="\t"),
    "csv": pl.read_csv,
    "parquet": pl.read_parquet,
}


@pytest.fixture(params=SMALL)
def small(request, tmp_path):
    text, positions = SMALL[request.param]
    (tmp_path / "in.fa").write_text(text)
    return tmp_path / "in.fa", positions


def rows_written(path, *words):
    assert main([*map(str, words), "-o", str(path)]) == 0
    if read := READERS.get(path.suffix[1:]):
        assert read(path).columns[0] == "sequence_id"
        return len(read(path))
    return sum(not line.startswith("#") for line in path.read_text().splitlines())


@pytest.mark.parametrize("model", ["default", "irnad-xgboost", "dhu-pred"])
def test_every_uridine_gets_a_score(small, model):
    path, positions = small
    sites = dihydro.predict(path, model=model, all_sites=True)
    assert sites["position"].to_list() == positions
    assert all(0 <= score <= 1 for score in sites["score"])
    assert sites.schema == dihydro.predict(path, model=model, top=1).schema


@pytest.mark.parametrize("extension", [*READERS, "jsonl", "bed", "gff3"])
def test_every_format(small, extension):
    path, positions = small
    output = path.with_name(f"out.{extension}")
    assert rows_written(output, "predict", path, "--all") == len(positions)
    assert rows_written(output, "predict", path) == 0
    assert rows_written(output, "trnas", path) == 0
    if extension not in ("bed", "gff3"):
        assert rows_written(output, "features", path, "--encoder", "dhu-pred") == len(positions)


@pytest.mark.parametrize("options", [[], ["--all"], ["--top", "3"], ["--model", "dhu-pred"]])
def test_the_report(small, options):
    output = small[0].with_name("out.html")
    assert main(["predict", str(small[0]), *options, "-o", str(output)]) == 0
    assert output.read_text("utf-8").rstrip().endswith("</html>")
