import gzip
from pathlib import Path

import pytest

from dihydro.cli.main import main
from dihydro.training.datasets import load_data

FIRST, NEAR, OTHER = "GCGGAUUUAGUUCAGUUGGGA", "GCGGAUUUAGUUCAGUUGGCA", "ACCAAACCGAUACGCAAUCCC"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.fa").write_text(f">a first\n{FIRST}\n>b\n{NEAR}\n>c\n{OTHER.lower().replace('u', 't')}\n")
    Path("in.csv").write_text(f"id,sequence,label,note\na,{FIRST},D,x\nb,{NEAR},D,y\nc,{FIRST},U,z\n")


def run(words):
    return main(["data", "dedupe", *words.split()])


def test_sequences_come_out_as_fasta(capsys):
    assert run("in.fa --clusters clusters.tsv") == 0
    said = capsys.readouterr()
    assert said.out == f">a\n{FIRST}\n>c\n{OTHER}\n"
    assert "Kept 2 of 3" in said.err
    assert Path("clusters.tsv").read_text() == "id\tkept\na\ta\nb\ta\nc\tc\n"
    assert run("in.fa --identity 0.995 -o out.fa.gz") == 0
    assert "at 99.5% identity" in capsys.readouterr().err
    assert gzip.decompress(Path("out.fa.gz").read_bytes()).count(b">") == 3


def test_a_table_keeps_its_columns_and_each_class_its_own():
    assert run("in.csv -o out.csv") == 0
    assert Path("out.csv").read_text() == f"id,sequence,label,note\na,{FIRST},1,x\nc,{FIRST},0,z\n"


def test_molecules_can_be_read_back(shared):
    assert run("whole-trna -c 0.8 -o out.tsv") == 0
    whole, kept = load_data("whole-trna"), load_data("out.tsv")
    assert 200 < len(kept.batch) < 400
    assert kept.digest() == whole.subset([name in kept.batch.ids for name in whole.batch.ids]).digest()


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("in.fa -o in.fa", 2, "also an input"),
        ("in.fa -c 90", 2, "0.9 for 90%"),
        ("in.csv -o out.fa", 2, "would lose the labels"),
        ("in.fa -o out.tsv --clusters out.tsv", 2, "the same file"),
        ("absent.fa", 1, "absent.fa"),
    ],
)
def test_refusals(capsys, words, status, said):
    assert run(words) == status
    assert said in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "in.fa"]
