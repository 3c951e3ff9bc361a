from collections import Counter
from random import Random

import pytest

from fuzz.parsers import TARGETS, attempt, mutant


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_files_are_refused_or_give_sound_results(target):
    outcomes = Counter(attempt(target, mutant(target, Random(case))) for case in range(500))
    assert min(outcomes[True], outcomes[False]) > 25  # the cases reach both the refusals and the results
