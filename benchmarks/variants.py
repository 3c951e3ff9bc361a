"""`dihydro variants` against bcftools: the same calls as on a consensus genome, and a whole VCF's time."""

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
HUMAN_MITOCHONDRION = SHARED / "data/mitogenomes/Homo_sapiens_mitochondrion.gb"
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
        same = found.variants - len(found.differing)
        counts = f"{same} agree ({found.lost} lost, {found.gained} gained, {found.unfolded} unfolded)"
        agreement = Row(
            "200 variants in yeast's tRNA genes", counts, "bcftools consensus", met=not found.differing
        )
        return [agreement, *_whole_vcf(folder), _cohort(folder), _saturation(folder)]


def against_consensus(folder: Path, seed: int) -> Agreement:
    """One random substitution or indel in each of 200 genes: is it found, with how many D?"""
    genome, plain = _yeast(folder)
    # All are applied at once, and an organelle's genes are found with each other's help.
    genes = dihydro.find_trnas(plain).filter(lineage="eukaryote")
    variants = _random_variants(genome, genes, random.Random(seed))
    vcf = _write_vcf(folder / "some.vcf", genome, pl.DataFrame(variants, orient="row"))
    quietly("bcftools", "view", "-Oz", "-o", f"{vcf}.gz", vcf)
    quietly("bcftools", "index", f"{vcf}.gz")
    quietly("bcftools", "consensus", "-f", plain, "-o", folder / "consensus.fa", f"{vcf}.gz")
    noise = dihydro.load_model("default").noise
    before, after = (
        dihydro.predict(path, min_score=0.5 - noise) for path in (plain, folder / "consensus.fa")
    )
    mutated_genes = dihydro.find_trnas(folder / "consensus.fa").filter(status="gene")

    table = dihydro.variants(plain, vcf=f"{vcf}.gz")
    differing, renumbered, shifts = [], [], dict.fromkeys(genome, 0)
    for variant in variants:
        rows, moved = table.filter(variant=variant.name), variant.position + shifts[variant.chrom]
        old, new = (
            _gene_at(genes, variant.chrom, variant.position),
            _gene_at(mutated_genes, variant.chrom, moved),
        )
        if len(variant.ref) == len(variant.alt) and new and new["sprinzl"] != old["sprinzl"]:
            renumbered.append(variant.name)
        shifts[variant.chrom] += len(variant.alt) - len(variant.ref)
        scores = before.filter(gene=old["gene"])["score"]
        calls = _calls(scores) + _calls(rows["alt_score"]) - _calls(rows["ref_score"])
        in_doubt = ((scores - 0.5).abs() <= noise).sum()  # these may change their calls without a row
        agrees = not new or abs(calls - _calls(after.filter(gene=new["gene"])["score"])) <= in_doubt
        if not agrees or ("unfolded" in rows["effect"]) == bool(new):
            differing.append(variant.name)
    lost, gained, unfolded = (len(table.filter(effect=effect)) for effect in ("lost", "gained", "unfolded"))
    return Agreement(len(variants), lost, gained, unfolded, differing, renumbered)


def _gene_at(genes: pl.DataFrame, chrom: str, position: int) -> dict:
    """An indel at a gene's end may leave its place a few bases outside."""
    there = genes.filter(pl.col("start") <= position + 4, pl.col("end") >= position - 4, sequence_id=chrom)
    return there.row(0, named=True) if len(there) else {}


def _calls(scores: pl.Series) -> int:
    return int((scores >= 0.5).sum())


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


def write_cohort(path: Path, samples: int = 2500, sites: int = 10_000) -> Path:
    """Haploid genotypes with heteroplasmy on the human mitochondrial genome. Most alleles are rare."""
    bases, rng = str(SeqIO.read(HUMAN_MITOCHONDRION, "genbank").seq), np.random.default_rng(0)
    names = "\t".join(f"S{number}" for number in range(samples))
    with path.open("w") as file:
        file.write("##fileformat=VCFv4.2\n##contig=<ID=chrM,length=16569>\n")
        file.write('##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n')
        file.write('##FORMAT=<ID=AF,Number=A,Type=Float,Description="">\n')
        file.write(f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}\n")
        for at in np.sort(rng.choice(len(bases), sites, replace=False)):
            cells = np.where(rng.random(samples) < rng.beta(0.2, 20), "1:0.85", "0:0").tolist()
            fixed = ["chrM", str(at + 1), ".", bases[at], "C" if bases[at] == "T" else "T", ".", "PASS", "."]
            file.write("\t".join([*fixed, "GT:AF", *cells]) + "\n")
    return path


def _cohort(folder: Path) -> Row:
    vcf = write_cohort(folder / "cohort.vcf")
    ours = best_time(lambda: dihydro.variants(HUMAN_MITOCHONDRION, vcf=vcf, per_sample=True), 2)
    view = best_time(lambda: quietly("bcftools", "view", "-o", folder / "out.vcf", vcf), 2)
    peer = f"bcftools view: {view:.1f} s"
    return Row(
        "10,000 sites of 2,500 samples",
        f"{ours:.1f} s",
        peer,
        f"{ours / view:.1f}×",
        "≤ 2×",
        ours <= 2 * view,
    )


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
