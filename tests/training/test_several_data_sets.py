"""Evaluating on several data sets, of which some only teach."""

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import Levenshtein

from dihydro import TrainingError, UsageError, evaluate, load_data, train
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation import make_split, runner
from dihydro.training.recipes import Recipe
from dihydro.training.splits.table import folds_table

BASES = np.random.default_rng(0).choice(list("ACG"), (12, 60))
SEQUENCES = ["UU" + "".join(row) for row in BASES]
MAPPED = Dataset.of_molecules(
    SEQUENCES[:10], [[1]] * 10, species=[f"Genus{i // 2} a" for i in range(10)], lineage=["bacteria"] * 10
)
# A relative of record 0 in another genus, a stranger in its genus, and a partial map of a stranger.
OTHERS = Dataset.of_molecules(
    [SEQUENCES[0][:-4], SEQUENCES[10], SEQUENCES[11]],
    [None, None, [2]],
    species=["Other a", "Genus0 b", "Other b"],
    complete=[True, True, False],
    id=["relative", "congener", "partial"],
)


@pytest.mark.parametrize(("protocol", "withheld"), [("family", 10), ("genus", 11), ("kfold", None)])
def test_a_record_with_no_complete_map_teaches_every_fold_but_that_of_its_kin(protocol, withheld):
    split = make_split([MAPPED, OTHERS], protocol)
    assert split.folds.tolist() == [*make_split(MAPPED, protocol).folds, -1, -1, -1]
    for fold in range(5):
        unseen = set(range(13)) - set(split.records(fold)) - set(np.flatnonzero(split.folds == fold))
        assert unseen == ({withheld} if withheld and fold == split.folds[0] else set())
    assert len(split.tested) == len(MAPPED)


def test_the_table_of_folds_lists_what_is_withheld():
    split = make_split([MAPPED, OTHERS], "genus")
    assert folds_table(split).tail(3).rows() == [
        ("relative", None, None, None, None),
        ("congener", None, None, None, str(split.folds[0])),
        ("partial", 2, 1, None, None),
    ]
    assert folds_table(make_split(MAPPED)).columns == ["id", "position", "label", "fold"]


def test_a_later_record_that_links_two_families_moves_neither_and_leaks_into_none():
    left = SEQUENCES[0]
    right = left[:40] + "U" * 22
    link = left[:51] + "U" * 11
    first = Dataset.of_molecules([left, right, *SEQUENCES[1:6]], [[1]] * 7)
    alone, joined = make_split(first), make_split([first, Dataset.of_molecules([link], [[1]])])
    assert joined.folds[:7].tolist() == alone.folds.tolist()
    assert joined.folds[7] == joined.folds[0] != joined.folds[1]
    sequences = np.array(joined.data.sequences)
    for fold in range(len(joined)):
        pairs = [(a, b) for a in sequences[joined.folds == fold] for b in sequences[joined.records(fold)]]
        assert max(Levenshtein.normalized_similarity(*pair) for pair in pairs) < 0.8


@pytest.mark.parametrize("protocol", ["family", "genus"])
def test_more_data_leave_whole_trna_in_its_reference_folds(shared, protocol):
    reference = pl.read_csv(shared / "reference/whole-trna.tsv", separator="\t")[f"{protocol}_fold"]
    split = make_split(["whole-trna", "more-trna"], protocol)
    assert split.folds[:544].tolist() == reference.to_list()
    assert (split.folds[544:] >= 0).sum() == 44
    assert (make_split("whole-trna", protocol, also="more-trna").folds[544:] == -1).all()


def test_each_way_of_scoring_comes_from_one_fit_of_the_folds_own_records(monkeypatch):
    fits = []

    class Learner:
        def fit(self, rows, seed, records):
            fits.append(records.tolist())

        def score(self, model, rows, lineage_given, together):
            return np.full(len(rows), 0.1 * lineage_given + 0.2 * together)

    monkeypatch.setattr(runner, "make_learner", lambda *_: Learner())
    result = evaluate(MAPPED, "trna", "genus", also=OTHERS, lineage_given=True, together=True, threads=1)
    assert fits == [result.split.records(fold).tolist() for fold in range(5)]
    assert [scores[0] for scores in result.held_out["trna"][:4]] == pytest.approx([0, 0.1, 0.2, 0.3])
    shown = {name: scores[0] for name, scores in result.scores.items()}
    assert shown == {"trna": 0.1, "trna, species together": 0.3}


def test_only_complete_maps_of_test_data_are_scored():
    split = make_split(MAPPED, test=[OTHERS, MAPPED.subset([3])])
    assert split.folds.tolist() == [-1] * 10 + [0]


def test_refusals():
    with pytest.raises(TrainingError, match="no molecule has a complete map"):
        make_split(OTHERS, also=MAPPED)
    with pytest.raises(TrainingError, match="no uridine in these data has a label"):
        train(OTHERS.subset([0]), "trna")
    with pytest.raises(UsageError, match="only the recipe trna"):
        evaluate(MAPPED, "window", together=True)
    with pytest.raises(UsageError, match="not a dict"):
        train({"sequence": SEQUENCES}, "window")


def test_pandas_and_polars_frames_train_the_same_model_and_keep_their_ids():
    import pandas as pd

    ids, positions = [f"t{i}" for i in range(12)], [[1]] * 10 + [[], None]
    cells = ["1"] * 10 + [None, "?"]  # as in a file, where a blank means that there is no D
    columns = {"sequence": [each.lower().replace("u", "t") for each in SEQUENCES], "d_positions": cells}
    expected = Dataset.of_molecules(SEQUENCES, positions)
    for frame in (pl.DataFrame({"id": ids, **columns}), pd.DataFrame(columns, index=ids)):
        data = load_data(frame)
        assert list(data.batch.ids) == ids
        assert data.d_positions() == positions
        model = train(frame, Recipe(window=3, encoders=["onehot"], classifier="logistic"))
        assert model.metadata["data"]["sha256"] == expected.digest()
