"""The table of organisms at scale, and what a genome's own Dus genes add to the calls."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import dihydro
from benchmarks.common import COMMAND, SHARED, THREADS, Row, peak_megabytes
from dihydro.training.datasets import BENCHMARK, MORE_DATA, load_data
from dihydro.training.datasets.export import as_table
from dihydro.training.splits.groups import genera

GTDB = sorted((SHARED / "data/gtdb-trna").glob("???.gz"))
SMALL_GENOME = SHARED / "genomes/prokaryotes/Mycoplasma_genitalium.fa.gz"
# The species that have both a map of D and a genome, by the start of their names in the maps.
GENOMES = {
    "Escherichia coli": "inputs/ecoli/GCF_000005845.2_ASM584v2_genomic.fna.gz",
    "Salmonella": "genomes/prokaryotes/Salmonella_enterica.fa.gz",
    "Bacillus subtilis": "genomes/prokaryotes/Bacillus_subtilis.fa.gz",
    "Staphylococcus epidermidis": "genomes/prokaryotes/Staphylococcus_epidermidis.fa.gz",
    "Mycoplasma mycoides": "genomes/mycoplasma/GCF_000023685.1.gbff",
}


def seconds_and_megabytes(*words: object) -> tuple[float, float]:
    start = time.perf_counter()
    megabytes = peak_megabytes(*COMMAND, *words, "--threads", THREADS)
    return time.perf_counter() - start, megabytes


def tree_of_life() -> Iterator[Row]:
    alone, _ = seconds_and_megabytes("predict", *GTDB, "--lineage", "each")
    ours, megabytes = seconds_and_megabytes("organisms", *GTDB, "--organism-from", ".+")
    work, peer = "organisms on the 24,706 of GTDB", f"predict --lineage each: {alone:.0f} s"
    yield Row(work, f"{ours:.0f} s", peer, f"{ours / alone:.2f}× the time", "≤ 2×", ours <= 2 * alone)
    yield Row("Its memory", f"{megabytes:.0f} MB", target="< 1,000 MB", met=megabytes < 1000)


def many_files() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "genomes.txt")
        for count in 1_000, 10_000:
            listing.write_text(f"{SMALL_GENOME}\n" * count)
            seconds, megabytes = seconds_and_megabytes("organisms", "--inputs-from", listing)
            yield Row(f"organisms on {count:,} genomes of 580 kb", f"{seconds:.0f} s and {megabytes:.0f} MB")


def wrong_calls(maps: pl.DataFrame, sites: pl.DataFrame) -> str:
    """The false and the missed calls in the mapped tRNAs."""
    mapped = {(name, at) for name, positions in maps["id", "d_positions"].rows() for at in positions}
    called = set(sites["sequence_id", "position"].rows())
    return f"{len(called - mapped)} false, {len(mapped - called)} missed of {len(mapped)}"


def with_and_without_genes() -> Iterator[Row]:
    """The mapped tRNAs of each species, scored by a model that saw nothing of its genus."""
    data, every_map = load_data([BENCHMARK, *MORE_DATA]), as_table(load_data(BENCHMARK))
    for species, path in GENOMES.items():
        genus = species.split()[0].lower()
        model = dihydro.train(data.subset(~np.isin(genera(data), genus)), "trna")
        maps = every_map.filter(pl.col("species").str.starts_with(species))
        trnas = dict(maps["id", "sequence"].rows())
        (row,) = dihydro.organisms(SHARED / path, model=model).to_dicts()
        enzymes = [name for name in ("DusA", "DusB", "DusC") if row[name] == "found"]
        guessed, known = (dihydro.predict(trnas, model=model, enzymes=given) for given in (None, enzymes))
        work = f"{species}, {len(maps)} tRNAs, with {' and '.join(enzymes)} from its genome"
        alone = dihydro.predict(trnas, model=model, lineage="each")
        without = f"Guessed: {wrong_calls(maps, guessed)}. Each alone: {wrong_calls(maps, alone)}"
        yield Row(work, wrong_calls(maps, known), without)


def run() -> Iterator[Row]:
    yield from with_and_without_genes()
    yield from tree_of_life()
    yield from many_files()
