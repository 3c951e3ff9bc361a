import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import Levenshtein

from dihydro.errors import LimitError, TrainingError, UsageError
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits import cross_validation
from dihydro.training.splits.assignment import stratified_folds
from dihydro.training.splits.protocols import PROTOCOLS
from dihydro.training.splits.similarity import families, resembling
from dihydro.training.splits.testing import independent_test


def rna(random, length):
    return "".join(random.choice(list("ACGU"), length))


def windows(count, seed=0, **columns):
    random = np.random.default_rng(seed)
    sequences = [rna(random, 20) + "U" + rna(random, 20) for _ in range(count)]
    return Dataset.of_windows(sequences, np.arange(count) % 2, **columns)


def one_fold_each(groups, folds):
    return len(set(zip(groups, folds, strict=True))) == len(set(groups))


@pytest.fixture(scope="module")
def trnas(shared):
    return load_data("whole-trna")


@pytest.mark.parametrize("protocol", ["family", "genus"])
def test_the_default_seed_gives_the_reference_folds(shared, trnas, protocol):
    reference = pl.read_csv(shared / "reference/whole-trna.tsv", separator="\t")
    assert families(trnas.sequences).tolist() == reference["family"].to_list()
    first, other = (cross_validation(trnas, protocol, seed=seed) for seed in (0, 1))
    assert first.folds.tolist() == reference[f"{protocol}_fold"].to_list()
    assert np.array_equal(other.groups, first.groups)
    assert one_fold_each(other.groups, other.folds)
    assert len(set(zip(first.folds, other.folds, strict=True))) > 15  # not the same folds renamed
    assert np.ptp(np.bincount(other.folds)) <= 10


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_site_is_tested_once_and_apart_from_its_molecule(trnas, protocol):
    times = np.zeros(len(trnas))
    for training, tested in cross_validation(trnas, protocol):
        times[tested] += 1
        assert len(training) + len(tested) == len(trnas)
        assert not np.isin(trnas.records[tested], trnas.records[training]).any()
    assert (times == 1).all()


def test_copies_straddle_random_folds_but_never_the_default(shared):
    data = load_data("dhu-pred")
    family, shuffled = cross_validation(data), cross_validation(data, "kfold")
    assert one_fold_each(data.sequences, family.folds)
    assert not family.resembles.any()
    assert np.ptp(np.bincount(family.folds, data.labels)) <= 5
    assert not one_fold_each(data.sequences, shuffled.folds)
    assert shuffled.resembles.mean() > 0.6


def test_a_family_that_swallows_the_data_is_cut_without_leaking(trnas):
    molecules = [
        s for s, name in zip(trnas.sequences, trnas.species, strict=True) if name == "Escherichia coli"
    ]
    cut = [(s[i - 11 : i + 12], i < 22) for s in molecules for i in range(11, len(s) - 11) if s[i] == "U"]
    data = Dataset.of_windows(*zip(*cut, strict=True))
    assert np.bincount(families(data.sequences, windows=True)).max() > len(data) / 2
    split = cross_validation(data)
    assert one_fold_each(data.sequences, split.folds)
    for rows in split:
        training, tested = ([data.sequences[row] for row in side] for side in rows)
        assert len(training) > len(data) / 5
        assert not resembling(tested, training, split.likeness).any()


def test_a_large_family_of_close_copies_stays_whole():
    plain = windows(20)
    parent = plain.sequences[1]
    copies = [parent[:at] + base + parent[at + 1 :] for at in range(10) for base in "ACGU"]
    split = cross_validation(Dataset.of_windows(plain.sequences + copies, [*plain.labels, *[1] * 40]))
    assert set(split.folds[20:]) == {split.folds[1]}
    assert not split.withheld


def test_an_independent_test_knows_what_it_has_seen():
    training, fresh = windows(10), windows(2, seed=1)
    test = Dataset.of_windows([training.sequences[3], *fresh.sequences], [1, 0, 1])
    plain, strict = independent_test(training, test), independent_test(training, test, withhold_similar=True)
    assert [side.tolist() for side in plain.rows(0)] == [list(range(10)), [10, 11, 12]]
    assert plain.resembles[10:].tolist() == [True, False, False]
    assert strict.rows(0)[0].tolist() == [0, 1, 2, 4, 5, 6, 7, 8, 9]


@pytest.mark.parametrize("protocol", ["family", "genus", "jackknife"])
def test_trnas_are_compared_without_their_tails(protocol):
    mature = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
    gene = "GCGGAUUUAGCUCAGUCGGUAGAGCGGGGGAUUGAAAAUCCCCGUGUCCUGGGUUCGAUCCCCAGAAUUCGCA"
    assert Levenshtein.normalized_similarity(mature, gene) < 0.8
    assert Levenshtein.normalized_similarity(mature.removesuffix("CCA"), gene) >= 0.8
    other = rna(np.random.default_rng(0), 70) + "U"
    data = Dataset.of_molecules([mature, gene, other], [[16], [16], []], species=["A a", "B b", "C c"])
    split = cross_validation(data, protocol)
    if protocol == "family":
        assert split.records(split.folds[0]).tolist() == split.records(split.folds[1]).tolist() == [2]
    else:
        assert split.resembles.tolist() == [True, True, False]


def test_spellings_of_one_genus_stay_together():
    species = [
        "Escherichia coli",
        "E. coli",
        "escherichia_albertii",
        "Candidatus Carsonella",
        "Carsonella sp.",
    ]
    groups = cross_validation(windows(6, species=[*species, "Homo sapiens"]), "genus").groups
    assert groups.tolist() == [1, 1, 1, 0, 0, 2]


@pytest.mark.parametrize("seed", range(5))
def test_stratified_folds_spread_a_rare_class(seed):
    groups = np.random.default_rng(seed).integers(40, size=300)
    labels = (groups < 5).astype(np.int8)
    folds = stratified_folds(groups, labels, 5, seed)
    assert one_fold_each(groups, folds)
    assert set(folds[labels == 1]) == set(range(5))


@pytest.mark.parametrize(
    ("count", "options", "error", "words"),
    [
        (8, {"protocol": "loo"}, UsageError, "choose from family"),
        (8, {"folds": 1}, UsageError, "2 folds or more"),
        (8, {"protocol": "jackknife", "folds": 3}, UsageError, "one fold for each record"),
        (8, {"folds": 9}, TrainingError, "the data hold 8"),
        (8, {"protocol": "genus"}, TrainingError, "needs a species"),
        (5001, {"protocol": "jackknife"}, LimitError, "5,000"),
    ],
)
def test_refusals(count, options, error, words):
    with pytest.raises(error, match=words):
        cross_validation(windows(count), **options)
