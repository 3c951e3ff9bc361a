"""Whether sets of tRNAs, genomes and reads are taken for the right lineage, and what calls follow from it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from Bio import SeqIO

import dihydro
from benchmarks.common import SHARED, Row
from benchmarks.organelles import HUMAN, MITOGENOMES
from benchmarks.reads import READS
from benchmarks.trna_accuracy import ECOLI, INPUTS, YEAST, Share, fasta, share_row
from dihydro.models.protocol import Model
from dihydro.training.datasets import BENCHMARK, MORE_DATA, load_data
from dihydro.training.datasets.export import as_table
from dihydro.training.datasets.genes import GENE_SETS, trna_genes
from dihydro.training.datasets.gtdb import gtdb_genes
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.splits.groups import genera

SETS = {
    "hg38-mito-and-nuclear-tRNAs.fa": ("Homo sapiens", "eukaryote"),
    "mm39-mature-tRNAs.fa": ("Mus musculus", "eukaryote"),
    "sacCer-mito-and-nuclear-tRNAs.fa": ("Saccharomyces cerevisiae", "eukaryote"),
    "ecoliK12MG1655-tRNAs.fa": ("Escherichia coli", "bacteria"),
    "baciSubt2-mature-tRNAs.fa": ("Bacillus subtilis", "bacteria"),
}
GTDB_FOLDS = 5
ORGANELLES = ("mitochondrion", "plastid")
HUMAN_MITOCHONDRIAL_D = [3250, 4381, 5711]  # Suzuki et al., Nat Commun 2020, 11:4269


class Sample(NamedTuple):
    """One input, and the truth about it."""

    kind: str  # "set", "genome" or "mitogenome"
    species: str
    lineage: str  # of every record but those whose name starts with "mito"
    records: dict[str, str]

    @property
    def genus(self) -> str:
        return self.species.split()[0].lower()


def bare(path: Path) -> dict[str, str]:
    """A GenBank file's bases, with nothing that says what they are."""
    return {f"record{at}": str(record.seq) for at, record in enumerate(SeqIO.parse(path, "genbank"))}


def samples() -> Iterator[Sample]:
    for name, (species, lineage) in SETS.items():
        yield Sample("set", species, lineage, fasta(INPUTS / "trnas" / name))
    genes = trna_genes()
    for name, (species, lineage) in GENE_SETS.items():
        if lineage in ORGANELLES:
            continue
        if name.endswith(".fa"):
            yield Sample("set", species, lineage, fasta(SHARED / "data/trna-genes" / name))
        else:
            rows = [at for at, found in enumerate(genes.species) if found == species]
            yield Sample("set", species, lineage, {str(at): genes.sequences[at] for at in rows})
    genomes = SHARED / "genomes"
    yield Sample("genome", "Saccharomyces cerevisiae", "eukaryote", fasta(next(YEAST.glob("*.fa.gz"))))
    yield Sample("genome", "Escherichia coli", "bacteria", fasta(INPUTS / f"{ECOLI}.fna.gz"))
    yield Sample("genome", "Mycoplasma mycoides", "bacteria", bare(next(genomes.glob("mycoplasma/*"))))
    yield Sample("genome", "Arabidopsis thaliana", "plastid", bare(genomes / "plastids/NC_000932.gb"))
    yield Sample("genome", "Nicotiana tabacum", "plastid", bare(genomes / "plastids/NC_001879.gbk"))
    for path in sorted(MITOGENOMES.glob("*.gb")):
        yield Sample("mitogenome", " ".join(path.stem.split("_")[:2]), "mitochondrion", bare(path))


def models_without(every: list[Sample]) -> dict[str, Model]:
    """For each genus, the default recipe trained on nothing from it.

    To save fits, each also goes without a few of the genera that have only a mitogenome.
    """
    data = load_data([BENCHMARK, *MORE_DATA])
    main = sorted({sample.genus for sample in every if sample.kind != "mitogenome"})
    others = sorted({sample.genus for sample in every} - set(main))
    models: dict[str, Model] = {}
    for at, genus in enumerate(main):
        left_out = [genus, *others[at :: len(main)]]
        models |= dict.fromkeys(
            left_out, dihydro.train(data.subset(~np.isin(genera(data), left_out)), "trna")
        )
    return models


def lineages(source: object, model: Model | str = "default", lineage: str = "auto") -> pl.DataFrame:
    """A row for each tRNA that is no pseudogene."""
    sites = dihydro.predict(source, model=model, lineage=lineage, min_score=1e-9)
    inside = sites.filter(pl.col("gene").is_not_null() & (pl.col("context") != "pseudogene"))
    return inside.unique(["sequence_id", "gene"]).select("sequence_id", "lineage")


def right(sample: Sample, model: Model | str, lineage: str = "auto", mito: bool = False) -> Share:
    """Among the records that are named as mitochondrial, or else among the others."""
    found = lineages(sample.records, model, lineage)
    found = found.filter(pl.col("sequence_id").str.contains("^[Mm]ito") == mito)
    return int((found["lineage"] == ("mitochondrion" if mito else sample.lineage)).sum()), len(found)


def foreign_reads(model: Model | str) -> Share:
    found = lineages(READS, model)["lineage"]
    return int(found.is_in(["bacteria", "archaea", "plastid"]).sum()), len(found)


def held_out_rows(every: list[Sample], models: dict[str, Model]) -> Iterator[Row]:
    for sample in every:
        model, name = models[sample.genus], f"{sample.species}, genus held out"
        if sample.kind == "set":
            yield share_row(f"Right lineage as a file: {name}", right(sample, model), 0.995)
            yield share_row(f"Right lineage under each: {name}", right(sample, model, "each"), 0.97)
        elif sample.kind == "genome":
            yield share_row(f"Right lineage in the genome: {name}", right(sample, model), 1)
        if any(record.lower().startswith("mito") for record in sample.records):
            work = f"The mitochondrial tRNAs in that {sample.kind}, read as one file"
            yield Row(work, "{} of {}".format(*right(sample, model, mito=True)))
    shares = [right(sample, models[sample.genus]) for sample in every if sample.kind == "mitogenome"]
    yield share_row(
        f"Right lineage in {len(shares)} mitogenomes, genus held out", tuple(np.sum(shares, 0)), 1
    )
    work = "Human reads taken for bacterial, archaeal or plastid, genus held out"
    yield share_row(work, foreign_reads(models["homo"]), 0.01, below=True)


def gtdb_held_out(fit: Callable[[Dataset], Model], folds: Iterable[int]) -> tuple[Share, Share, Share]:
    """In a genome of each order: right lineages as a file and alone, and archaea with no mistaken call.

    Each fold learns from nothing of a fifth of the orders, in any of its data sets.
    """
    genes, data = gtdb_genes(), load_data([BENCHMARK, *MORE_DATA])
    genes = genes.with_columns(fold=pl.col("order").rank("dense") % GTDB_FOLDS)
    whole = (
        genes.filter(pl.len().over("accession") >= 25).select("accession", "order").unique().sort("accession")
    )
    drawn = whole[np.random.RandomState(0).permutation(len(whole))].unique("order", keep="first")
    tested = genes.join(drawn, "accession", "semi")
    genus_of = np.array([species.split()[0] for species in data.species])
    counts = np.zeros((3, 2), np.int64)
    for fold in folds:
        held_out = genes.filter(fold=fold)["genus"].unique()
        # GTDB splits some genera, as in Bacillus_A, and the other data sets do not.
        model = fit(data.subset(~np.isin(genus_of, [*held_out, *held_out.str.replace("_.*", "")])))
        genomes = tested.filter(fold=fold).with_row_index("id").with_columns(pl.col("id").cast(pl.String))
        source = genomes.select("id", "sequence", species="accession")
        for row, option in enumerate(["auto", "each"]):
            found = lineages(source, model, option).join(genomes, left_on="sequence_id", right_on="id")
            counts[row] += (found["lineage"] == found["domain"].str.to_lowercase()).sum(), len(found)
        archaea = source.filter(genomes["domain"] == "Archaea")
        total = archaea["species"].n_unique()
        # Other calls are not counted, since one fold goes without the maps that show archaea to lack D.
        mistaken = dihydro.predict(archaea, model=model).filter(pl.col("lineage") != "archaea")
        counts[2] += total - mistaken["organism"].n_unique(), total
    as_file, alone, uncalled = map(tuple, counts.tolist())
    return as_file, alone, uncalled


def gtdb_rows() -> Iterator[Row]:
    as_file, alone, uncalled = gtdb_held_out(lambda data: dihydro.train(data, "trna"), range(GTDB_FOLDS))
    yield share_row("Right lineage as a file: GTDB, order held out", as_file, 0.997)
    yield share_row("Right lineage under each: GTDB, order held out", alone, 0.97)
    yield Row("Archaea with no call from a wrong lineage: GTDB, order held out", "{} of {}".format(*uncalled))


def differing_calls(parts: list[list[str]]) -> list[int]:
    """How many calls differ between one nameless file and a file for each part: pooled, and `each`."""

    def calls(sequences: list[str], lineage: str = "auto") -> np.ndarray:
        return (dihydro.predict(sequences, lineage=lineage, all_sites=True)["score"] >= 0.5).to_numpy()

    apart = np.concatenate([calls(part) for part in parts])
    joined = [sequence for part in parts for sequence in part]
    return [int((calls(joined, lineage) != apart).sum()) for lineage in ("auto", "each")]


def mixtures() -> Iterator[tuple[str, list[list[str]]]]:
    sets = {species: list(fasta(INPUTS / "trnas" / name).values()) for name, (species, _) in SETS.items()}
    for first, second in combinations(sets, 2):
        yield f"{first} and {second}", [sets[first], sets[second]]
    mapped = as_table(load_data(BENCHMARK))
    for name, table in [("whole-trna", mapped), ("its tRNA-Phe", mapped.filter(amino_acid="Phe"))]:
        yield name, table.group_by("species", maintain_order=True).agg("sequence")["sequence"].to_list()


def mixture_rows() -> Iterator[Row]:
    for name, parts in mixtures():
        pooled, alone = differing_calls(parts)
        work = f"Calls unlike a file for each species: {name}"
        yield Row(work, str(pooled), target=f"≤ {alone}, as under each", met=pooled <= alone)


def _called(path: Path) -> list[str]:
    return dihydro.predict(path)["sprinzl"].to_list()


def metagenome(every: list[Sample]) -> Share:
    """Genomes cut into 20-kb contigs, and all put in one file: the tRNAs that get their own lineage."""
    size, contigs = 20_000, {}
    chosen = [sample for sample in every if sample.kind == "genome" or "Homo" in sample.species]
    for number, sample in enumerate(sample for sample in chosen if sample.kind != "set"):
        for name, bases in sample.records.items():
            lineage = "mitochondrion" if name == "Mito" else sample.lineage
            for at in range(0, len(bases), size):
                contigs[f"{lineage}:{number}:{name}:{at}"] = bases[at : at + size]
    found = lineages(contigs)
    return int(found["sequence_id"].str.starts_with(found["lineage"]).sum()), len(found)


def bundled_rows(every: list[Sample]) -> Iterator[Row]:
    def row(work: str, found: object, wanted: object) -> Row:
        return Row(f"Bundled model: {work}", str(found), target=str(wanted), met=found == wanted)

    shares = [right(sample, "default") for sample in every if sample.kind != "set"]
    yield share_row("Bundled model: right lineage in all genomes", tuple(np.sum(shares, axis=0)), 1)
    yield share_row("Bundled model: right lineage in a file of their contigs", metagenome(every), 0.97)
    yield share_row(
        "Bundled model: human reads taken for foreign", foreign_reads("default"), 0.01, below=True
    )
    alone = _called(SHARED / "cases/human_AlaAGC2.fa")
    yield row("human Ala-AGC-2 alone gets D16 and D20", {"16", "20"} <= set(alone), True)
    yield row("D16 in B. subtilis", _called(INPUTS / "trnas/baciSubt2-mature-tRNAs.fa").count("16"), 0)
    mapped = pl.read_csv(SHARED / "reference/whole-trna.tsv", separator="\t")
    sixteens = _called(INPUTS / "trnas/ecoliK12MG1655-tRNAs.fa").count("16")
    yield Row("Bundled model: D16 in E. coli", str(sixteens), target="> 0", met=sixteens > 0)
    human = dihydro.predict(bare(HUMAN))["position"]
    yield row("D in human mitochondrial DNA", sorted(human), HUMAN_MITOCHONDRIAL_D)
    haloferax = mapped.filter(pl.col("species").str.starts_with("Haloferax"))["sequence"].to_list()
    yield row("calls in Haloferax", len(dihydro.predict(haloferax)), 0)


def run() -> Iterator[Row]:
    every = list(samples())
    yield from bundled_rows(every)
    yield from mixture_rows()
    yield from gtdb_rows()
    yield from held_out_rows(every, models_without(every))
