import numpy as np
import pytest

from dihydro.errors import UsageError
from dihydro.features.windows import MAX_WINDOW, cut_windows
from dihydro.sequences import Batch, decode


def test_windows_stop_at_the_ends_of_their_record():
    batch = Batch.of(["UACGU", "", "U", "GGUCC"])
    windows = cut_windows(batch, batch.uridines(), 5)
    assert [decode(window) for window in windows] == ["NNUAC", "CGUNN", "NNUNN", "GGUCC"]


@pytest.mark.parametrize("length", [1, 3, 41, MAX_WINDOW])
def test_windows_equal_slices_of_padded_text_for_sites_in_any_order(length):
    rng = np.random.default_rng(length)
    records = ["".join(rng.choice(list("ACGUN"), size)) for size in rng.choice([0, 1, 2, 30, 90], 40)]
    pad = "N" * (length // 2)
    expected = [(pad + text + pad)[i : i + length] for text in records for i in range(len(text))]
    sites = rng.permutation(len(expected))
    windows = cut_windows(Batch.of(records), sites, length)
    assert [decode(window) for window in windows] == [expected[site] for site in sites]


@pytest.mark.parametrize("length", [0, -3, 22, MAX_WINDOW + 2, 23.0, "23", True])
def test_a_window_must_be_odd_and_within_the_limit(length):
    with pytest.raises(UsageError, match="odd number of bases from 1 to 1001"):
        cut_windows(Batch.of(["U"]), np.array([0]), length)


@pytest.mark.parametrize("site", [-1, 3])
def test_a_site_outside_the_batch_is_never_read(site):
    with pytest.raises(IndexError):
        cut_windows(Batch.of(["AUA"]), np.array([site]), 3)
