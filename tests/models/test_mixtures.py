"""Pooling only what can be one organism's tRNAs."""

import random

import numpy as np
import pytest

import dihydro
from benchmarks.lineage import differing_calls, mixtures
from benchmarks.trna_accuracy import fasta
from dihydro.lineages import LINEAGE_CHOICES
from dihydro.models.protocol import Pool, Sample
from dihydro.models.trna.mixtures import variety_of
from dihydro.models.trna.molecule import shown
from dihydro.sequences import Batch, N
from dihydro.training.fitting.trna.learner import classify_together
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import COLUMN

SETS = {
    "coli": "inputs/trnas/ecoliK12MG1655-tRNAs.fa",
    "bacillus": "inputs/trnas/baciSubt2-mature-tRNAs.fa",
    "yeast": "inputs/trnas/sacCer-mito-and-nuclear-tRNAs.fa",
    "human": "inputs/trnas/hg38-mito-and-nuclear-tRNAs.fa",
    "mouse": "inputs/trnas/mm39-mature-tRNAs.fa",
    "cow": "data/trna-genes/bosTau9-mature-tRNAs.fa",
    "human loci": "genomes/human/hg38-tRNAs-all.fa",
}


def aligned_of(sequences):
    found = find_cloverleaves(Batch.of(list(sequences)))
    return np.unique(shown(found.aligned[~found.pseudogene]), axis=0)


@pytest.fixture(scope="module")
def sets(shared):
    return {name: aligned_of(fasta(shared / path).values()) for name, path in SETS.items()}


@pytest.fixture(scope="module")
def model():
    return dihydro.load_model("default").lineage_model


def sample_of(*parts):
    inputs = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return Sample(np.vstack(parts), np.full(len(inputs), LINEAGE_CHOICES.index("auto")), inputs)


def test_compensatory_changes_make_a_family_and_other_changes_do_not(trnas):
    (phe,) = aligned_of([trnas["yeast-Phe"]])
    left, right = [COLUMN[at] for at in "123"], [COLUMN[at] for at in ("72", "71", "70")]
    swapped, broken = phe.copy(), phe.copy()
    swapped[left], swapped[right] = phe[right], phe[left]
    broken[left] = phe[right]
    groups = np.array([0, 0, 1, 1])
    variety = variety_of(np.array([phe, swapped, phe, broken]), groups, 3, max_changes=2)
    assert variety.families.tolist() == [2, 1, 0]
    assert variety.anticodons.tolist() == [1, 1, 0]


def test_the_order_of_molecules_does_not_change_their_variety(sets):
    cow, groups = sets["cow"], np.zeros(len(sets["cow"]), np.int64)
    shuffled = (np.random.default_rng(seed).permutation(cow) for seed in range(5))
    assert len({variety_of(each, groups, 1, 2).families[0] for each in shuffled}) == 1


@pytest.mark.parametrize("name", SETS)
def test_one_species_is_no_mixture(sets, model, name):
    assert not classify_together(model, sets[name], "auto").mixed.any()


def test_reads_with_errors_are_no_mixture(sets, model):
    rng = np.random.default_rng(0)
    reads = rng.choice(sets["coli"], 2000)
    wrong = (rng.random(reads.shape) < 0.02) & (reads < N)
    reads[wrong] = rng.integers(N, size=wrong.sum())
    assert classify_together(model, reads, "auto").mixed.mean() < 0.01


def test_only_the_class_with_two_species_is_mixed(sets, model):
    parts = sets["coli"], sets["bacillus"], sets["mouse"]
    mixed = classify_together(model, np.vstack(parts), "auto").mixed
    assert mixed[: -len(sets["mouse"])].mean() > 0.95
    assert mixed[-len(sets["mouse"]) :].mean() < 0.02


def test_one_record_is_one_organism_however_varied_its_trnas(sets, model):
    sample = sample_of(np.vstack([sets["coli"], sets["bacillus"]]))
    pool, records = model.pool(sample, 1), np.repeat([0, 1], [len(sets["coli"]), len(sets["bacillus"])])
    assert model.classify(sample, records, pool, "auto").mixed.tolist() == [True, True]
    assert model.classify(sample, 0 * records, pool, "auto").mixed.tolist() == [False]


def test_inputs_pooled_apart_and_joined_are_as_if_pooled_at_once(sets, model):
    phe = sets["coli"][(sets["coli"][:, ANTICODON] == (2, 0, 0)).all(axis=1)]
    parts = [sets["yeast"], phe, phe[:0], np.vstack([sets["coli"], sets["bacillus"]]), sets["coli"]]
    random.Random(0).shuffle(parts)
    joined = Pool.joined([model.pool(sample_of(part), 1) for part in parts])
    for ours, theirs in zip(joined, model.pool(sample_of(*parts), len(parts)), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.filterwarnings("ignore::dihydro.DihydroWarning")
@pytest.mark.parametrize(
    "name",
    [
        "Escherichia coli and Bacillus subtilis",
        "Homo sapiens and Saccharomyces cerevisiae",
        "whole-trna",
        "its tRNA-Phe",
    ],
)
def test_a_mixture_is_no_further_from_a_file_for_each_than_lone_trnas_are(shared, name):
    pooled, alone = differing_calls(dict(mixtures())[name])
    assert pooled <= alone
