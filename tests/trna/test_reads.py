"""Cut tRNAs, and reads that hold none."""

import pytest
from Bio.Seq import reverse_complement_rna

from benchmarks import reads as measured
from dihydro.sequences import Batch
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import LABELS

ADAPTER = "AGAUCGGAAGAGCACACGUCUGAACUCCAGUCAC"


def numbers(read):
    """The one fit in a read, and its numbers from 5′ to 3′."""
    found = find_cloverleaves(Batch.of([read]))
    assert len(found) == 1
    return found, [LABELS[column] for column in found.along()[2]]


@pytest.mark.parametrize("turn", [str, reverse_complement_rna])
@pytest.mark.parametrize(
    "cut",
    [*(slice(size) for size in (30, 45, 55, 58, 62)), *(slice(start, None) for start in (8, 12, 20, 44))],
)
def test_a_cut_read_is_a_fragment_with_the_numbers_of_its_molecule(trnas, cut, turn):
    found, labels = numbers(turn(trnas["yeast-Phe"][cut]))
    assert (found.fragment[0], found.reduced[0], found.reverse[0]) == (True, False, turn is not str)
    assert labels == [str(number) for number in range(1, 77)][cut]


def test_a_fragment_may_give_way_to_an_adapter(trnas):
    found, labels = numbers(trnas["yeast-Phe"][:43] + ADAPTER)
    assert found.fragment[0]
    assert labels[:43] == [str(number) for number in range(1, 44)]


@pytest.mark.usefixtures("shared")
def test_real_trnas_keep_their_calls_at_every_cut():
    kept, every = measured.worst(measured.calls_kept(measured.cytosolic_trnas(), measured.every_cut(step=3)))
    assert kept >= 0.95 * every


@pytest.mark.usefixtures("shared")
def test_most_five_prime_halves_are_found_before_an_adapter():
    found, reads = measured.halves(measured.cytosolic_trnas())
    assert found >= 0.75 * reads


@pytest.mark.parametrize("gc", [0.3, 0.6])
def test_random_reads_are_hardly_ever_called(gc):
    assert measured.called_per_million(measured.random_reads(50_000, gc)) <= 20
