import runpy
from collections import Counter
from itertools import islice
from pathlib import Path


def test_a_crafted_model_file_is_refused_or_gives_probabilities(tmp_path):
    trials = runpy.run_path(str(Path(__file__).parents[2] / "fuzz/model_file.py"))["trials"]
    outcomes = Counter(islice(trials(0, tmp_path / "case.safetensors"), 300))
    # Each of the three kinds, and the tRNA model in each version, reaches both the checks and the kernels.
    assert len(outcomes) == 10
    assert min(outcomes.values()) >= 5
