import numpy as np
import polars as pl
import pytest

from dihydro.errors import InputError, UsageError
from dihydro.features.table import feature_frames, feature_table
from dihydro.formats.reader import read_sequences


def test_every_uridine_gets_a_row_also_next_to_an_end():
    table = feature_table({"a": "UAC", "none": "GGG", "b": "ggtt"}, ["nac"], window=3)
    assert table.columns == ["sequence_id", "position", "nac_A", "nac_C", "nac_G", "nac_U"]
    assert table.select("sequence_id", "position").rows() == [("a", 1), ("b", 3), ("b", 4)]
    np.testing.assert_allclose(table[:, 2:].to_numpy() * 3, [[1, 0, 0, 1], [0, 0, 1, 2], [0, 0, 0, 2]])


def test_the_window_defaults_to_the_papers():
    assert feature_table("ACGU", "irnad-xgboost").shape == (1, 2 + 263)
    assert feature_table("U" * 101, "frequency", centre=True)["frequency_U"].to_list() == [41]


def test_centre_names_a_record_that_has_no_middle_uridine():
    with pytest.raises(InputError, match="'second'"):
        feature_table({"first": "AUA", "second": "UAU"}, "nac", centre=True)


def test_no_uridines_give_the_columns_and_no_rows():
    assert feature_table("GGCC", "nac").schema == feature_table("GGUC", "nac").schema
    assert feature_table("GGCC", "nac").is_empty()


def test_a_long_record_comes_in_small_parts_that_do_not_depend_on_cuts_or_threads():
    sequence = "".join(np.random.default_rng(0).choice(list("ACGU"), 200_000))
    whole = feature_table({"chr": sequence}, "eiip,nac", threads=1)
    assert whole["position"].to_list() == [i for i, base in enumerate(sequence, 1) if base == "U"]
    frames = list(
        feature_frames(read_sequences({"chr": sequence}, batch_bases=60_000), "eiip,nac", threads=2)
    )
    assert pl.concat(frames).equals(whole)
    assert max(frame.estimated_size("mb") for frame in frames) < 5


@pytest.mark.parametrize("options", [{"window": 0}, {"window": 24}, {"threads": 0}])
def test_bad_options_are_refused_before_reading(options):
    with pytest.raises(UsageError):
        feature_frames(read_sequences("absent.fa"), "nac", **options)
