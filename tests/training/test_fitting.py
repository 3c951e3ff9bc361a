import pickle
from dataclasses import replace

import numpy as np
import pytest
from imblearn.combine import SMOTEENN, SMOTETomek
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from dihydro.errors import LimitError, TrainingError, UsageError
from dihydro.models.file import model_bytes, read_model_file
from dihydro.sequences import Batch
from dihydro.training.bundle import FOLDER
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.fitting import make_learner, train
from dihydro.training.fitting.selection import inner_splits
from dihydro.training.recipes import Recipe, load_recipe
from dihydro.training.recipes.classifiers import CLASSIFIERS
from dihydro.training.recipes.resampling import RESAMPLERS, resample

QUICK = Recipe(window=11, encoders=["onehot"], classifier="logistic")
EVERY_STEP = replace(
    QUICK, scale=True, selection="ifs", top=4, resampler="smotetomek", search={"C": [0.1, 1]}
)


def windows(count=150, length=41, seed=0, motif="GG"):
    """A third are D, and have `motif` after their middle U."""
    bases = np.random.default_rng(seed).choice(list("ACGU"), (count, length))
    labels = np.arange(count) % 3 == 0
    bases[:, length // 2] = "U"
    bases[labels, length // 2 + 1 : length // 2 + 1 + len(motif)] = list(motif)
    return Dataset.of_windows(["".join(row) for row in bases], labels)


def accuracy(model, data):
    return np.mean((model.score(data.batch, data.sites) >= 0.5) == data.labels)


def saved(model):
    return model_bytes(model.kind, model.arrays(), model.metadata)


@pytest.mark.parametrize("name", ["irnad-xgboost", "dhu-pred", "irnad", "feng", "dhupredet", "window"])
def test_built_in_recipes_learn_a_motif(name):
    if name == "feng":
        pytest.importorskip("RNA")
    model = train(windows(motif="GGCGGCGG"), name)
    assert accuracy(model, windows(seed=1, motif="GGCGGCGG")) > 0.85


@pytest.mark.parametrize(
    "change",
    [{"classifier": name} for name in CLASSIFIERS] + [{"resampler": name} for name in RESAMPLERS],
    ids=str,
)
def test_each_part_learns_and_gives_the_same_bytes_on_any_thread_count(change):
    recipe = replace(QUICK, encoders=["ncp"], scale=True, selection="gain", top=6, **change)
    models = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            models.append(train(windows(), recipe, seed=3))
    assert saved(models[0]) == saved(models[1])
    assert accuracy(models[0], windows(seed=1)) > 0.85


def test_another_seed_gives_another_model():
    first, second = (train(windows(), replace(QUICK, resampler="smote"), seed) for seed in (0, 1))
    assert saved(replace(first, metadata={})) != saved(replace(second, metadata={}))


def test_irnad_xgboost_equals_the_plain_libraries():
    data = windows(300, motif="G")
    learner = make_learner(load_recipe("irnad-xgboost"), data)
    features, rows = learner.features[0], np.arange(len(data))
    importances = XGBClassifier(n_jobs=1).fit(features, data.labels).feature_importances_
    best = features[:, np.argsort(-importances, kind="stable")[:30]]
    resampled = SMOTEENN(random_state=7).fit_resample(best, data.labels)
    expected = XGBClassifier(n_estimators=146, n_jobs=1).fit(*resampled).predict_proba(best)[:, 1]
    assert learner.score(learner.fit(rows, 7), rows) == pytest.approx(expected, abs=1e-6)


def test_a_fit_knows_nothing_of_the_other_rows():
    data, rows = windows(), np.arange(30, 150)
    learner = pickle.loads(pickle.dumps(make_learner(EVERY_STEP, data)))
    model = learner.fit(rows, 0)
    assert saved(model) == saved(make_learner(EVERY_STEP, data.subset(rows)).fit(np.arange(120), 0))
    assert np.array_equal(learner.score(model, np.arange(30)), model.score(data.batch, data.sites[:30]))


def test_incremental_selection_finds_the_motif_and_keeps_its_curve():
    report = train(windows(), replace(QUICK, selection="ifs", top=5)).metadata["members"][0]
    assert [point["features"] for point in report["ifs_curve"]] == [1, 2, 3, 4, 5]
    assert report["ifs_curve"][1]["mcc"] > report["ifs_curve"][0]["mcc"]
    assert sorted(report["features"]) == ["onehot_7_G", "onehot_8_G"]
    assert max(report["importances"], key=report["importances"].get) == report["features"][0]


@pytest.mark.parametrize("seed", range(3))
def test_inner_folds_keep_shifted_windows_together_and_stay_inside_the_rows(seed):
    stems = windows(40, 45, seed).sequences
    pairs = [stem[:20] + "UUU" + stem[23:43] for stem in stems]
    data = Dataset.of_windows(
        [pair[shift : shift + 41] for pair in pairs for shift in (0, 2)], [0, 0, 1, 1] * 20
    )
    rows = np.random.default_rng(seed).permutation(80)[:70]
    splits = inner_splits(data, rows, 5, seed)
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(70))
    for training, held_out in splits:
        assert len(training) + len(held_out) == 70
        assert not set(rows[training] // 2) & set(rows[held_out] // 2)


@pytest.mark.parametrize(("name", "sampler"), [("smoteenn", SMOTEENN), ("smotetomek", SMOTETomek)])
@pytest.mark.parametrize("in_a_tree", [False, True])
def test_combined_resamplers_equal_the_librarys(name, sampler, in_a_tree, monkeypatch):
    if in_a_tree:
        monkeypatch.setattr("dihydro.training.recipes.resampling._TREE_FROM_ROWS", 0)
    features = np.random.default_rng(0).normal(size=(120, 3)).astype(np.float32)
    labels = (np.arange(120) % 4 == 0).astype(np.int8)
    expected = sampler(random_state=5).fit_resample(features, labels)
    assert all(map(np.array_equal, resample(name, features, labels, 5), expected))


def test_inner_folds_are_not_fooled_by_copies_or_by_resampling():
    noise = windows(motif="")
    copies = Dataset.concat([noise] * 3)
    recipe = Recipe(encoders=["tnc"], selection="ifs", top=12, resampler="smoteenn", classifier="knn")
    curve = train(copies, recipe).metadata["members"][0]["ifs_curve"]
    assert max(point["mcc"] for point in curve) < 0.25


@pytest.mark.parametrize(
    ("classifier", "key", "poor", "good"), [("svm", "gamma", 1e3, 0.05), ("knn", "n_neighbors", 1, 25)]
)
def test_search_picks_the_better_setting(classifier, key, poor, good):
    model = train(windows(), replace(QUICK, classifier=classifier, search={key: [poor, good]}))
    assert model.metadata["members"][0]["settings"] == {key: good}


@pytest.mark.parametrize(("combine", "function"), [("mean", np.mean), ("vote", np.median)])
def test_members_combine(combine, function):
    data = windows()
    recipe = replace(
        QUICK, members=[{"encoders": [name]} for name in ("ncp", "dnc", "eiip")], combine=combine
    )
    alone = [train(data, part).score(data.batch, data.sites) for part in recipe.parts()]
    assert train(data, recipe).score(data.batch, data.sites) == pytest.approx(function(alone, axis=0))


def test_molecules_train_on_every_uridine():
    sequences = windows().sequences
    marked = [[i + 1 for i in range(len(s)) if s.startswith("UGG", i)] for s in sequences]
    model = train(Dataset.of_molecules(sequences, marked), QUICK)
    batch = Batch.of(["UGGAUCAUGGU"])
    assert (model.score(batch, batch.uridines()) >= 0.5).tolist() == [True, False, True, False]
    assert model.metadata["data"]["sites"] == "".join(sequences).count("U")
    assert model.metadata["data"]["d_sites"] == "".join(f"{s} " for s in sequences).count("UGG")


def test_the_window_narrows_so_that_length_cannot_give_away_the_class():
    def noise(length, label):
        return Dataset.of_windows(windows(50, length, label, "").sequences, [label] * 50)

    def window(*parts):
        joined = Dataset.concat(parts)
        return train(Dataset.of_windows(joined.sequences, joined.labels), replace(QUICK, window=41)).window

    assert window(noise(41, 0), noise(21, 1)) == 21
    assert window(noise(51, 0), noise(61, 1)) == 41
    assert window(noise(41, 0), noise(41, 1), noise(9, 1).subset([0, 1])) == 41


@pytest.mark.parametrize(
    ("labels", "change", "message"),
    [
        ([0] * 60, {}, "none of these 60 sites is D"),
        ([1] * 60, {}, "none of these 60 sites is non-D"),
        ([1] * 5 + [0] * 55, {"resampler": "smoteenn"}, "at least 6 training sites of each class.*only 5 D"),
        ([1] + [0] * 59, {"search": {"C": [1, 2]}}, "unrelated sequences"),
        ([1] * 2 + [0] * 58, {"classifier": "svm"}, "svm could not be fitted to 2 D and 58 non-D"),
        ([0, 1] * 30, {"classifier": "svm", "search": {"C": [1, -1]}}, "'C' parameter"),
        ([0, 1] * 30, {"classifier": "mlp", "settings": {"activation": "gelu"}}, "'activation' parameter"),
        ([0, 1] * 30, {"classifier": "knn", "settings": {"n_neighbors": 61}}, "more than there are sites"),
        ([0, 1] * 30, {"classifier": "xgboost", "settings": {"max_depth": -3}}, "max_depth"),
        ([0, 1] * 30, {"classifier": "xgboost", "settings": {"n_estimators": "many"}}, "xgboost"),
        ([0, 1] * 30, {"classifier": "xgboost", "settings": {"n_estimators": 0}}, "1 or more"),
    ],
)
def test_data_that_cannot_be_fitted_is_explained(labels, change, message):
    with pytest.raises((TrainingError, UsageError), match=message):
        train(Dataset.of_windows(windows(60).sequences, labels), replace(QUICK, **change))


def test_too_many_feature_values_are_refused_before_any_is_computed():
    data = Dataset.of_molecules(["U" * 40_000], [[1]])
    with pytest.raises(LimitError, match="40,000 sites of 16,000 features"):
        train(data, Recipe(window=1001, encoders=["dinucleotide-onehot"]))


def test_class_weights_in_a_toml_file_take_effect(tmp_path):
    text = 'encoders = ["nac"]\nclassifier = "logistic"\nsettings = { class_weight = { 0 = 1, 1 = 100 } }'
    (tmp_path / "heavy.toml").write_text(text)
    data = windows(motif="")
    assert train(data, tmp_path / "heavy.toml").score(data.batch, data.sites).min() > 0.9


@pytest.mark.parametrize(
    ("name", "data"), [("irnad-xgboost", "irnad-reconstruction"), ("dhu-pred", "dhu-pred")]
)
def test_bundled_models_come_from_todays_recipes_and_data(shared, name, data):
    metadata = read_model_file(FOLDER / f"{name}.safetensors")[2]
    assert Recipe.from_dict(metadata["recipe"]) == load_recipe(name)
    assert metadata["data"]["sha256"] == load_data(data).digest()


def test_a_resampler_that_empties_a_class_is_explained():
    contradictory = Dataset.of_windows(windows(20).sequences * 2, [0] * 20 + [1] * 20)
    with pytest.raises(TrainingError, match="smoteenn removed every"):
        train(contradictory, replace(QUICK, resampler="smoteenn"))


def test_adasyn_leaves_even_classes_alone():
    data = Dataset.of_windows(windows(60).sequences, [0, 1] * 30)
    plain, resampled = (train(data, replace(QUICK, resampler=name)) for name in ("none", "adasyn"))
    assert np.array_equal(plain.score(data.batch, data.sites), resampled.score(data.batch, data.sites))


def test_dhu_pred_reaches_the_papers_accuracy(shared):
    data = load_data("dhu-pred")
    assert accuracy(train(data.subset(~data.held_out), "dhu-pred"), data.subset(data.held_out)) >= 0.969


def test_progress_counts_every_fit():
    steps = []
    train(windows(), EVERY_STEP, progress=lambda *step: steps.append(step))
    assert steps == [(1, 27)] * 27  # 4 sizes in 5 folds, 2 settings in 3 folds, and the model itself
