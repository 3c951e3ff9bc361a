"""Fitting and rescoring what is known to be a tRNA."""

import random

import numpy as np
import pytest

from dihydro.sequences import Batch, encode
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.known import fit_known, rescore
from dihydro.trna.sprinzl import columns_of, run


def test_a_known_trna_gets_the_fit_that_the_search_gives(trnas):
    batch = Batch.of(list(trnas.values()))
    known, searched = fit_known(batch), find_cloverleaves(batch)
    assert known.records.tolist() == list(range(len(trnas)))
    np.testing.assert_equal((known.scores, known.sites), (searched.scores, searched.sites))


def test_random_sequence_and_halves_get_no_whole_fit(trnas):
    rng = random.Random(0)
    decoys = ["".join(rng.choices("ACGU", k=73)) for _ in range(1000)]
    decoys += [half for trna in trnas.values() for half in (trna[:38], trna[-38:])]
    assert fit_known(Batch.of(decoys)).fragment.all()


@pytest.mark.parametrize("name", ["yeast-Phe", "yeast-Ser", "human-Sec"])
def test_a_mutant_is_rescored_as_a_new_fit_would_score_it(trnas, name):
    mutant = trnas[name][:2] + "A" + trnas[name][3:]
    before, after = (fit_known(Batch.of([sequence])) for sequence in (trnas[name], mutant))
    rescored = rescore(before, after.aligned)
    assert rescored.bits == pytest.approx(after.scores)
    assert rescored.bits < before.scores
    assert rescored.fits.all()


@pytest.mark.parametrize("name", ["yeast-Phe", "human-mt-Trp"])
def test_a_wrecked_cloverleaf_fits_no_more(trnas, name):
    found = fit_known(Batch.of([trnas[name]]))
    assert rescore(found, found.aligned).bits == pytest.approx(found.scores)
    wrecked = found.aligned.copy()
    wrecked[:, columns_of(run(1, 14) + run(27, 33) + run(49, 55))] = encode("C")
    assert not rescore(found, wrecked).fits.any()
