"""Both ways of scoring trees against a plain recursive one, on shapes that the libraries seldom grow."""

import numpy as np
import pytest

from dihydro.errors import ModelError
from dihydro.models.classifiers import Forest

WIDTH = 3


def grow(leaves_of_trees, rng, chain=False):
    nodes = {"feature": [], "threshold": [], "left": [], "right": [], "value": []}

    def add(leaves):
        node = len(nodes["feature"])
        for name, value in zip(nodes, [-1, rng.integers(600), -1, -1, rng.random()], strict=True):
            nodes[name].append(value)
        if leaves > 1:
            share = rng.choice([1, leaves - 1]) if chain else rng.integers(1, leaves)
            nodes["feature"][node] = rng.integers(WIDTH)
            for side in rng.permutation(["left", "right"]):
                nodes[side][node] = add(share if side == "left" else leaves - share)
        return node

    roots = [add(leaves) for leaves in leaves_of_trees]
    types = {"threshold": np.float32, "value": np.float64}
    arrays = {name: np.array(column, types.get(name, np.int32)) for name, column in nodes.items()}
    return {"width": np.array(WIDTH), "roots": np.array(roots, np.int32), **arrays}


def leaf(trees, node, row):
    while trees["feature"][node] >= 0:
        node = trees["right" if row[trees["feature"][node]] > trees["threshold"][node] else "left"][node]
    return trees["value"][node]


@pytest.mark.parametrize("chain", [False, True])
@pytest.mark.parametrize("leaves", [[1], [1, 2, 3, 4, 5, 6, 1], [256, 255, 256, 256, 256], [257, 2]])
def test_any_shape_of_tree_in_batches_of_any_size(leaves, chain):
    rng = np.random.default_rng(len(leaves))
    trees = grow(leaves, rng, chain)  # the largest case has more thresholds for a feature than a byte counts
    rows = rng.integers(-1, 601, (700, WIDTH)).astype(np.float32)
    expected = [sum(leaf(trees, root, row) for root in trees["roots"]) / len(leaves) for row in rows]
    for size in (1, 255, 256, 513, 700):
        assert Forest(trees).probabilities(rows[:size]).tolist() == expected[:size]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("left", [0, 2, -1, -1, -1], "before its parent"),
        ("left", [1, 0, -1, -1, -1], "before its parent"),
        ("left", [1, -1, -1, -1, -1], "before its parent"),
        ("right", [5, 3, -1, -1, -1], "do not form trees"),
        ("right", [3, 3, -1, -1, -1], "do not form trees"),
        ("roots", [0, 0], "do not form trees"),
        ("roots", [-5], "do not form trees"),
        ("roots", [], "no trees"),
        ("feature", [0, WIDTH, -1, -1, -1], "feature that does not exist"),
        ("feature", [0, 1, -2, -1, -1], "feature that does not exist"),
        ("threshold", [0, np.nan, 0, 0, 0], "not finite"),
        ("threshold", [0, 0], "wrong shape"),
        ("value", [0, 0, 0, 0, 2], "not a probability"),
    ],
)
def test_nodes_that_would_lead_a_kernel_astray_are_refused(name, values, message):
    trees = {
        "width": np.array(WIDTH),
        "roots": np.int32([0]),
        "feature": np.int32([0, 1, -1, -1, -1]),
        "threshold": np.zeros(5, np.float32),
        "left": np.int32([1, 2, -1, -1, -1]),
        "right": np.int32([4, 3, -1, -1, -1]),
        "value": np.array([0, 0, 0.1, 0.2, 0.3]),
    }
    assert Forest(trees).probabilities([[0, 1, 0]]) == 0.2
    with pytest.raises(ModelError, match=message):
        Forest(trees | {name: np.array(values, trees[name].dtype)})
