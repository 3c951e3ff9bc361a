import codecs
import re

import pytest

from dihydro.errors import InputError, UsageError
from dihydro.training.recipes import RECIPES, Recipe, load_recipe

TEXT = """# Ψ and D
window = 21
encoders = ["cpnd", "tnc"]
selection = "gain"
top = 10
classifier = "svm"

[search]
C = [1, 10]
"""
SAME = Recipe(
    name="mine",
    window=21,
    encoders=["cpnd", "tnc"],
    selection="gain",
    top=10,
    classifier="svm",
    search={"C": [1, 10]},
)


@pytest.mark.parametrize("name", RECIPES)
def test_built_in_recipes_survive_as_plain_data(name):
    recipe = load_recipe(name)
    assert recipe.name == name
    assert recipe.description
    assert Recipe.from_dict(recipe.as_dict()) == recipe


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.rstrip().encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("Ψ", "é").encode("cp1252"),
        TEXT.replace(" ", "\N{NO-BREAK SPACE}").encode(),
    ],
    ids=["plain", "bom", "utf-16", "utf-16-be", "cr", "cp1252", "no-break"],
)
def test_a_file_is_the_same_recipe_however_it_was_saved(tmp_path, saved):
    (tmp_path / "mine.toml").write_bytes(saved)
    assert load_recipe(tmp_path / "mine.toml") == SAME


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("window", "windw", "unknown key 'windw' (did you mean 'window'?); choose from name,"),
        ("21", "20", "window must be an odd number"),
        ("21", '"21"', "window must be an odd number"),
        ("21", "true", "window must be an odd number"),
        ("21", "100001", "from 1 to 1001"),
        ('"tnc"', '"tcn"', "unknown encoder 'tcn': choose from cpnd,"),
        ('["cpnd", "tnc"]', '"cpnd"', "encoders must be a list of names"),
        ('["cpnd", "tnc"]', "[]", "encoders is missing"),
        ('"svm"', '"SVM"', "unknown classifier 'SVM' (did you mean 'svm'?); choose from xgboost,"),
        ('"svm"', '["svm"]', "unknown classifier ['svm']"),
        ('"svm"', "svm", "line 6"),
        ('"svm"', "“svm”", "plain quotes"),
        ('"gain"', '"none"', "top needs selection"),
        ("top = 10", "", "needs top"),
        ("top = 10", "top = 0", "top must be a whole number"),
        ("top = 10", 'top = 10\nresampler = "smot"', "unknown resampler 'smot' (did you mean 'smote'?)"),
        ("top = 10", 'scale = "yes"', "scale must be true or false"),
        ("top = 10", 'kind = "trna"', "does not apply to a recipe of kind 'trna'"),
        ("[1, 10]", "1", "search must be a table of lists"),
        ("[1, 10]", "[2020-01-01]", "reads as a date"),
        ("[1, 10]", "[]", "search must be a table of lists"),
        ("C =", "gama =", "'gama'"),
        ("[1, 10]", "[1]\n[settings]\nC = 2", "C is in both settings and search"),
        ("[1, 10]", '[1]\n[settings]\nresampler = "enn"', "move it above [settings]"),
        ("[1, 10]", "[1]\n[[members]]\n[[members]]\nwindow = 5", "member 2: unknown key 'window'"),
    ],
)
def test_a_slip_is_named_with_its_file(tmp_path, old, new, message):
    path = tmp_path / "mine.toml"
    path.write_text(TEXT.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"mine.toml: .*{re.escape(message)}"):
        load_recipe(path)


def test_an_unknown_name_lists_the_built_in_recipes():
    with pytest.raises(UsageError, match=r"did you mean 'dhu-pred'.*irnad-xgboost"):
        load_recipe("DHU_pred")


def test_members_inherit_what_they_do_not_set():
    recipe = Recipe(encoders=["nac"], scale=True, members=[{"classifier": "knn"}, {"encoders": ["prim"]}])
    assert [(part.encoders, part.scale, part.classifier) for part in recipe.parts()] == [
        (("nac",), True, "knn"),
        (("prim",), True, "xgboost"),
    ]
    assert recipe.window_length() == 41
