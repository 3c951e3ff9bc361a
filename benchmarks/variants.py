"""`dihydro variants` against bcftools: the same sites as on a consensus genome, and a whole VCF's time."""

import gzip
import io
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from Bio import SeqIO

import dihydro
from benchmarks.common import COMMAND, SHARED, Row, best_time, distinct_trnas, peak_megabytes, quietly

YEAST = SHARED / "genomes/yeast/Saccharomyces_cerevisiae.R64-1-1.dna.toplevel.fa.gz"
HUMAN_TRNAS = SHARED / "inputs/trnas/hg38-mito-and-nuclear-tRNAs.fa"


class Variant(NamedTuple):
    chrom: str
    position: int
    ref: str
    alt: str

    @property
    def name(self) -> str:
        return f"{self.chrom}:{self.position}{self.ref}>{self.alt}"


class Agreement(NamedTuple):
    variants: int
    lost: int
    gained: int
    unfolded: int
    differing: list[str]
    # Substitutions after which a fresh search numbers the gene otherwise. `variants` keeps the numbering.
    renumbered: list[str]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        found = against_consensus(folder, seed=0)
        same = found.variants - found.unfolded - len(found.differing)
        counts = f"{same} agree ({found.lost} lost, {found.gained} gained), {found.unfolded} unfolded"
        agreement = Row(
            "200 variants in yeast's tRNA genes", counts, "bcftools consensus", met=not found.differing
        )
        return [agreement, *_whole_vcf(folder), _saturation(folder)]


def against_consensus(folder: Path, seed: int) -> Agreement:
    """One random substitution, insertion or deletion in each of 200 genes."""
    genome, plain = _yeast(folder)
    genes = dihydro.find_trnas(plain)
    variants = _random_variants(genome, genes, random.Random(seed))
    vcf = _write_vcf(folder / "some.vcf", genome, pl.DataFrame(variants, orient="row"))
    quietly("bcftools", "view", "-Oz", "-o", f"{vcf}.gz", vcf)
    quietly("bcftools", "index", f"{vcf}.gz")
    quietly("bcftools", "consensus", "-f", plain, "-o", folder / "consensus.fa", f"{vcf}.gz")
    before, after = (
        set(dihydro.predict(path).select("sequence_id", "position").rows())
        for path in (plain, folder / "consensus.fa")
    )

    table = dihydro.variants(plain, vcf=f"{vcf}.gz")
    unfolded = set(table.filter(effect="unfolded")["variant"])
    differing, renumbered, shifts = [], [], dict.fromkeys(genome, 0)
    mutated_genes = dihydro.find_trnas(folder / "consensus.fa")
    for variant in variants:
        expected = _expected(variant, shifts[variant.chrom], before, after)
        old = _numbering(genes, variant.chrom, variant.position)
        new = _numbering(mutated_genes, variant.chrom, variant.position + shifts[variant.chrom])
        if len(variant.ref) == len(variant.alt) and new and new != old:
            renumbered.append(variant.name)
        shifts[variant.chrom] += len(variant.alt) - len(variant.ref)
        own = table.filter(pl.col("effect").is_in(["lost", "gained"]), variant=variant.name)
        if variant.name not in unfolded and sorted(own.select("effect", "position").rows()) != expected:
            differing.append(variant.name)
    lost, gained = (len(table.filter(effect=effect)) for effect in ("lost", "gained"))
    return Agreement(len(variants), lost, gained, len(unfolded), differing, renumbered)


def _numbering(genes: pl.DataFrame, chrom: str, position: int) -> list[str]:
    there = genes.filter(pl.col("start") <= position, pl.col("end") >= position, sequence_id=chrom)
    return there["sprinzl"].to_list()


def _expected(variant: Variant, shift: int, before: set, after: set) -> list[tuple[str, int]]:
    """The calls among the bases that the variant takes out and puts in. An indel's first base stays."""
    chrom, position, ref, alt = variant
    kept = int(len(ref) != len(alt))
    lost = [("lost", at) for at in range(position + kept, position + len(ref)) if (chrom, at) in before]
    new = range(position + kept, position + len(alt))
    return sorted(lost + [("gained", position) for at in new if (chrom, at + shift) in after])


def _random_variants(genome: dict[str, str], genes: pl.DataFrame, rng: random.Random) -> list[Variant]:
    variants = []
    for row in sorted(rng.sample(range(len(genes)), 200)):
        chrom, start, end = genes.select("sequence_id", "start", "end").row(row)
        position, kind = (
            rng.randint(start, end - 3),
            rng.choice(["substitution"] * 2 + ["insertion", "deletion"]),
        )
        base, size = genome[chrom][position - 1], rng.choice([1, 1, 2, 3])
        if kind == "substitution":
            ref, alt = base, rng.choice("ACGT".replace(base, ""))
        elif kind == "insertion":
            ref, alt = base, base + "".join(rng.choices("ACGT", k=size))
        else:
            ref, alt = genome[chrom][position - 1 : position + size], base
        variants.append(Variant(chrom, position, ref, alt))
    return variants


def _yeast(folder: Path) -> tuple[dict[str, str], Path]:
    text = gzip.decompress(YEAST.read_bytes()).decode()
    (folder / "yeast.fa").write_text(text)
    return {each.id: str(each.seq) for each in SeqIO.parse(io.StringIO(text), "fasta")}, folder / "yeast.fa"


def _write_vcf(path: Path, genome: dict[str, str], variants: pl.DataFrame) -> Path:
    contigs = "".join(f"##contig=<ID={name},length={len(bases)}>\n" for name, bases in genome.items())
    rows = variants.select(
        "chrom", "position", pl.lit(".").alias("id"), "ref", "alt", a=50, b=pl.lit("."), c=pl.lit(".")
    )
    header = f"##fileformat=VCFv4.2\n{contigs}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    path.write_text(header + rows.write_csv(separator="\t", include_header=False))
    return path


def _whole_vcf(folder: Path) -> list[Row]:
    genome, plain = _yeast(folder)
    rng, parts = np.random.default_rng(0), []
    share = 5_000_000 / sum(map(len, genome.values()))
    for name, bases in genome.items():
        places = np.sort(rng.choice(len(bases), round(share * len(bases)), replace=False))
        ref = pl.Series(list(bases)).gather(places)
        alt = ref.replace(dict(zip("ACGT", "GTAC", strict=True)))
        parts.append(pl.DataFrame({"chrom": name, "position": places + 1, "ref": ref, "alt": alt}))
    vcf = _write_vcf(folder / "all.vcf", genome, pl.concat(parts))
    quietly("bcftools", "view", "-Oz", "-o", f"{vcf}.gz", vcf)

    command = [*COMMAND, "variants", plain, "--vcf", f"{vcf}.gz", "-o", folder / "out.tsv"]
    ours = best_time(lambda: quietly(*command), 2)
    predict = best_time(lambda: quietly(*COMMAND, "predict", plain, "-o", folder / "out.tsv"), 2)
    view = best_time(lambda: quietly("bcftools", "view", "-o", folder / "out.vcf", f"{vcf}.gz"), 2)
    allowed, megabytes = predict + 2 * view, peak_megabytes(*command)
    peers = f"predict {predict:.1f} s, bcftools view {view:.1f} s"
    return [
        Row("5 million variants", f"{ours:.1f} s", peers, "", f"≤ {allowed:.1f} s", ours <= allowed),
        Row("Its memory", f"{megabytes:.0f} MB", target="< 600 MB", met=megabytes < 600),
    ]


def _saturation(folder: Path) -> Row:
    trnas = distinct_trnas(folder / "distinct.fa", HUMAN_TRNAS, 10_000)
    ours = best_time(lambda: dihydro.variants(HUMAN_TRNAS, saturate=True), 3)
    predict = best_time(lambda: dihydro.predict(trnas), 3)
    peer = f"predict on 10,000 distinct tRNAs: {predict:.2f} s"
    return Row(
        "Saturate all human tRNAs",
        f"{ours:.2f} s",
        peer,
        f"{ours / predict:.1f}×",
        "< 10×",
        ours < 10 * predict,
    )
