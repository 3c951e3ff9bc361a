import csv
import re
from itertools import combinations

import numpy as np
import pytest
from rapidfuzz.distance import Hamming

from dihydro.errors import InputError, UsageError
from dihydro.formats.read_summary import ReadSummary
from dihydro.sequences import U
from dihydro.training.datasets import DATA_SETS, load_data
from dihydro.training.datasets.labelled_sites import Dataset


def reference(path, delimiter):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def d_sites(data):
    positions = data.batch.positions_of(data.sites, data.records)
    return [(data.batch.ids[r], p) for r, p, d in zip(data.records, positions, data.labels, strict=True) if d]


def test_whole_trna_equals_the_reference(shared):
    data, expected = load_data("whole-trna"), reference(shared / "reference/whole-trna.tsv", "\t")
    columns = zip(data.batch.ids, data.species, data.lineage, data.amino_acid, data.sequences, strict=True)
    keys = ("id", "species", "lineage", "amino_acid", "sequence")
    assert list(columns) == [tuple(row[key] for key in keys) for row in expected]
    assert d_sites(data) == [
        (row["id"], int(p)) for row in expected for p in re.findall(r"\d+", row["d_positions"])
    ]
    assert len(data) == 9914


def test_dhu_pred_has_the_authors_split(shared):
    data, expected = load_data("dhu-pred"), reference(shared / "reference/dhu-pred-split.csv", ",")
    assert list(zip(data.batch.ids, data.sequences, data.labels, data.held_out, strict=True)) == [
        (row["id"], row["sequence"], int(row["label"]), row["split"] == "test") for row in expected
    ]


@pytest.mark.parametrize(
    ("name", "d", "non_d"),
    [
        ("stack-dhupred", 244, 244),
        ("stack-dhupred-test", 61, 61),
        ("stack-dhupred-other", 99, 243),
        ("dpred", 88, 87),
    ],
)
def test_window_sets_have_their_known_sizes(shared, name, d, non_d):
    data = load_data(name)
    assert (data.name, data.kind, data.window) == (name, "windows", 41)
    assert np.bincount(data.labels).tolist() == [non_d, d]


def test_the_reconstruction_follows_the_design(shared):
    data = load_data("irnad-reconstruction")
    assert "reconstruction" in DATA_SETS[data.name].summary
    assert all(re.fullmatch("[ACGU]{11}U[ACGU]{11}", sequence) for sequence in data.sequences)
    assert len(set(data.sequences)) == len(data)
    assert len(set(data.species)) == 5
    assert data.labels.mean() == pytest.approx(176 / 550, abs=0.002)
    for label in (0, 1):
        assert data.held_out[data.labels == label].mean() == pytest.approx(0.2, abs=0.01)
        pairs = combinations(np.array(data.sequences)[data.labels == label], 2)
        assert max(Hamming.normalized_similarity(a, b) for a, b in pairs) < 0.9
    trnas = reference(shared / "reference/whole-trna.tsv", "\t")
    known = {f"{row['id']}_{p}" for row in trnas for p in re.findall(r"\d+", row["d_positions"])}
    assert [name in known for name in data.batch.ids] == data.labels.tolist()


@pytest.mark.parametrize(
    ("text", "kind", "labels"),
    [
        ("sequence,label\nAAUGG,1\nCCTAA,0\n", "windows", [1, 0]),
        ("id\tsequence\td_positions\na\tUAUGU\t3,5\nb\tGUA\t\n", "molecules", [0, 1, 1, 0]),
        (">id:1|Name:tdbR1|Species:Escherichia coli\nGGUAGCDGGTPCGA\n", "molecules", [0, 1, 0, 0]),
    ],
)
def test_each_kind_of_file_gives_its_sites(tmp_path, text, kind, labels):
    (tmp_path / "data").write_text(text)
    data = load_data(str(tmp_path / "data"))
    assert (data.name, data.kind, data.labels.tolist()) == ("data", kind, labels)
    assert (data.batch.bases[data.sites] == U).all()


def test_a_file_of_each_class_equals_the_table(tmp_path):
    (tmp_path / "d.fa").write_text(">a\naatgg\n>empty\n>b\nGGUGG\n")
    (tmp_path / "u.fa").write_text(">c\nCCUAA\n")
    summary = ReadSummary()
    data = load_data(positive=tmp_path / "d.fa", negative=tmp_path / "u.fa", summary=summary)
    assert data.digest() == Dataset.of_windows(["AAUGG", "GGUGG", "CCUAA"], [1, 1, 0]).digest()
    assert data.digest() != Dataset.of_windows(["AAUGG", "GGUGG", "CCUAA"], [1, 0, 0]).digest()
    assert summary.empty_records == 1


def test_a_window_with_no_middle_u_is_named(tmp_path):
    (tmp_path / "d.fa").write_text(">a\nAAUGG\n")
    (tmp_path / "u.fa").write_text(">c\nCCGAA\n")
    with pytest.raises(InputError, match=r"u\.fa.*'c'"):
        load_data(positive=tmp_path / "d.fa", negative=tmp_path / "u.fa")


@pytest.mark.parametrize(
    "given", [{}, {"positive": "a"}, {"data": "dpred", "positive": "a", "negative": "b"}]
)
def test_data_is_given_in_one_way(given):
    with pytest.raises(UsageError, match="either data"):
        load_data(**given)


def test_a_misspelt_name_gets_a_hint():
    with pytest.raises(InputError, match="did you mean 'whole-trna'"):
        load_data("whole_tRNA")


@pytest.mark.parametrize("position", [0, 2, 4, 99])
def test_a_d_position_must_be_a_uridine_of_its_own_molecule(position):
    with pytest.raises(InputError, match=f"D position {position} of b is not a U"):
        Dataset.of_molecules(["AAU", "UAU", "UAA"], [[], [position], []], id=["a", "b", "c"])


@pytest.mark.parametrize("seed", range(5))
def test_subsets_join_back_into_the_whole(seed):
    random = np.random.default_rng(seed)
    sequences = ["".join(random.choice(list("ACGUN"), random.integers(0, 15))) for _ in range(12)]
    marked = [[m.end() for m in re.finditer("U", s) if random.random() < 0.4] for s in sequences]
    data = Dataset.of_molecules(sequences, marked, species=list("abcdefghijkl"))
    first = np.arange(12) < random.integers(1, 12)
    joined = Dataset.concat([data.subset(first), data.subset(~first)])
    assert joined.digest() == data.digest()
    assert d_sites(joined) == [(str(i), p) for i, positions in enumerate(marked, 1) for p in positions]
