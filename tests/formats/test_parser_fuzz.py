from collections import Counter
from random import Random

import pytest

from fuzz.parsers import SHEET, TARGETS, attempt, mutant


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_files_are_refused_or_give_sound_results(target):
    outcomes = Counter(attempt(target, mutant(target, Random(case))) for case in range(500))
    assert min(outcomes[True], outcomes[False]) > 25  # the cases reach both the refusals and the results


def test_a_cell_in_an_absurd_column_is_refused_before_its_grid_is_made():
    assert not attempt("workbook", SHEET.replace('r="B1"', f'r="B{"A" * 38}1"').encode())
