"""What every encoder promises, and the values of each."""

import csv
import sys
from itertools import product

import numpy as np
import pytest

from dihydro.errors import InputError, UsageError
from dihydro.features.definitions import STACKS
from dihydro.features.encoders import ENCODERS, SETS, FeatureSet, default_window, encode, feature_names
from dihydro.features.windows import MAX_WINDOW, Block
from dihydro.sequences import N


def random_windows(count, length):
    return np.random.default_rng(count).choice(5, (count, length), p=[0.24] * 4 + [0.04]).astype(np.uint8)


def kmers(k):
    return ["".join(letters) for letters in product("ACGU", repeat=k)]


@pytest.fixture(params=[*ENCODERS, *SETS])
def encoder(request):
    if request.param == "structure":
        pytest.importorskip("RNA")
    return request.param


class TestContract:
    @pytest.mark.parametrize("length", [1, 3, 5, 23, 41, 257])
    def test_one_finite_column_for_each_distinct_name(self, encoder, length):
        names, features = feature_names(encoder, length), encode(random_windows(3, length), encoder)
        assert features.shape == (3, len(set(names))) == (3, len(names))
        assert features.dtype == np.float32
        assert np.isfinite(features).all()
        assert {name.split("_")[0] for name in names} <= set(SETS.get(encoder, [encoder]))

    def test_a_row_depends_only_on_its_own_window(self, encoder):
        windows = random_windows(301, 15)
        together = encode(windows, encoder)
        assert np.array_equal(encode(windows[::-1], encoder)[::-1], together)
        for row in (0, 150, 300):
            assert encode(windows[[row]], encoder).tobytes() == together[row].tobytes()

    def test_chosen_columns_equal_those_of_the_whole(self, encoder):
        windows = random_windows(9, 21)
        whole = encode(windows, encoder)
        for size in (0, 1, 3, whole.shape[1]):
            columns = np.random.default_rng(size).permutation(whole.shape[1])[:size]
            chosen = FeatureSet(encoder, 21, columns).compute(Block(windows.T))
            assert np.array_equal(chosen.T, whole[:, columns])

    def test_unknown_bases_add_nothing(self, encoder):
        assert not encode(np.full((1, 23), N, np.uint8), encoder).any()

    def test_no_windows_give_no_rows(self, encoder):
        assert encode(np.empty((0, 23), np.uint8), encoder).shape == (0, len(feature_names(encoder, 23)))

    def test_the_windows_are_left_alone(self, encoder):
        windows = random_windows(1, 23)
        encode(windows, encoder)
        assert np.array_equal(windows, random_windows(1, 23))


def test_rows_are_the_same_across_blocks():
    windows = random_windows(5000, 23)
    sets = ["irnad-xgboost", "dhu-pred"]
    assert np.array_equal(encode(windows, sets)[4000:], encode(windows[4000:], sets))


def test_the_papers_sets_have_their_sizes_and_windows():
    assert [(default_window(name), len(feature_names(name, default_window(name)))) for name in SETS] == [
        (23, 263),
        (41, 522),
    ]
    assert default_window(["nac", "prim"]) == 41


def test_columns_come_in_the_order_asked_and_once():
    assert feature_names(" NAC, eiip,nac,", 1) == ["nac_A", "nac_C", "nac_G", "nac_U", "eiip_1"]


@pytest.mark.parametrize(("names", "message"), [("nac,cpdn", "unknown encoder 'cpdn'.*cpnd"), ([], "no enc")])
def test_bad_names_are_refused(names, message):
    with pytest.raises(UsageError, match=message):
        feature_names(names, 23)


@pytest.mark.parametrize("windows", [np.full((1, 3), 5, np.uint8), np.zeros((1, 3)), np.zeros(3, np.uint8)])
def test_anything_but_base_codes_is_refused(windows):
    with pytest.raises(InputError, match="base codes"):
        encode(windows, "nac")


def test_values_equal_ifeatureomega(shared, named_features):
    with (shared / "reference/ifeatureomega-23nt.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 20
    theirs = {}
    for p in range(1, 24):
        for offset, name in enumerate(["ring", "amino", "weak"]):
            theirs[f"cpnd_{p}_{name}"] = theirs[f"ncp_{p}_{name}"] = f"NCP_{3 * p - 2 + offset}"
        theirs |= {f"cpnd_{p}_density": f"ANF_{p}", f"eiip_{p}": f"EIIP_{p}"}
    theirs |= {f"pseeiip_{kmer}": f"PseEIIP_{kmer.replace('U', 'T')}" for kmer in kmers(3)}
    theirs |= {f"nac_{base}": f"NAC_{base.replace('U', 'T')}" for base in "ACGU"}
    for row in rows:
        expected = {ours: float(row[name]) for ours, name in theirs.items()}
        assert named_features(row["sequence"], "cpnd,ncp,eiip,pseeiip,nac") == pytest.approx(
            expected, abs=1e-6
        )


@pytest.mark.parametrize("length", [3, 23, MAX_WINDOW])
def test_the_263_follow_their_definitions(length, awkward_windows, named_features):
    eiip = {"A": 0.1260, "C": 0.1340, "G": 0.0806, "U": 0.1335, "N": 0}
    for text in awkward_windows(length):
        expected = {}
        for p, base in enumerate(text, 1):
            expected |= {f"cpnd_{p}_ring": base in "AG", f"cpnd_{p}_amino": base in "AC"}
            expected |= {f"cpnd_{p}_weak": base in "AU", f"eiip_{p}": eiip[base]}
            expected[f"cpnd_{p}_density"] = text[:p].count(base) / p if base != "N" else 0
        for k, name in enumerate(["nac", "dnc", "tnc"], 1):
            found = [text[i : i + k] for i in range(length - k + 1)]
            expected |= {f"{name}_{kmer}": found.count(kmer) / len(found) for kmer in kmers(k)}
        expected |= {
            f"pseeiip_{kmer}": expected[f"tnc_{kmer}"] * sum(map(eiip.get, kmer)) for kmer in kmers(3)
        }
        ours = named_features(text, "irnad-xgboost")
        np.testing.assert_allclose(list(ours.values()), [expected[name] for name in ours], atol=1e-6)


def test_one_hot_marks_the_kmer_at_each_position(named_features):
    features = named_features("GANUC", "onehot,dinucleotide-onehot")
    assert {name: value for name, value in features.items() if value} == dict.fromkeys(
        [
            "onehot_1_G",
            "onehot_2_A",
            "onehot_4_U",
            "onehot_5_C",
            "dinucleotide-onehot_1_GA",
            "dinucleotide-onehot_4_UC",
        ],
        1,
    )


@pytest.mark.parametrize("length", [3, 41])
def test_psednc_follows_its_definition(length, awkward_windows, named_features):
    table = {pair: np.array(values) for pairs, values in STACKS.items() for pair in pairs.split()}
    spread = np.std(list(table.values()), axis=0)
    for text in awkward_windows(length):
        pairs = [text[i : i + 2] for i in range(length - 1)]
        terms = [pairs.count(pair) / len(pairs) for pair in kmers(2)]
        for lag in (1, 2, 3, 4):
            apart = list(zip(pairs, pairs[lag:], strict=False))
            known = [np.mean(((table[a] - table[b]) / spread) ** 2) for a, b in apart if "N" not in a + b]
            terms.append(0.1 * sum(known) / max(len(apart), 1))
        expected = np.array(terms) / (1 + sum(terms[16:]))
        np.testing.assert_allclose(list(named_features(text, "psednc").values()), expected, atol=1e-6)


def test_stacking_values_agree_with_thermodynamics_and_viennarna():
    rna = pytest.importorskip("RNA")
    complement = str.maketrans("ACGU", "UGCA")
    for pairs, (enthalpy, entropy, energy) in STACKS.items():
        assert enthalpy - 310.15 * entropy / 1000 == pytest.approx(energy, abs=0.02)
        for pair in pairs.split():
            hairpin = rna.fold_compound(pair + "AAAA" + pair.translate(complement)[::-1])
            assert hairpin.eval_int_loop(1, 8, 2, 7) / 100 == pytest.approx(energy, abs=0.06)


def test_structure_counts_the_triplets_of_a_hairpin(named_features):
    pytest.importorskip("RNA")
    features = named_features("GGGGGAAAACCCCCU", "structure")  # (((((....))))).
    counts = {name[10:]: round(value * 13) for name, value in features.items() if value}
    hairpin = {"G_ppp": 3, "G_ppu": 1, "A_puu": 1, "A_uuu": 2, "A_uup": 1, "C_upp": 1, "C_ppp": 3, "C_ppu": 1}
    assert counts == hairpin


def test_structure_says_how_to_get_viennarna(monkeypatch):
    monkeypatch.setitem(sys.modules, "RNA", None)
    with pytest.raises(UsageError, match="pip install ViennaRNA"):
        encode(random_windows(1, 23), "structure")
