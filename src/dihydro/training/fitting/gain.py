"""Feature importance as XGBoost's gain: the mean drop in loss over the splits that use a feature.

Every fold of an evaluation ranks features anew, and on a few hundred rows the library spends most of its
time outside the arithmetic. So the trees are grown here, by XGBoost's histogram method at its default
settings, and only the gains are kept. Tests hold them to the library's own.
"""

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Features, Labels

Floats = NDArray[np.float64]

TREES = 100
DEPTH = 6
BINS = 256
LEARNING_RATE = 0.3
L2_PENALTY = 1.0
MIN_CHILD_WEIGHT = 1.0
MIN_GAIN = 1e-6


def gains(features: Features, labels: Labels) -> Floats:
    """The gain of each column, 0 if no split uses it. Of columns that split alike the first gets it all."""
    columns = np.ascontiguousarray(features.T)
    bins = np.empty(columns.shape, np.uint8)
    widths, commonest = _bin(columns, np.sort(columns), bins)
    # A column that orders the rows just as an earlier one does can never win a split.
    kept = np.sort(list({bins[column].tobytes(): column for column in reversed(range(len(bins)))}.values()))
    bins, commonest = bins[kept], commonest[kept]
    edges = np.cumsum([0, *widths[kept]])  # a histogram has the bins of all features in a row
    # Most rows share one bin of a feature. Histograms skip it, and find its sums by subtraction.
    starts, cells = _uncommon_cells(bins, edges, commonest)
    totals, splits = _boost(bins, edges, commonest, starts, cells, labels.astype(np.float32))
    importances = np.zeros(len(columns))
    importances[kept] = totals / np.maximum(splits, 1)
    return importances


def ranking(importances: Floats) -> Indices:
    """Columns from the most important to the least, ties in column order."""
    return np.argsort(-importances, kind="stable")


@kernel
def _bin(columns: Features, ordered: Features, bins: NDArray[np.uint8]) -> tuple[Indices, Indices]:
    """Fill `bins`: one for each value, or quantiles if there are too many.

    Returns how many bins each feature has, and which is the fullest.
    """
    count, rows = columns.shape
    widths, commonest = np.zeros(count, np.int64), np.zeros(count, np.int64)
    lows, sizes = np.empty(BINS, np.float32), np.empty(BINS, np.int64)
    for feature in range(count):
        values = ordered[feature]
        distinct = 1
        for i in range(1, rows):
            distinct += values[i] != values[i - 1]
        used = 0
        for i in range(rows):
            if i == 0 or (values[i] != values[i - 1] and (distinct <= BINS or i * BINS >= used * rows)):
                lows[used], sizes[used] = values[i], 0
                used += 1
            sizes[used - 1] += 1
        for i in range(rows):
            low, span = 0, used
            while span > 1:
                half = span // 2
                low += half * (lows[low + half] <= columns[feature, i])
                span -= half
            bins[feature, i] = low
        widths[feature] = used
        commonest[feature] = sizes[:used].argmax()
    return widths, commonest


@kernel
def _uncommon_cells(
    bins: NDArray[np.uint8], edges: Indices, commonest: Indices
) -> tuple[Indices, NDArray[np.uint32]]:
    """Row `i` adds to the histogram cells `cells[starts[i]:starts[i + 1]]`."""
    count, rows = bins.shape
    starts, cells = np.zeros(rows + 1, np.int64), np.empty(count * rows, np.uint32)
    used = 0
    for row in range(rows):
        for feature in range(count):
            cells[used] = edges[feature] + bins[feature, row]
            used += bins[feature, row] != commonest[feature]
        starts[row + 1] = used
    return starts, cells


@kernel
def _boost(
    bins: NDArray[np.uint8],
    edges: Indices,
    commonest: Indices,
    starts: Indices,
    cells: NDArray[np.uint32],
    labels: Features,
) -> tuple[Floats, Floats]:
    """The total gain and the number of splits of each feature. Single precision is where XGBoost has it."""
    count, size = bins.shape
    totals, splits = np.zeros(count), np.zeros(count)
    share = np.count_nonzero(labels) / size
    margins = np.full(size, np.log(share / (1 - share)), np.float32)
    # Gradient and hessian travel as the two parts of a complex number, so that one addition sums both.
    slopes = np.empty(size, np.complex128)
    histograms = np.empty((DEPTH + 1, edges[-1]), np.complex128)
    one = np.float32(1)
    for _ in range(TREES):
        for i in range(size):
            chance = one / (one + np.exp(-margins[i]))
            slopes[i] = complex(chance - labels[i], chance * (one - chance))
        stack = [(np.arange(size), 0)]  # nodes to visit; the one at height h owns histograms[h]
        _fill(histograms[0], stack[0][0], slopes, edges, commonest, starts, cells)
        while stack:
            rows, depth = stack.pop()
            histogram, total = histograms[len(stack)], _total(slopes, rows)
            gain, feature, last_left = _best_split(histogram, total, edges) if depth < DEPTH else (0.0, 0, 0)
            if gain <= MIN_GAIN:
                weight = -total.real / (total.imag + L2_PENALTY) if total.imag >= MIN_CHILD_WEIGHT else 0.0
                for row in rows:
                    margins[row] += np.float32(weight) * np.float32(LEARNING_RATE)
                continue
            totals[feature] += gain
            splits[feature] += 1
            small, large = _divide(rows, bins[feature], last_left)
            heavier = max(_total(slopes, small).imag, _total(slopes, large).imag)
            if depth + 1 < DEPTH and heavier >= 2 * MIN_CHILD_WEIGHT:  # else both sides are leaves
                smaller = histograms[len(stack) + 1]
                _fill(smaller, small, slopes, edges, commonest, starts, cells)
                for cell in range(len(histogram)):
                    histogram[cell] -= smaller[cell]
            stack.append((large, depth + 1))
            stack.append((small, depth + 1))
    return totals, splits


@kernel
def _total(slopes: NDArray[np.complex128], rows: Indices) -> complex:
    total = 0j
    for row in rows:
        total += slopes[row]
    return total


@kernel
def _divide(rows: Indices, bins: NDArray[np.uint8], last_left: int) -> tuple[Indices, Indices]:
    """The rows on the two sides of a split, the smaller side first."""
    sides = np.empty((2, len(rows)), np.int64)
    left = right = 0
    for row in rows:
        sides[0, left] = sides[1, right] = row
        left += bins[row] <= last_left
        right += bins[row] > last_left
    return (sides[0, :left], sides[1, :right]) if left < right else (sides[1, :right], sides[0, :left])


@kernel
def _fill(
    histogram: NDArray[np.complex128],
    rows: Indices,
    slopes: NDArray[np.complex128],
    edges: Indices,
    commonest: Indices,
    starts: Indices,
    cells: NDArray[np.uint32],
) -> None:
    histogram.fill(0)
    for row in rows:
        slope = slopes[row]
        for i in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):  # unsigned spares a sign test
            histogram[cells[i]] += slope
    total = _total(slopes, rows)
    for feature in range(len(commonest)):
        rest = total
        for cell in range(np.uint64(edges[feature]), np.uint64(edges[feature + 1])):
            rest -= histogram[cell]
        histogram[edges[feature] + commonest[feature]] = rest


@kernel
def _best_split(histogram: NDArray[np.complex128], total: complex, edges: Indices) -> tuple[float, int, int]:
    """The gain of the best split, its feature, and the last bin on its left."""
    best, best_feature, best_bin = 0.0, 0, 0
    if total.imag < 2 * MIN_CHILD_WEIGHT:
        return best, best_feature, best_bin
    unsplit = _fit(total)
    for feature in range(len(edges) - 1):
        left = 0j
        for cell in range(np.uint64(edges[feature]), np.uint64(edges[feature + 1] - 1)):
            left += histogram[cell]
            right = total - left
            gain = _fit(left) + _fit(right) - unsplit
            if gain > best and min(left.imag, right.imag) >= MIN_CHILD_WEIGHT:
                best, best_feature, best_bin = gain, feature, np.int64(cell) - edges[feature]
    return best, best_feature, best_bin


@kernel
def _fit(total: complex) -> np.float32:
    """How far the best leaf weight lowers the loss of rows with these summed slopes."""
    return np.float32(total.real * total.real) / np.float32(total.imag + L2_PENALTY)
