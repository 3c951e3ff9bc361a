"""The kernels that fit a cloverleaf to a sequence.

The search starts from the T-arm, whose loop is the best conserved part. That fixes the acceptor's 3′
strand; its partner fixes where the D-arm starts, and the D-arm where the anticodon arm does. What is left
between that and the T-arm is the variable region and perhaps an intron. Weak partial fits are dropped at
each step. A `text` is one strand of one record, with `PADDING` unknown bases before it and more after.
"""

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import inlined, kernel
from dihydro.sequences import A, Bases, C, Indices, N
from dihydro.trna.profile import BIT, Profile

Ints = NDArray[np.int32]

ACCEPTOR, D_ARM, ANTICODON_ARM, VARIABLE, T_ARM = range(5)
LENGTH, PRIOR, FIRST_TERM, END_TERM, BEFORE_GAP = range(5)
# A fit is a row: the five parts' shapes (-1 for a part that is missing), then these.
KIND, START, END, INTRON, SCORE, MERIT, RECORD, REVERSE, FRAGMENT, FIT_SIZE = range(5, 15)
STANDARD, SELENOCYSTEINE_8_5, SELENOCYSTEINE_9_4, IRREGULAR, REDUCED = range(5)

# How hard a record is searched: at T-loop seeds only; for reduced tRNAs too, at those seeds or everywhere;
# or, for a short record, for every kind everywhere and then for a fragment.
AT_SEEDS, REDUCED_AT_SEEDS, REDUCED_EVERYWHERE, EXHAUSTIVELY = range(4)

PADDING = 64
SHORTEST_INTRON, LONGEST_INTRON = 6, 125
_OVERHANG = 4  # bases that a whole tRNA may lack at either end

# By kind: the least that the T-arm, then with the acceptor, then with the D-arm must score to go on;
# the shortest and longest distance between the acceptor's strands; the longest intron; the weakest acceptor.
_LIMITS = np.array(
    [
        [3 * BIT, 11 * BIT, 17 * BIT, 54, 83, LONGEST_INTRON, -15 * BIT],
        [8 * BIT, 18 * BIT, 22 * BIT, 65, 79, 0, 0],
        [8 * BIT, 18 * BIT, 22 * BIT, 65, 79, 0, 0],
        [3 * BIT, 11 * BIT, 13 * BIT, 50, 85, 0, 2 * BIT],
        [-6 * BIT, 1 * BIT, 6 * BIT, 36, 64, 0, 2 * BIT],
    ]
)
# A fit that covers its record from end to end has few places to arise by chance, so every bar is lower.
_END_TO_END_SLACK = 14 * BIT

# The least merit: the score after the bonus and cost below. Chance gives s bits at under one place in 2^s.
_IN_LONG_RECORD = 32 * BIT
_WITH_FLANKS = 22 * BIT
_AS_FRAGMENT = 13 * BIT
_CERTAIN = 40 * BIT  # in a short record, the search ends at a fit this good that leaves no room for another
_ROOM_FOR_ANOTHER = 55
_MOST_FROM_ARM = 25 * BIT  # about the most that the D-arm adds, or the anticodon arm and variable region
_TAIL_BONUS = 5 * BIT  # for a record that ends in CCA just where the fit expects it
_REVERSE_COST = 6 * BIT  # a cloverleaf's reverse complement folds too: favour a short record's own strand
_BREAK_COST = 8 * BIT  # for a fragment that gives way to other sequence, such as an adapter


@inlined
def _score(text: Bases, at: int, gap: int, shape: int, shapes: Ints, terms: Ints, tables: Ints) -> int:
    """The score of a shape that starts `at`, with `gap` other bases at its break."""
    total = np.int64(shapes[shape, PRIOR])
    split = shapes[shape, BEFORE_GAP]
    # Unsigned indices spare Numba's check for negative ones.
    for term in range(np.uint32(shapes[shape, FIRST_TERM]), np.uint32(shapes[shape, END_TERM])):
        i, j = terms[term, 0], terms[term, 1]
        first = text[np.uint64(at + i + gap * (i >= split))]
        second = text[np.uint64(at + j + gap * (j >= split))]
        total += tables[np.uint32(terms[term, 2]), np.uint32(5 * first + second)]
    return int(total)


@kernel
def _bias(text: Bases, start: int, end: int) -> int:
    """The part of a score that skewed composition alone would earn: AU-rich sequence pairs by chance."""
    packed = 0  # a count in each 12 bits
    for i in range(start, end):
        packed += 1 << (12 * text[i])
    known = end - start - (packed >> (12 * N))
    bits = 0.0
    for base in range(4):
        count = (packed >> (12 * base)) & 4095
        if count:
            bits += count * np.log2(4 * count / known)
    return max(0, int(BIT * (bits * min(1.0, 76 / (known + 1)) - 5)))


@kernel
def _fit_from(
    text: Bases, last: int, strand_3: int, kind: int, least: int, slack: int,
    parts: Ints, shapes: Ints, terms: Ints, tables: Ints, t_scores: Indices, d_memory: Indices, fit: Indices,
) -> bool:  # fmt: skip
    """Write into `fit` the best cloverleaf with position 66 at `strand_3`, if it merits `least`."""
    no_gap = np.int64(0)  # a literal would compile a second _score
    acceptor = np.int64(parts[kind, ACCEPTOR])
    pairs = shapes[acceptor, BEFORE_GAP]
    end = strand_3 + pairs + 1
    tail = end + 3 == last and text[end] == C and text[end + 1] == C and text[end + 2] == A
    bonus = _TAIL_BONUS * tail
    slack *= tail or end >= last

    first_t = parts[kind, T_ARM]
    t_count = parts[kind, T_ARM + 1] - first_t
    best_t = -1000 * BIT
    for t in range(t_count):
        t_start = strand_3 - shapes[first_t + t, LENGTH]
        t_scores[t] = _score(text, t_start, no_gap, first_t + t, shapes, terms, tables)
        best_t = max(best_t, t_scores[t])
    if best_t + slack < _LIMITS[kind, 0]:
        return False

    best = least - bonus
    widest = min(_LIMITS[kind, 4] + _LIMITS[kind, 5], strand_3 - pairs - PADDING + _OVERHANG)
    for inside in range(widest, _LIMITS[kind, 3] - 1, -1):
        d_start = strand_3 - inside
        lift = slack if d_start - pairs <= PADDING + 1 else 0
        stem = lift + _score(text, d_start - pairs, inside, acceptor, shapes, terms, tables)
        if best_t + stem < _LIMITS[kind, 1] or stem < _LIMITS[kind, 6]:
            continue
        best_d = d_memory[d_start % len(d_memory)]
        most_d = best_d[1] if best_d[0] == 8 * d_start + kind else _MOST_FROM_ARM
        if best_t + stem + most_d < max(_LIMITS[kind, 2], best - _MOST_FROM_ARM):
            continue
        bias = _bias(text, d_start - pairs, end)
        stem -= bias
        least_front = max(_LIMITS[kind, 2] - bias, best - _MOST_FROM_ARM) - best_t
        if stem + most_d < least_front:
            continue
        best_d[0], best_d[1] = 8 * d_start + kind, -1000 * BIT
        for d in range(np.int64(parts[kind, D_ARM]), parts[kind, D_ARM + 1]):
            front = stem + _score(text, d_start, no_gap, d, shapes, terms, tables)
            best_d[1] = max(best_d[1], front - stem)
            if front < least_front:
                continue
            arm_start = d_start + shapes[d, LENGTH]
            for arm in range(np.int64(parts[kind, ANTICODON_ARM]), parts[kind, ANTICODON_ARM + 1]):
                arm_end = arm_start + shapes[arm, LENGTH]
                scored_intron, middle = 0, _score(text, arm_start, no_gap, arm, shapes, terms, tables)
                for t in range(t_count):
                    if not _LIMITS[kind, 5] and front + middle + t_scores[t] + 5 * BIT < best:
                        continue
                    room = strand_3 - shapes[first_t + t, LENGTH] - arm_end
                    for v in range(np.int64(parts[kind, VARIABLE]), parts[kind, VARIABLE + 1]):
                        intron = room - shapes[v, LENGTH]
                        if intron < 0:
                            break
                        if intron and not SHORTEST_INTRON <= intron <= _LIMITS[kind, 5]:
                            continue
                        if intron != scored_intron:
                            scored_intron = intron
                            middle = _score(text, arm_start, intron, arm, shapes, terms, tables)
                            if intron:  # about one gene in twenty has one, and long ones are rare
                                middle -= 8 * BIT + intron * BIT // 20
                                middle -= lift  # or the halves of two tandem genes would pass for one
                        total = front + middle + t_scores[t]
                        if total + 5 * BIT < best:  # no variable region adds that much
                            continue
                        total += _score(text, arm_end + intron, no_gap, v, shapes, terms, tables)
                        if total > best:
                            best = total
                            fit[ACCEPTOR], fit[D_ARM], fit[ANTICODON_ARM] = acceptor, d, arm
                            fit[VARIABLE], fit[T_ARM], fit[INTRON] = v, first_t + t, intron
                            fit[START], fit[SCORE] = d_start - pairs, total - lift * (intron == 0)
    if best == least - bonus:
        return False
    fit[KIND], fit[END], fit[FRAGMENT] = kind, end, 0
    fit[MERIT] = fit[SCORE] + bonus
    return True


@kernel
def _fit_fragment(
    text: Bases, last: int, parts: Ints, shapes: Ints, terms: Ints, tables: Ints, fit: Indices
) -> bool:
    """Write into `fit` the best part of a standard cloverleaf that holds the D-loop or the T-loop."""
    no_gap = np.int64(0)
    acceptor, arm, t = parts[0, ACCEPTOR] + no_gap, parts[0, ANTICODON_ARM] + no_gap, parts[0, T_ARM] + no_gap
    pairs, arm_length, t_length = shapes[acceptor, BEFORE_GAP], shapes[arm, LENGTH], shapes[t, LENGTH]
    best = _AS_FRAGMENT
    for arm_start in range(PADDING - arm_length - 14, last + 5):
        # Each strand of the acceptor is scored alone, with its partner put in the padding.
        left, d_shape, start = 0, -1, arm_start
        if arm_start - 12 >= PADDING:
            left = -_BREAK_COST
            for d in range(np.int64(parts[0, D_ARM]), parts[0, D_ARM + 1]):
                at = arm_start - shapes[d, LENGTH]
                score = _score(text, at, no_gap, d, shapes, terms, tables)
                if score > 0:
                    score += _score(text, at - pairs, last - at, acceptor, shapes, terms, tables)
                    if score > left:
                        left, d_shape, start = score, d, at - pairs
        right, v_shape, end = 0, -1, arm_start + arm_length
        if end + 14 <= last:
            right, length, t_score = -_BREAK_COST, 0, 0
            for v in range(np.int64(parts[0, VARIABLE]), parts[0, VARIABLE + 1]):
                t_start = arm_start + arm_length + shapes[v, LENGTH]
                if shapes[v, LENGTH] != length:
                    length = shapes[v, LENGTH]
                    whole_loop = t_start + 4 >= PADDING and t_start + 9 <= last
                    t_score = _score(text, t_start, no_gap, t, shapes, terms, tables) * whole_loop
                if t_score > 0:
                    score = t_score + _score(text, t_start - length, no_gap, v, shapes, terms, tables)
                    score += _score(text, no_gap, t_start + t_length - pairs, acceptor, shapes, terms, tables)
                    if score > right:
                        right, v_shape, end = score, v, t_start + t_length + pairs + 1
        if d_shape < 0 and v_shape < 0:
            continue
        total, arm_shape = left + _score(text, arm_start, no_gap, arm, shapes, terms, tables) + right, arm
        if max(left, right) - _BREAK_COST > total:  # the anticodon arm is broken, so only one side stands
            total, arm_shape = max(left, right) - _BREAK_COST, -1
            if left > right:
                v_shape, end = -1, arm_start
            else:
                d_shape, start = -1, arm_start + arm_length
        if total > best:
            total -= _bias(text, start, end)
        if total > best:
            best = total
            fit[ACCEPTOR], fit[D_ARM], fit[ANTICODON_ARM] = acceptor, d_shape, arm_shape
            fit[VARIABLE], fit[T_ARM] = v_shape, t if v_shape >= 0 else -1
            fit[KIND], fit[START], fit[END], fit[INTRON], fit[FRAGMENT] = STANDARD, start, end, 0, 1
            fit[SCORE] = fit[MERIT] = best
    return best > _AS_FRAGMENT


@kernel
def _lay_out(record: Bases, forward: Bases, reverse: Bases) -> None:
    size = len(record)
    for i in range(size):
        forward[np.uint64(PADDING + i)] = record[np.uint64(i)]
    for i in range(size):
        base = record[np.uint64(size - 1 - i)]
        reverse[np.uint64(PADDING + i)] = base ^ 3 if base < N else N
    for i in range(PADDING + size, 3 * PADDING + size):
        forward[i] = reverse[i] = N


@kernel
def _next_seed(text: Bases, strand_3: int, stop: int, seeds: NDArray[np.bool_]) -> int:
    """The first place from `strand_3` on that has a likely T-loop before it, or else `stop`."""
    word = 0
    for at in range(strand_3 - 8, stop):
        word = (word << 2 | text[np.uint64(at - 5)] & 3) & (4**9 - 1)
        if seeds[np.uint64(word)] and at >= strand_3:
            return at
    return stop


@kernel
def _search(
    bases: Bases, offsets: Indices, efforts: Bases, strands: int, parts: Ints, shapes: Ints, terms: Ints,
    tables: Ints, seeds: NDArray[np.bool_], texts: Bases, t_scores: Indices, d_memory: Indices,
    fits: Indices,
) -> int:  # fmt: skip
    """Fill `fits` with the best fit of each kind at each place that has a good one. Stops when full."""
    found = 0
    for record in range(len(efforts)):
        _lay_out(bases[offsets[record] : offsets[record + 1]], texts[0], texts[1])
        last = PADDING + offsets[record + 1] - offsets[record]
        stop = last - 7 + _OVERHANG
        effort = efforts[record]
        short = effort == EXHAUSTIVELY
        found_before, settled = found, False
        for attempt in range(len(parts) * strands):
            kind, reverse = attempt // strands, attempt % strands
            if settled or (kind == REDUCED and effort == AT_SEEDS):
                break
            if STANDARD < kind < IRREGULAR or (kind == IRREGULAR and not short):
                continue  # selenocysteine tRNAs are tried along with the standard kind
            seeded = not short and (kind == STANDARD or effort == REDUCED_AT_SEEDS)
            cost = _REVERSE_COST * reverse * short
            least = cost + (_IN_LONG_RECORD if seeded else _WITH_FLANKS)
            slack = _END_TO_END_SLACK * short
            text = texts[reverse]
            for i in range(len(d_memory)):
                d_memory[i, 0] = -1
            at = PADDING + 36
            while True:
                at = _next_seed(text, at + 1, stop, seeds) if seeded else at + 1
                if at >= stop:
                    break
                for tried in range(kind, IRREGULAR if kind == STANDARD else kind + 1):
                    strand_3 = at - (tried == SELENOCYSTEINE_9_4)  # its T-stem is a pair short
                    fit = fits[found]
                    if _fit_from(
                        text,
                        last,
                        strand_3,
                        tried,
                        least,
                        slack,
                        parts,
                        shapes,
                        terms,
                        tables,
                        t_scores,
                        d_memory,
                        fit,
                    ):
                        fit[RECORD], fit[REVERSE] = record, reverse
                        fit[MERIT] -= cost
                        spare = max(fit[START] - PADDING, last - fit[END])
                        settled |= short and fit[MERIT] >= _CERTAIN and spare < _ROOM_FOR_ANOTHER
                        found += 1
                        if found == len(fits):
                            return found
        if (
            short
            and found == found_before
            and _fit_fragment(texts[0], last, parts, shapes, terms, tables, fits[found])
        ):
            fits[found, RECORD], fits[found, REVERSE] = record, 0
            found += 1
            if found == len(fits):
                break
    return found


def search(bases: Bases, offsets: Indices, efforts: Bases, strands: int, profile: Profile) -> Indices:
    """Every good fit, overlapping ones included. START and END count from the 5′ end of the fit's strand."""
    texts = np.full((2, np.diff(offsets).max(initial=0) + 3 * PADDING), N, np.uint8)
    t_scores = np.empty(len(profile.shapes), np.int64)
    d_memory = np.empty((128, 2), np.int64)  # for recent starts of a D-arm: which, and its best score
    room = len(bases) // 16 + 16
    while True:
        fits = np.empty((room, FIT_SIZE), np.int64)
        found = _search(
            bases, offsets, efforts, strands, *profile[:4], profile.seeds, texts, t_scores, d_memory, fits
        )
        if found < room:
            fits = fits[:found]
            fits[:, [START, END]] -= PADDING
            return fits
        room *= 4
