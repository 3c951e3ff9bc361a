"""The example workflow, under real Snakemake."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import dihydro

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_merged_batches_equal_one_run(tmp_path, monkeypatch):
    if not shutil.which("snakemake"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs snakemake on PATH")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copy(EXAMPLES / "contig.fa", "a contig's $name.fa")
    shutil.copy(EXAMPLES / "trnas.fa", "trnas.fa")
    Path("empty.fa").touch()
    genomes = [
        "a contig's $name.fa",
        "trnas.fa",
        "empty.fa",
        "missing.fa",
    ]  # the second batch has no good file
    Path("genomes.txt").write_text("\n".join(genomes))

    command = ["snakemake", "--snakefile", EXAMPLES / "Snakefile", "--cores", "1", "--config", "batch=2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    at_once = dihydro.organisms(inputs_from="genomes.txt", skip_bad_inputs=True)
    merged = pl.read_csv("organisms.tsv", separator="\t", quote_char=None, schema=at_once.schema)
    assert merged.equals(at_once)
    assert merged["source"].unique(maintain_order=True).to_list() == genomes
    assert len(list(Path("batches").glob("*.tsv"))) == 2
