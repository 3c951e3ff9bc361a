"""The parts of the recipe `trna`, and the data that it learns lineage and enzymes from."""

from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from dihydro.training.datasets import GENE_DATA, load_data
from dihydro.training.datasets.gtdb import even_sample
from dihydro.training.evaluation import make_split
from dihydro.training.fitting import make_learner, with_gene_data
from dihydro.training.fitting.trna.tied import Observations, TiedRegression
from dihydro.training.recipes import load_recipe


def observed(features, targets):
    items = np.arange(len(targets))
    return TiedRegression(features, 2, shared=True), Observations(
        items, items % 2, 0 * items, targets, np.ones(len(items)), items % 9
    )


def test_the_regression_recovers_weights_and_lends_them_to_a_class_not_seen():
    features = np.random.default_rng(0).normal(size=(2, 2000))
    regression, seen = observed(features, expit(0.5 + np.array([2, -1]) @ features))
    weights = regression.fit(seen, 4)
    np.testing.assert_allclose(weights[:2, 0], [[0.5, 2, -1]] * 2, atol=0.05)
    assert weights[2, 0, 1] > 0.5


def test_the_variance_chosen_is_small_for_noise_and_large_for_signal():
    random = np.random.default_rng(0)
    features = random.normal(size=(30, 300))
    for targets, expected in [(random.random(300) < 0.5, 1e-4), (features[0] > 0, 1)]:
        regression, seen = observed(features, targets * 1.0)
        assert regression.choose_variance(seen, [1e-4, 1]) == expected


def test_a_family_gives_as_many_genes_however_many_were_sequenced():
    random, sizes = np.random.default_rng(0), {"large": 500, "small": 20, "tiny": 3}
    families = [name for name, size in sizes.items() for _ in range(size)]
    sequences = ["".join(random.choice(list("ACGT"), 30)) for _ in families]
    genes = pl.DataFrame(
        {"sequence": sequences, "domain": "Bacteria", "family": families, "species": families}
    )
    assert Counter(even_sample(pl.concat([genes] * 2)).species) == {"large": 12, "small": 12, "tiny": 3}


@pytest.fixture(scope="module")
def genomes(shared):
    return load_data("dus-genomes")


def test_genomes_teach_d16_where_they_have_dusc(shared, genomes):
    expected = pl.read_csv(shared / "reference/dus-genes.tsv", separator="\t")
    assert len(genomes.makes) == 14
    for species, makes in genomes.makes.items():
        (genes,) = expected.filter(pl.col("genome").str.contains(species.replace(" ", "_"))).to_dicts()
        assert makes.get("16") == (None if genes["unassigned"] else genes["DusC"]), species


def test_a_genome_teaches_only_the_folds_that_do_not_test_its_genus(genomes):
    split = make_split("whole-trna", "genus", also=genomes)
    fold = split.folds[split.data.species.index("Bacillus subtilis")]

    def weights(species):
        data = replace(split.data, makes={**genomes.makes, species: {"16": 1.0}})
        learner = make_learner(load_recipe("trna"), data)
        return learner.fit(split.rows(fold)[0], 0, split.records(fold)).lineage_model.repertoire.weights

    assert np.array_equal(weights("Bacillus subtilis"), weights("No species"))
    assert not np.array_equal(weights("Aquifex aeolicus"), weights("No species"))


def test_the_public_maps_bring_the_genes_that_teach_lineage():
    trna, window = load_recipe("trna"), load_recipe("window")
    assert with_gene_data(["whole-trna", "mine.tsv"], trna) == ["whole-trna", "mine.tsv", *GENE_DATA]
    assert with_gene_data(["more-trna", *GENE_DATA], trna) == ["more-trna", *GENE_DATA]
    assert with_gene_data("mine.tsv", trna) == "mine.tsv"
    assert with_gene_data("whole-trna", window) == "whole-trna"
