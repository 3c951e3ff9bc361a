"""Every encoder: its features' names and how they are computed. A new encoder needs only this file."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from dihydro.errors import UsageError
from dihydro.features import moments, motifs
from dihydro.features.sums import Doubles
from dihydro.features.windows import Block, Features, count_codes, kmer_names
from dihydro.kernels import kernel
from dihydro.sequences import Bases, Indices, N, decode


class Encoder(NamedTuple):
    """A family of features.

    `names(window)` lists them, without the encoder's own name in front. `fill(block, wanted, out)` writes
    those with the ascending indices `wanted` to the rows of `out`, one column for each window.
    """

    window: int  # the length in the encoder's paper
    names: Callable[[int], list[str]]
    fill: Callable[[Block, Indices, Features], None]


# Values of A, C, G and U.
CHEMISTRY = {"ring": (1, 0, 1, 0), "amino": (1, 1, 0, 0), "weak": (1, 0, 0, 1)}
EIIP = (0.1260, 0.1340, 0.0806, 0.1335)

# Enthalpy (kcal/mol), entropy (cal/mol/K) and free energy at 37 °C (kcal/mol) of Watson-Crick stacks, from
# Xia et al., Biochemistry 1998, 37:14719. A dinucleotide and its reverse complement are the same stack.
STACKS = {
    "AA UU": (-6.82, -19.0, -0.93),
    "AC GU": (-11.40, -29.5, -2.24),
    "AG CU": (-10.48, -27.1, -2.08),
    "AU": (-9.38, -26.7, -1.10),
    "CA UG": (-10.44, -26.9, -2.11),
    "CC GG": (-13.39, -32.7, -3.26),
    "CG": (-10.64, -26.7, -2.36),
    "GA UC": (-12.44, -32.5, -2.35),
    "GC": (-14.88, -36.9, -3.42),
    "UA": (-7.69, -20.5, -1.33),
}
# Our choice, for want of the authors': the lags add to the frequencies without swamping them.
PSEDNC_LAGS = 4
PSEDNC_WEIGHT = 0.1


def _by_position(window: int, k: int, values: Mapping[str, Sequence[float]]) -> Encoder:
    """Make an encoder that gives, at each position, the `values` of the k-mer that starts there."""
    table = np.array([[*row, 0] for row in values.values()], np.float32)

    def names(length: int) -> list[str]:
        return [f"{p}_{name}".rstrip("_") for p in range(1, length - k + 2) for name in values]

    def fill(block: Block, wanted: Indices, out: Features) -> None:
        _look_up(block.kmers(k), table, wanted, out)

    return Encoder(window, names, fill)


def _one_hot(k: int) -> Encoder:
    return _by_position(41, k, dict(zip(kmer_names(k), np.eye(4**k).tolist(), strict=True)))


def _cpnd() -> Encoder:
    values = {**CHEMISTRY, "density": (0, 0, 0, 0)}  # density is no property of a base: `fill` adds it
    chemistry = _by_position(23, 1, values)

    def fill(block: Block, wanted: Indices, out: Features) -> None:
        chemistry.fill(block, wanted, out)
        positions, kinds = np.divmod(wanted, len(values))
        rows = np.flatnonzero(kinds == list(values).index("density"))
        _densities(block.bases, positions[rows], rows, np.zeros((N + 1, block.size), np.float32), out)

    return Encoder(23, chemistry.names, fill)


def _composition(k: int, values: Sequence[float] | None = None) -> Encoder:
    """The frequency of each k-mer, times the sum of its bases' `values` if those are given."""
    factors = np.array([sum(kmer) for kmer in product(values, repeat=k)]) if values else np.ones(4**k)

    def fill(block: Block, wanted: Indices, out: Features) -> None:
        kmers = block.kmers(k)
        count_codes(kmers, wanted, factors / max(len(kmers), 1), out)

    return Encoder(23, lambda _: kmer_names(k), fill)


def _for_each_k(names: Callable[[int], list[str]], compute: Callable[[Block, int], Features]) -> Encoder:
    """One of DHU-Pred's blocks: the same features of 1-mers, 2-mers and 3-mers."""
    starts = np.cumsum([0, *(len(names(k)) for k in (1, 2, 3))])

    def fill(block: Block, wanted: Indices, out: Features) -> None:
        cuts = wanted.searchsorted(starts)
        for k in (1, 2, 3):
            rows = slice(cuts[k - 1], cuts[k])
            if len(wanted[rows]):  # "clip" lets NumPy write straight to `out`
                compute(block, k).take(wanted[rows] - starts[k - 1], axis=0, out=out[rows], mode="clip")

    return Encoder(41, lambda _: [name for k in (1, 2, 3) for name in names(k)], fill)


def _moment_names(k: int) -> list[str]:
    return [f"k{k}_{name}" for name in moments.NAMES]


def _psednc() -> Encoder:
    by_name = {name: values for names, values in STACKS.items() for name in names.split()}
    properties = np.array([by_name[name] for name in kmer_names(2)])
    standard = (properties - properties.mean(axis=0)) / properties.std(axis=0)
    unlikeness = np.pad(((standard[:, None] - standard) ** 2).mean(axis=2), (0, 1))
    names = kmer_names(2) + [f"lag{lag}" for lag in range(1, PSEDNC_LAGS + 1)]

    def fill(block: Block, wanted: Indices, out: Features) -> None:
        pairs = block.kmers(2)
        terms = np.zeros((len(names), block.size))
        frequencies, lags = terms[:-PSEDNC_LAGS], terms[-PSEDNC_LAGS:]
        frequencies[:] = block.counts(2) / np.float64(max(len(pairs), 1))
        _correlations(pairs, unlikeness, lags)
        lags *= PSEDNC_WEIGHT
        out[:] = terms[wanted] / (1 + sum(lags))

    return Encoder(41, lambda _: names, fill)


def _structure() -> Encoder:
    names = [f"{base}_{''.join(states)}" for base in "ACGU" for states in product("up", repeat=3)]

    def fill(block: Block, wanted: Indices, out: Features) -> None:
        paired = _fold(block) != ord(".")
        before, middle, after = paired[:-2], paired[1:-1], paired[2:]
        codes = block.bases[1:-1] * 8 + before * 4 + middle * 2 + after  # the place in `names`
        for row, code in enumerate(wanted):
            out[row] = (codes == code).sum(axis=0) / max(len(codes), 1)

    return Encoder(41, lambda _: names, fill)


def _fold(block: Block) -> Bases:
    """Each window's minimum-free-energy structure, as the bytes of its dot-bracket string."""
    try:
        import RNA
    except ImportError:
        raise UsageError(
            "the encoder 'structure' folds RNA with ViennaRNA, which is not installed: "
            "run pip install ViennaRNA"
        ) from None
    folds = "".join(RNA.fold(decode(window))[0] for window in block.bases.T)
    return np.frombuffer(folds.encode(), np.uint8).reshape(block.size, block.length).T


ENCODERS: dict[str, Encoder] = {
    "cpnd": _cpnd(),
    "eiip": _by_position(23, 1, {"": EIIP}),
    "pseeiip": _composition(3, EIIP),
    "nac": _composition(1),
    "dnc": _composition(2),
    "tnc": _composition(3),
    "moments": _for_each_k(_moment_names, moments.sequence_moments),
    "frequency": _for_each_k(kmer_names, Block.counts),
    "prim": _for_each_k(_moment_names, partial(moments.incidence_moments, reverse=False)),
    "aapiv": _for_each_k(kmer_names, Block.position_sums),
    "rprim": _for_each_k(_moment_names, partial(moments.incidence_moments, reverse=True)),
    "raapiv": _for_each_k(kmer_names, Block.reverse_position_sums),
    "ncp": _by_position(41, 1, CHEMISTRY),
    "psednc": _psednc(),
    "structure": _structure(),
    "onehot": _one_hot(1),
    "dinucleotide-onehot": _one_hot(2),
    "core": Encoder(41, lambda _: motifs.CORE_NAMES, motifs.core),
    "thirds": Encoder(41, lambda _: motifs.THIRDS_NAMES, motifs.thirds),
    "codons": Encoder(41, lambda _: motifs.CODON_NAMES, motifs.codons),
    "gaps": Encoder(41, lambda _: motifs.GAP_NAMES, motifs.gaps),
}

SETS = {
    "irnad-xgboost": ("cpnd", "eiip", "pseeiip", "nac", "dnc", "tnc"),
    "dhu-pred": ("moments", "frequency", "prim", "aapiv", "rprim", "raapiv"),
}


@kernel
def _look_up(kmers: Bases, table: Features, wanted: Indices, out: Features) -> None:
    for row in range(len(wanted)):
        position, value = np.uint64(wanted[row] // len(table)), np.uint64(wanted[row] % len(table))
        for site in range(out.shape[1]):
            out[row, site] = table[value, kmers[position, site]]


@kernel
def _densities(bases: Bases, positions: Indices, rows: Indices, seen: Features, out: Features) -> None:
    counted = 0
    for i in range(len(rows)):
        position, row = positions[i], rows[i]
        while counted <= position:
            for site in range(out.shape[1]):
                seen[bases[counted, site], site] += np.float32(1)
            counted += 1
        for site in range(out.shape[1]):
            base = bases[position, site]
            out[row, site] = seen[base, site] if base < N else np.float32(0)
        for site in range(out.shape[1]):
            out[row, site] /= np.float32(counted)


@kernel
def _correlations(pairs: Bases, unlikeness: Doubles, out: Doubles) -> None:
    for row in range(len(out)):
        terms = len(pairs) - row - 1
        for position in range(terms):
            for site in range(out.shape[1]):
                out[row, site] += unlikeness[pairs[position, site], pairs[position + row + 1, site]]
        for site in range(out.shape[1]):
            out[row, site] /= max(terms, 1)
