"""Sequencing reads: cut tRNAs on either strand, and reads that hold no tRNA, beside ARAGORN."""

import gzip
import random
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from Bio.Seq import reverse_complement
from Bio.SeqIO.QualityIO import FastqGeneralIterator

import dihydro
from benchmarks.common import SHARED, Row, best_time, race_on_one_thread
from benchmarks.trna_accuracy import ECOLI, INPUTS, YEAST, Share, calls, fasta, labels_of, share_row
from dihydro.sequences import Batch
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import D_POSITIONS

READS = SHARED / "reads/mimseq_hek_1.subset.fastq.gz"
SHORTEST = 30
ERROR_RATE = 0.01
ADAPTER = "TGGAATTCTCGGGTGCCAAGGAACTCCAGTCACATCACGATCTCGTATGCC"  # of Illumina's small-RNA kit


def cytosolic_trnas() -> list[str]:
    """The distinct mature tRNAs of man and yeast."""
    files = [INPUTS / f"trnas/{name}-mito-and-nuclear-tRNAs.fa" for name in ("hg38", "sacCer")]
    named = {name: bases for path in files for name, bases in fasta(path).items() if "mito" not in name}
    return sorted({bases.replace("U", "T").removesuffix("CCA") + "CCA" for bases in named.values()})


def calls_kept(trnas: list[str], cuts: Iterable[slice], reverse: bool = False) -> list[Share]:
    """For each cut: of the whole molecules' calls in the part that it covers, how many the reads keep."""
    whole, shares = calls(trnas), []
    for cut in cuts:
        reads = [trna[cut] for trna in trnas]
        kept = every = 0
        found = calls(map(reverse_complement, reads) if reverse else reads)
        for trna, expected, called in zip(trnas, whole, found, strict=True):
            covered = range(1, len(trna) + 1)[cut]  # the molecule's position of each base of the read
            covered = covered[::-1] if reverse else covered
            kept += len(expected & {covered[position - 1] for position in called})
            every += len(expected & set(covered))
        shares.append((kept, every))
    return shares


def every_cut(step: int = 1) -> list[slice]:
    """The first so many bases, and the last so many."""
    sizes = range(SHORTEST, 76, step)
    return [*(slice(size) for size in sizes), *(slice(-size, None) for size in sizes)]


def sites_numbered(trnas: list[str], cuts: Iterable[slice]) -> list[Share]:
    """For each cut: the covered uridines at D positions that keep the whole molecule's number."""
    whole, shares = labels_of(trnas), []
    for cut in cuts:
        same = [
            label == expected
            for trna, labels, of_read in zip(
                trnas, whole, labels_of([trna[cut] for trna in trnas]), strict=True
            )
            for base, expected, label in zip(trna[cut], labels[cut], of_read, strict=True)
            if base == "T" and expected in D_POSITIONS
        ]
        shares.append((sum(same), len(same)))
    return shares


def worst(shares: list[Share]) -> Share:
    return min(shares, key=lambda share: share[0] / share[1])


def halves(trnas: list[str]) -> Share:
    """The first 30 to 40 bases of each tRNA, as a small-RNA run reads them before trimming."""
    reads = [(trna[:size] + ADAPTER)[:76] for trna in trnas for size in range(SHORTEST, 41)]
    return len(set(find_cloverleaves(Batch.of(reads)).records)), len(reads)


def sequenced_reads() -> list[str]:
    """Of a run on human tRNAs."""
    with gzip.open(READS, "rt") as file:
        return [bases for _, bases, _ in FastqGeneralIterator(file)]


def with_errors(reads: list[str], rng: np.random.Generator) -> list[str]:
    """The reads, with each base changed to another at `ERROR_RATE`."""
    text = np.frombuffer("\n".join(reads).encode(), np.uint8).copy()
    letters = np.frombuffer(b"ACGT", np.uint8)
    errors = np.flatnonzero((rng.random(len(text)) < ERROR_RATE) & np.isin(text, letters))
    text[errors] = letters[(letters.searchsorted(text[errors]) + rng.integers(1, 4, len(errors))) % 4]
    return text.tobytes().decode().split("\n")


def real_reads() -> Share:
    """The reads of a tRNA sequencing run in which a tRNA or fragment is found."""
    reads = [bases for bases in sequenced_reads() if len(bases) >= SHORTEST]
    return len(set(find_cloverleaves(Batch.of(reads)).records)), len(reads)


def random_reads(count: int, gc: float, size: int = 100) -> list[str]:
    chances = np.array([1 - gc, gc, gc, 1 - gc]) / 2
    text = np.random.default_rng(0).choice(np.frombuffer(b"ACGT", np.uint8), count * size, p=chances)
    return text.view(f"S{size}").astype(str).tolist()


def reads_between_genes(genome: Path, count: int, size: int = 100) -> list[str]:
    """Reads from a genome that touch none of its tRNAs."""
    records = fasta(genome)
    genes = dihydro.find_trnas(genome).select("sequence_id", "start", "end")
    stretches = []
    for name, bases in records.items():
        bounds = genes.filter(pl.col("sequence_id") == name).drop("sequence_id").to_numpy().ravel()
        edges = [0, *bounds, len(bases)]
        stretches += [bases[a : b - 1] for a, b in zip(edges[::2], edges[1::2], strict=True)]
    every = [stretch[at : at + size] for stretch in stretches for at in range(0, len(stretch) - size, 7)]
    return random.Random(0).sample(every, min(count, len(every)))


def called_per_million(reads: list[str]) -> float:
    return 1e6 * dihydro.predict(reads)["sequence_id"].n_unique() / len(reads)


def _speed(size: int, target: float) -> list[Row]:
    import pyaragorn

    reads, finder = random_reads(100_000, 0.5, size), pyaragorn.RNAFinder(11, tmrna=False)
    encoded = [read.encode() for read in reads]
    theirs = best_time(lambda: [finder.find_rna(read) for read in encoded], 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reads.fq")
        path.write_text("".join(f"@r{i}\n{read}\n+\n{'I' * size}\n" for i, read in enumerate(reads)))
        work, ours = f"Predict on {size}-nt reads with no tRNA", partial(dihydro.predict, path)
        return race_on_one_thread(work, len(reads), "reads", ours, "pyaragorn", theirs, target)


def speed() -> list[Row]:
    return [*_speed(100, 3), *_speed(50, 2), *_speed(76, 2), *_speed(150, 2)]


def run() -> list[Row]:
    return [*accuracy(), *speed()]


def accuracy() -> list[Row]:
    trnas = cytosolic_trnas()
    rows = []
    for work, reverse in [("Calls kept", False), ("Calls kept on the reverse strand", True)]:
        shares = calls_kept(trnas, every_cut(), reverse)
        rows.append(share_row(f"{work}, over all cuts from 30 nt up", tuple(np.sum(shares, axis=0)), 0.95))
        rows.append(share_row(f"{work}, at the worst cut", worst(shares), 0.95))
    # A read that begins inside the D-loop cannot show where that loop starts, so this has no target.
    numbered = sites_numbered(trnas, every_cut())
    for cuts, share in [("over all cuts", np.sum(numbered, axis=0)), ("at the worst cut", worst(numbered))]:
        rows.append(Row(f"Uridines at D positions that keep their number, {cuts}", "{} of {}".format(*share)))
    rows.append(Row("5′ halves found before an adapter, in 76-nt reads", "{} of {}".format(*halves(trnas))))
    rows.append(
        Row("Reads of a tRNA run, from 30 nt up, with a tRNA found", "{} of {}".format(*real_reads()))
    )
    sources = {f"random, 100 nt, {gc:.0%} GC": random_reads(10**6, gc) for gc in (0.3, 0.5, 0.7)}
    sources |= {f"random, {size} nt": random_reads(10**6, 0.5, size) for size in (50, 76)}
    sources["E. coli"] = reads_between_genes(INPUTS / f"{ECOLI}.fna.gz", 10**6)
    sources["yeast"] = reads_between_genes(next(YEAST.glob("*.fa.gz")), 10**6)
    for source, reads in sources.items():
        rate = called_per_million(reads)
        work, result = f"Reads with no tRNA that get a call: {source}", f"{rate:.0f} in a million"
        rows.append(Row(work, result, target="≤ 20", met=rate <= 20))
    return rows
