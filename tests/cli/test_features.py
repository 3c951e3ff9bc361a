import polars as pl
import pytest

from dihydro.cli.main import main
from dihydro.features.table import feature_table


@pytest.fixture
def fasta(tmp_path):
    path = tmp_path / "windows.fa"
    path.write_text(">a|1 first\nAGUUC\n>b\nNNUAC\n")
    return str(path)


def test_the_table_goes_to_standard_output_and_the_summary_beside_it(fasta, capsys):
    assert main(["features", fasta, "--encoder", "eiip", "--window", "3"]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines() == [
        "sequence_id\tposition\teiip_1\teiip_2\teiip_3",
        "a|1\t3\t0.0806\t0.1335\t0.1335",
        "a|1\t4\t0.1335\t0.1335\t0.134",
        "b\t3\t0.0\t0.1335\t0.126",
    ]
    assert "3 uridines in 2 records" in err
    assert "2 unknown bases" in err


@pytest.mark.parametrize(
    ("suffix", "read"), [("csv", pl.read_csv), ("jsonl", pl.read_ndjson), ("parquet", pl.read_parquet)]
)
def test_each_format_holds_the_librarys_values_exactly(fasta, tmp_path, suffix, read):
    output = tmp_path / f"features.{suffix}"
    options = ["--encoder", "dhu-pred", "--encoder", "nac,cpnd", "--centre", "-o", str(output)]
    assert main(["features", fasta, *options]) == 0
    expected = feature_table(fasta, ["dhu-pred", "nac", "cpnd"], centre=True)
    assert expected.shape == (2, 2 + 522 + 4 + 164)
    assert read(output, schema=expected.schema).equals(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--encoder", "kmer"], "unknown encoder 'kmer': choose from cpnd"),
        (["--encoder", "nac", "--window", "40"], "odd number"),
        (["--encoder", "nac", "--format", "bed"], "BED"),
        ([], "--encoder"),
    ],
)
def test_bad_usage_leaves_no_file(fasta, tmp_path, capsys, options, message):
    assert main(["features", fasta, "-o", str(tmp_path / "out"), *options]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_centre_names_a_record_of_even_length(tmp_path, capsys):
    (tmp_path / "even.fa").write_text(">odd\nAUA\n>even\nAUUA\n")
    assert main(["features", str(tmp_path / "even.fa"), "--encoder", "nac", "--centre"]) == 1
    assert "'even'" in capsys.readouterr().err
