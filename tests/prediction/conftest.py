import random

import pytest


@pytest.fixture(scope="session")
def noise():
    """Random bases from a seed."""
    return lambda seed, count: "".join(random.Random(seed).choices("ACGT", k=count))


@pytest.fixture(scope="session")
def dna(trnas):
    """The well-known tRNAs as genes: in DNA letters, and without their CCA."""
    return {name: bases.replace("U", "T").removesuffix("CCA") for name, bases in trnas.items()}
