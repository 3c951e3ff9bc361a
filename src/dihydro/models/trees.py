"""Decision trees as plain nodes, and two ways to add up their leaves that give the same bits.

Walking takes each site down each tree. Sweeping instead puts every test of a tree to 32 sites at a time, with
no branches. That is more work but far quicker, as long as a byte can number the leaves.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dihydro.features.windows import Features
from dihydro.kernels import kernel
from dihydro.models.arrays import Arrays, fetch, require
from dihydro.sequences import Indices

Bytes = NDArray[np.uint8]
Nodes = NDArray[np.int32]
Values = NDArray[Any]

_MAX_LEAVES = 256
_MAX_CUTS = 252  # thresholds that one row of byte-sized bins tells apart; a multiple of four
_MIN_SWEEP = 256  # fewer sites than this do not repay the layout
_TILE = 512
_MAX_BIN_ROWS = 16384  # 8 MB of bins


class Bins(NamedTuple):
    """Rows of one feature's thresholds, ascending. A site's bin in a row is the number that it exceeds."""

    feature: Indices
    starts: Indices  # where each row's thresholds start in `cuts`
    cuts: Features


class Sweep(NamedTuple):
    """Trees laid out for sweeping. A site's state is the leftmost leaf that it may still reach.

    Tests come in preorder. A site is at a test exactly when its state is the test's `first` leaf, and moves
    on to leaf `second` if its bin in `row` exceeds `rank`. Cuts and tests are padded to fours with idle ones.
    """

    bins: Bins
    tree_tests: Indices  # where each tree's tests start
    row: NDArray[np.uint32]
    rank: Bytes
    first: Bytes
    second: Bytes
    tree_leaves: Indices  # where each tree's leaves start
    leaf_values: Values


class Trees:
    """Checked trees. A site goes to a node's `right` child if its feature exceeds the node's threshold."""

    def __init__(self, arrays: Arrays, width: int, dtype: DTypeLike) -> None:
        self.roots = fetch(arrays, "roots", np.int32, (None,))
        feature = fetch(arrays, "feature", np.int32, (None,))
        self.threshold = fetch(arrays, "threshold", np.float32, feature.shape)
        self.left = fetch(arrays, "left", np.int32, feature.shape)
        self.right = fetch(arrays, "right", np.int32, feature.shape)
        self.value = fetch(arrays, "value", dtype, feature.shape)
        require(len(self.roots), "it has no trees")
        require(np.all((feature >= -1) & (feature < width)), "a tree tests a feature that does not exist")

        # Children that follow their parent rule out cycles, and one parent each rules out shared branches.
        splits = np.flatnonzero(feature >= 0)
        left, right = self.left[splits], self.right[splits]
        require(np.all((left > splits) & (right > splits)), "a node comes before its parent")
        reached = np.sort(np.concatenate([self.roots, left, right]))
        require(np.array_equal(reached, np.arange(len(feature))), "its nodes do not form trees")

        self.used = np.unique(feature[splits]).astype(np.int64)
        self.feature = np.where(feature >= 0, self.used.searchsorted(feature), -1).astype(np.int32)

    def add_leaves(self, features: Features, totals: Values) -> None:
        """Add each site's leaf of each tree, in order, to `totals`. `features` has the rows in `used`."""
        if len(totals) >= _MIN_SWEEP and (sweep := self._sweep):
            bins, state = np.zeros((len(sweep.bins.feature) + 1, _TILE), np.uint8), np.empty(_TILE, np.uint8)
            _sweep(features, sweep, bins, state, totals)
        else:
            nodes = self.roots, self.feature, self.threshold, self.left, self.right, self.value
            _walk(features, *nodes, totals)

    @cached_property
    def _sweep(self) -> Sweep | None:
        tree, leaves, first, place = np.zeros((4, len(self.feature)), np.int64)
        tree[self.roots] = np.arange(len(self.roots))
        _number_nodes(self.feature, self.left, self.right, tree, leaves, first, place)
        splits, tips = np.flatnonzero(self.feature >= 0), np.flatnonzero(self.feature < 0)
        bins, row, rank = _bin_thresholds(self.feature[splits], self.threshold[splits])
        if leaves.max() > _MAX_LEAVES or len(bins.feature) > _MAX_BIN_ROWS:
            return None

        tree_tests, tree_leaves = _starts(leaves[self.roots] - 1, 4), _starts(leaves[self.roots])
        tests = np.zeros((4, tree_tests[-1]), np.uint32)  # an idle test moves from leaf 0 to leaf 0
        slots = tree_tests[tree[splits]] + place[splits]
        tests[:, slots] = row, rank, first[splits], first[self.right[splits]]
        leaf_values = np.empty(len(tips), self.value.dtype)
        leaf_values[tree_leaves[tree[tips]] + first[tips]] = self.value[tips]
        ranks, firsts, seconds = tests[1:].astype(np.uint8)
        return Sweep(bins, tree_tests, tests[0], ranks, firsts, seconds, tree_leaves, leaf_values)


def _starts(sizes: Indices, multiple: int = 1) -> Indices:
    """Where consecutive runs start, and the last one ends, once each is padded to a multiple."""
    return np.concatenate([[0], np.cumsum(-(-sizes // multiple) * multiple)])


def _bin_thresholds(feature: Nodes, threshold: Features) -> tuple[Bins, Indices, Indices]:
    """Deal each feature's distinct thresholds into rows, and give each test's row and its rank there."""
    values, value_index = np.unique(threshold, return_inverse=True)
    keys, cut_of_test = np.unique(feature.astype(np.int64) << 32 | value_index, return_inverse=True)
    cut_feature = keys >> 32
    rank = (np.arange(len(keys)) - cut_feature.searchsorted(cut_feature)) % _MAX_CUTS
    row = np.cumsum(rank == 0) - 1
    starts = _starts(np.bincount(row), 4)
    cuts = np.full(starts[-1], np.inf, np.float32)
    cuts[starts[row] + rank] = values[keys & 0xFFFFFFFF]
    return Bins(cut_feature[rank == 0], starts, cuts), row[cut_of_test], rank[cut_of_test]


@kernel
def _number_nodes(
    feature: Nodes, left: Nodes, right: Nodes, tree: Indices, leaves: Indices, first: Indices, place: Indices
) -> None:
    """Find each node's tree, its number of leaves, the leftmost of them, and its place in preorder."""
    for node in range(len(feature) - 1, -1, -1):
        leaves[node] = 1 if feature[node] < 0 else leaves[left[node]] + leaves[right[node]]
    for node in range(len(feature)):
        if feature[node] >= 0:
            low, high = left[node], right[node]
            tree[low] = tree[high] = tree[node]
            first[low], first[high] = first[node], first[node] + leaves[low]
            place[low], place[high] = place[node] + 1, place[node] + leaves[low]


@kernel
def _sweep(features: Features, sweep: Sweep, bins: Bytes, state: Bytes, totals: Values) -> None:
    """Take a tile of sites at a time: find their bins, then put each tree's tests to them, four at once."""
    row_feature, row_starts, cuts = sweep.bins
    row, rank, first, second = sweep.row, sweep.rank, sweep.first, sweep.second
    for start in range(0, len(totals), _TILE):
        size = min(_TILE, len(totals) - start)
        for r in range(len(row_feature)):
            feature = row_feature[r]
            for site in range(size):
                bins[r, site] = 0
            for i in range(row_starts[r], row_starts[r + 1], 4):
                a, b, c, d = cuts[i], cuts[i + 1], cuts[i + 2], cuts[i + 3]
                for site in range(size):
                    x = features[feature, np.uint64(start + site)]
                    bins[r, site] += np.int32(x > a) + np.int32(x > b) + np.int32(x > c) + np.int32(x > d)
        for tree in range(len(sweep.tree_tests) - 1):
            for site in range(_TILE):
                state[site] = 0
            for i in range(sweep.tree_tests[tree], sweep.tree_tests[tree + 1], 4):
                row0, rank0, first0, second0 = row[i], rank[i], first[i], second[i]
                row1, rank1, first1, second1 = row[i + 1], rank[i + 1], first[i + 1], second[i + 1]
                row2, rank2, first2, second2 = row[i + 2], rank[i + 2], first[i + 2], second[i + 2]
                row3, rank3, first3, second3 = row[i + 3], rank[i + 3], first[i + 3], second[i + 3]
                for site in range(_TILE):
                    leaf = state[site]
                    leaf = second0 if (leaf == first0) & (bins[row0, site] > rank0) else leaf
                    leaf = second1 if (leaf == first1) & (bins[row1, site] > rank1) else leaf
                    leaf = second2 if (leaf == first2) & (bins[row2, site] > rank2) else leaf
                    state[site] = second3 if (leaf == first3) & (bins[row3, site] > rank3) else leaf
            leaves = np.uint64(sweep.tree_leaves[tree])
            for site in range(size):
                totals[np.uint64(start + site)] += sweep.leaf_values[leaves + state[site]]


@kernel
def _walk(
    features: Features,
    roots: Nodes,
    feature: Nodes,
    threshold: Features,
    left: Nodes,
    right: Nodes,
    value: Values,
    totals: Values,
) -> None:
    """Take a tile of sites down one level at a time, so that no step waits for the one before."""
    sites, nodes, ends = np.empty((3, _TILE), np.uint32)
    for start in range(0, len(totals), _TILE):
        size = min(_TILE, len(totals) - start)
        for root in roots:
            for site in range(size):
                sites[site], nodes[site], ends[site] = site, root, root
            walking = size if feature[root] >= 0 else 0
            while walking:
                kept = np.uint64(0)
                for i in range(walking):
                    at, node = sites[i], nodes[i]
                    above = features[np.uint32(feature[node]), np.uint64(start + at)] > threshold[node]
                    child = np.uint32(left[node] + above * (right[node] - left[node]))
                    sites[kept], nodes[kept], ends[at] = at, child, child
                    kept += np.uint64(feature[child] >= 0)
                walking = int(np.int64(kept))
            for site in range(size):
                totals[np.uint64(start + site)] += value[ends[site]]
