import itertools
import shutil
import subprocess

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from dihydro.errors import LimitError, UsageError
from dihydro.training import comparing, redundancy
from dihydro.training.comparing import MAX_BASES
from dihydro.training.datasets import load_data
from dihydro.training.redundancy import dedupe, representatives
from dihydro.training.splits.similarity import Likeness, families, resembling


def rna(random, length):
    return "".join(random.choice(list("ACGU"), length))


def mutate(random, sequence, edits):
    for _ in range(edits):
        at = random.integers(len(sequence))
        sequence = sequence[:at] + rna(random, random.integers(2)) + sequence[at + random.integers(2) :]
    return sequence


def relatives(seed, count):
    random = np.random.default_rng(seed)
    parents = [rna(random, random.integers(15, 45)) for _ in range(count // 5)]
    return [mutate(random, random.choice(parents), random.integers(10)) for _ in range(count)]


def alike(a, b, word):
    near = 5 * Levenshtein.distance(a, b) <= max(len(a), len(b))
    return near or any(a[i : i + word] in b for i in range(len(a) - word + 1))


def test_families_are_the_components_of_the_rule():
    sequences = relatives(0, 300)  # more than one block
    expected = list(range(len(sequences)))
    for i, j in itertools.combinations(range(len(sequences)), 2):
        if alike(sequences[i], sequences[j], 14):
            low, high = sorted((expected[i], expected[j]))
            expected = [low if label == high else label for label in expected]
    found = families(sequences, likeness=Likeness(0.8, 14))
    assert found.tolist() == np.unique(expected, return_inverse=True)[1].tolist()
    assert 60 < found.max() < 200


def test_no_pair_of_trna_size_is_ruled_out_by_its_start():
    random = np.random.default_rng(0)
    found = []
    for _ in range(150):
        first = rna(random, random.integers(50, 110))
        cut = random.integers(len(first) // 4)  # edits at the very start cost it most
        second = mutate(random, rna(random, random.integers(2) * cut) + first[cut:], random.integers(12))
        found.append(alike(first, second, 200))
        for pair in ([first, second], [second, first]):
            assert families(pair, likeness=Likeness(0.8, 200)).tolist() == [0, 1 - found[-1]]
    assert 50 < sum(found) < 140


def test_resemblance_is_direct():
    sequences = relatives(1, 400)
    queries, references = sequences[:340], sequences[340:]
    expected = [any(alike(query, other, 14) for other in references) for query in queries]
    assert resembling(queries, references, Likeness(0.8, 14)).tolist() == expected
    assert not resembling(queries, [], Likeness(0.8, 14)).any()


@pytest.mark.parametrize(
    ("length", "shift"), [(23, 1), (23, 6), (23, 11), (41, 5), (41, 20), (41, 25), (101, 80)]
)
def test_shifted_windows_are_one_family(length, shift):
    random = np.random.default_rng(shift)
    molecules = [rna(random, length + shift) for _ in range(20)]
    windows = [molecule[:length] for molecule in molecules] + [molecule[shift:] for molecule in molecules]
    assert families(windows, windows=True).tolist() == 2 * list(range(20))


def test_padding_joins_nothing_and_a_precursor_joins_its_trna():
    random = np.random.default_rng(0)
    assert families(["N" * 18 + rna(random, 23) for _ in range(2)], windows=True).tolist() == [0, 1]
    trna = rna(random, 73)
    assert families([trna, rna(random, 73), rna(random, 30) + trna + rna(random, 30)]).tolist() == [0, 1, 0]


@pytest.mark.parametrize("identity", [0.7, 0.9, 1])
def test_dedupe_equals_a_literal_greedy_search(identity):
    def holds(long, short):
        most = int(round(len(short) * (1 - identity), 6))
        sizes = range(len(short) - most, len(short) + most + 1)
        parts = (long[start : start + size] for size in sizes for start in range(len(long) - size + 1))
        return any(Levenshtein.distance(short, part) <= most for part in parts)

    sequences = relatives(2, 70)
    kept, expected = [], {}
    for index in sorted(range(len(sequences)), key=lambda index: -len(sequences[index])):
        expected[index] = next((other for other in kept if holds(sequences[other], sequences[index])), index)
        kept += [index] if expected[index] == index else []
    assert representatives(sequences, identity).tolist() == [expected[i] for i in range(len(sequences))]
    assert dedupe(sequences, identity).tolist() == sorted(kept)


def edits_within(short, longs):
    """The fewest edits that place `short` in each of `longs`, from the whole table."""
    width = max(map(len, longs))
    letters = np.array([list(long.ljust(width)) for long in longs])
    steps, row = np.arange(width + 1), np.zeros((len(longs), width + 1), int)
    for letter in short:
        row = np.hstack([row[:, :1] + 1, np.minimum(row[:, :-1] + (letters != letter), row[:, 1:] + 1)])
        row = np.minimum.accumulate(row - steps, axis=1) + steps
    return row.min(axis=1)


@pytest.mark.parametrize("identity", [0.5, 0.8, 0.85, 0.9, 0.95, 1])
def test_ruling_pairs_out_loses_none(monkeypatch, identity):
    random = np.random.default_rng(int(100 * identity))
    parents = ["".join(random.choice(list("ACGUACGUN"), random.integers(12, 90))) for _ in range(30)]
    sequences = [mutate(random, random.choice(parents), random.integers(7)) for _ in range(200)]
    sequences = [each[random.integers(3) :] for each in sequences] + ["N" * 30, "N" * 20, "A" * 30, "G"]
    kept, expected = [], list(range(len(sequences)))
    for index in sorted(expected, key=lambda index: -len(sequences[index])):
        most = int(round(len(sequences[index]) * (1 - identity), 6))
        edits = edits_within(sequences[index], [sequences[other] for other in [*kept, index]])
        expected[index] = [*kept, index][np.argmax(edits <= most)]
        kept += [index] if expected[index] == index else []
    monkeypatch.setattr(comparing, "_BLOCK", 4)
    assert representatives(sequences, identity).tolist() == expected


@pytest.mark.parametrize("identity", [0.9, 0.97])
def test_words_rule_out_unrelated_transcripts_and_no_related_one(identity):
    random = np.random.default_rng(0)
    parents = ["".join(random.choice(list("ACGU" * 20 + "N"), 400)) for _ in range(6)]
    pieces = [mutate(random, parents[i % 6][50:350], int(450 * (1 - identity))) for i in range(30)]
    step = int(np.ceil(1 / (1 - identity)))  # evenly spaced edits spoil the most words
    pieces.append("".join("N" if i % step == step - 1 else base for i, base in enumerate(parents[0][:300])))
    allowed = [int(round(len(piece) * (1 - identity), 6)) for piece in pieces]
    related = allowed >= np.array([edits_within(piece, parents) for piece in pieces]).T
    possible = redundancy._sharing_words(pieces, parents, identity).T
    assert related.sum() > 5
    assert possible[related].all()
    assert possible.sum() < possible.size / 3


def test_dedupe_leaves_nothing_more_to_remove():
    sequences = relatives(3, 700)
    kept = [sequences[index] for index in dedupe(sequences, 0.85)]
    assert len(dedupe(kept, 0.85)) == len(kept) < 500
    assert len(dedupe([], 0.9)) == 0


@pytest.mark.skipif(not shutil.which("cd-hit-est"), reason="needs Debian's cd-hit")
@pytest.mark.parametrize("identity", [0.8, 0.9, 0.95])
def test_dedupe_agrees_with_cd_hit(shared, tmp_path, identity):
    sequences = load_data("dhu-pred").sequences
    fasta = "".join(f">{index}\n{sequence.replace('U', 'T')}\n" for index, sequence in enumerate(sequences))
    (tmp_path / "in.fa").write_text(fasta)
    command = f"cd-hit-est -i in.fa -o out.fa -c {identity} -n 5 -r 0"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    theirs = {int(line[1:]) for line in (tmp_path / "out.fa").read_text().split() if line[0] == ">"}
    ours = set(dedupe(sequences, identity).tolist())
    assert len(ours) == pytest.approx(len(theirs), rel=0.03)
    assert len(ours & theirs) >= 0.95 * len(ours | theirs)


def test_refusals():
    with pytest.raises(UsageError, match="for 90%"):
        dedupe(["ACGU"], 90)
    with pytest.raises(LimitError):
        families(["ACGU" * 250] * (MAX_BASES // 1000 + 1))


def test_many_transcripts_are_refused_at_once_and_a_few_are_compared():
    random = np.random.default_rng(0)
    transcripts = [rna(random, length) for length in random.integers(600, 2400, 800)]
    with pytest.raises(LimitError, match=r"800 sequences.*cd-hit-est"):
        dedupe(transcripts, 0.9)
    piece = mutate(random, transcripts[1][100:500], 20)
    assert representatives([*transcripts[:3], piece], 0.9).tolist() == [0, 1, 2, 1]
