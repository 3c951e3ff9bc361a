"""How well tRNAs are found and numbered, and how calls survive flanks and cuts."""

import gzip
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from Bio.Seq import reverse_complement
from Bio.SeqIO.FastaIO import SimpleFastaParser
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

import dihydro
from benchmarks.common import SHARED, Row
from dihydro.sequences import Batch
from dihydro.training.profile_estimation import estimate_parameters
from dihydro.training.profile_estimation.sources import read_alignment, read_animal_genes
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.profile import build_profile
from dihydro.trna.search import Scoring
from dihydro.trna.sprinzl import INTRON, LABELS

INPUTS = SHARED / "inputs"
ECOLI = "ecoli/GCF_000005845.2_ASM584v2_genomic"
YEAST_CDS = INPUTS / "yeast/Saccharomyces_cerevisiae.R64-1-1.cds.all.fa.gz"
YEAST = SHARED / "genomes/yeast"

Share = tuple[int, int]


def fasta(path: Path) -> dict[str, str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        return {title.split()[0]: bases.upper() for title, bases in SimpleFastaParser(file)}


def whole_trnas() -> pl.DataFrame:
    return pl.read_csv(SHARED / "reference/whole-trna.tsv", separator="\t")


def random_bases(rng: random.Random, count: int) -> str:
    return "".join(rng.choices("ACGT", k=count))


def calls(sequences: Iterable[str], **options: object) -> list[set[int]]:
    """The called positions of each sequence."""
    named = {str(i): sequence for i, sequence in enumerate(sequences)}
    found = defaultdict(set)
    for name, position in dihydro.predict(named, **options).select("sequence_id", "position").rows():
        found[name].add(position)
    return [found[name] for name in named]


def numbering(held_out: bool) -> dict[bool, Share]:
    """Bases numbered as MODOMICS does, inside mitochondria and outside.

    With `held_out`, each family fold is numbered with parameters estimated without any tRNA like its called.
    """
    reference = pl.read_csv(SHARED / "reference/sprinzl.tsv", separator="\t")
    reference = reference.join(whole_trnas().select("id", "family_fold"), on="id")
    aligned = read_alignment() if held_out else []
    right, every = Counter(), Counter()
    for _, fold in reference.group_by("family_fold"):
        scoring = None
        if held_out:
            sequences = [trna.sequence for trna in aligned]
            alike = cdist(sequences, fold["sequence"].to_list(), scorer=Levenshtein.normalized_similarity)
            kept = [trna for trna, best in zip(aligned, alike.max(axis=1), strict=True) if best < 0.8]
            scoring = Scoring.of(build_profile(estimate_parameters(kept, read_animal_genes())))
        ours = labels_of(fold["sequence"].to_list(), scoring)
        for found, labels, lineage in zip(ours, fold["sprinzl"].str.split(","), fold["lineage"], strict=True):
            long_arm = "e" in labels
            same = [_coarse(a, long_arm) == _coarse(b, long_arm) for a, b in zip(found, labels, strict=True)]
            right[lineage == "mitochondrion"] += sum(same)
            every[lineage == "mitochondrion"] += len(same)
    return {inside: (right[inside], every[inside]) for inside in (False, True)}


def labels_of(sequences: list[str], scoring: Scoring | None = None) -> list[np.ndarray]:
    batch = Batch.of(sequences)
    _, sites, columns = find_cloverleaves(batch, scoring=scoring).along()
    labels = np.full(len(batch.bases), "", object)
    labels[sites] = np.array([*LABELS, INTRON])[columns]
    return np.split(labels, batch.offsets[1:-1])


def _coarse(label: str, long_arm: bool) -> str:
    if label.startswith("e") or (long_arm and label in ("45", "46", "47")):
        return "e"
    return "-1" if label == "0" else label


def anticodons(paths: Iterable[Path], skip: str | None = None) -> Share:
    """Records found as one tRNA with the anticodon that their header names."""
    right = every = 0
    for path in paths:
        found = dihydro.find_trnas(path).group_by("sequence_id").agg("anticodon")
        read = dict(found.rows())
        for name in fasta(path):
            if not (skip and name.startswith(skip)):
                named = re.search(r"[-|]([ACGTUN]{3})(-|$)", name)[1].replace("T", "U")
                right, every = right + (read.get(name) == [named]), every + 1
    return right, every


def shuffled(copies: int) -> Share:
    """Dinucleotide-shuffled tRNAs that are taken for a tRNA or a fragment of one."""
    rng = random.Random(1)
    decoys = [_shuffle(sequence, rng) for sequence in whole_trnas()["sequence"] for _ in range(copies)]
    return len(set(find_cloverleaves(Batch.of(decoys)).records)), len(decoys)


def _shuffle(sequence: str, rng: random.Random) -> str:
    """A random walk that uses each dinucleotide once, tried until none is left over."""
    while True:
        following = defaultdict(list)
        for i in rng.sample(range(len(sequence) - 1), len(sequence) - 1):
            following[sequence[i]].append(sequence[i + 1])
        walk = [sequence[0]]
        while following[walk[-1]]:
            walk.append(following[walk[-1]].pop())
        if len(walk) == len(sequence):
            return "".join(walk)


def calls_kept() -> dict[str, Share]:
    """Calls on whole tRNAs outside mitochondria that stay when the molecule is extended or cut."""
    rng = random.Random(2)
    sequences = whole_trnas().filter(pl.col("lineage") != "mitochondrion")["sequence"].to_list()
    whole = calls(sequences)
    flanked = calls(random_bases(rng, 25) + sequence + random_bases(rng, 25) for sequence in sequences)
    flanked = [{position - 25 for position in called} for called in flanked]
    halves = calls(sequence[:35] for sequence in sequences)
    d_loop = [{position for position in called if position <= 30} for called in whole]
    # A window that runs off the molecule goes on into random sequence, as one cut from a genome would.
    windows = [
        (random_bases(rng, 20) + sequence + random_bases(rng, 20))[position - 1 : position + 40]
        for sequence, called in zip(sequences, whole, strict=True)
        for position in sorted(called)
    ]
    return {
        "flanks": (_shared(whole, flanked), sum(len(a | b) for a, b in zip(whole, flanked, strict=True))),
        "halves": (_shared(d_loop, halves), sum(map(len, d_loop))),
        "windows": (sum(21 in called for called in calls(windows)), len(windows)),
    }


def _shared(left: list[set[int]], right: list[set[int]]) -> int:
    return sum(len(a & b) for a, b in zip(left, right, strict=True))


def ecoli_genes() -> list[tuple[int, int, str]]:
    """Start, end and strand of each annotated tRNA."""
    with gzip.open(INPUTS / f"{ECOLI}.gff.gz", "rt") as file:
        rows = [line.split("\t") for line in file]
    return [(int(row[3]), int(row[4]), row[6]) for row in rows if row[2:3] == ["tRNA"]]


def recovered(genes: list[tuple[int, int, str]], source: object) -> tuple[int, int]:
    """How many of the genes are found, both ends within 5 bases, and how many others."""
    found = dihydro.find_trnas(source).select("start", "end", "strand").rows()
    right = sum(any(abs(a - x) <= 5 and abs(b - y) <= 5 and s == z for x, y, z in found) for a, b, s in genes)
    return right, len(found) - right


def planted_yeast() -> Share:
    rng = random.Random(3)
    genome, genes = "", []
    for gene in fasta(INPUTS / "genes/sacCer3-tRNAs.fa").values():
        genome += random_bases(rng, rng.randrange(500, 3000))
        genes.append((len(genome) + 1, len(genome) + len(gene), rng.choice("+-")))
        genome += gene if genes[-1][2] == "+" else reverse_complement(gene)
    return recovered(genes, {"planted": genome + random_bases(rng, 500)})[0], len(genes)


def yeast_genome() -> dict[str, tuple[int, int, int]]:
    """For the nucleus and the mitochondrion: the annotated genes, how many are found, and how many others."""
    (genome,) = YEAST.glob("*.fa.gz")
    chromosomes = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI Mito".split()  # noqa: SIM905
    with gzip.open(YEAST / "saccharomyces_cerevisiae.gff.gz", "rt") as file:
        rows = [row for line in file if (row := line.split("\t"))[2:3] == ["tRNA"]]
    names = dict(zip(sorted({row[0] for row in rows}), chromosomes, strict=True))
    genes = [(names[row[0]], (int(row[3]) + int(row[4])) / 2, row[6]) for row in rows]
    found = dihydro.find_trnas(genome).filter(status="gene").select("sequence_id", "start", "end", "strand")
    counts = {}
    for place, inside in [("nucleus", False), ("mitochondrion", True)]:
        annotated = [gene for gene in genes if (gene[0] == "Mito") == inside]
        hits = [hit for hit in found.rows() if (hit[0] == "Mito") == inside]
        right = sum(
            any(hit == name and start < middle < end and way == strand for hit, start, end, way in hits)
            for name, middle, strand in annotated
        )
        counts[place] = len(annotated), right, len(hits) - right
    return counts


def human_loci(flank: int = 1000) -> dict[str, Share]:
    """Loci set in random DNA: tRNAscan-SE's pseudogenes that get a call, and its sure genes that are kept."""
    with (SHARED / "genomes/human/hg38-tRNAs-all.fa").open() as file:
        loci = {re.search(r"ID: (\S+)\)", title)[1]: bases for title, bases in SimpleFastaParser(file)}
    lines = (SHARED / "genomes/human/hg38-tRNAs-detailed.out").read_text().splitlines()[3:]
    verdicts = {"{}.trna{}".format(*line.split()): line.split("\t")[-1] for line in lines}
    rng = random.Random(4)
    pseudogenes, genes = (
        {
            name: random_bases(rng, flank) + bases + random_bases(rng, flank)
            for name, bases in loci.items()
            if verdict in verdicts.get(name, "")
        }
        for verdict in ("pseudo", "high confidence")
    )
    return {
        "pseudogenes": (dihydro.predict(pseudogenes)["sequence_id"].n_unique(), len(pseudogenes)),
        "genes": (dihydro.find_trnas(genes).filter(status="gene")["sequence_id"].n_unique(), len(genes)),
    }


def coding_sequences_called() -> tuple[int, int]:
    """Yeast's coding sequences with a call: those that hold 30 bases of a real tRNA gene, and the others."""
    genes = list(fasta(INPUTS / "genes/sacCer3-tRNAs.fa").values())
    genes += [reverse_complement(gene) for gene in genes]
    words = {gene[at : at + 30] for gene in genes for at in range(len(gene) - 29)}
    records, called = fasta(YEAST_CDS), set(dihydro.predict(YEAST_CDS)["sequence_id"])
    real = sum(any(word in records[name] for word in words) for name in called)
    return real, len(called) - real


def share_row(work: str, share: Share, target: float, below: bool = False) -> Row:
    rate = share[0] / share[1]
    goal = f"{'<' if below else '≥'} {100 * target:.3g}%"
    return Row(work, f"{rate:.2%} ({share[0]:,} of {share[1]:,})", target=goal, met=(rate < target) == below)


def run() -> list[Row]:
    rows = [
        share_row(f"Numbering {place} mitochondria{', families held out' * held_out}", shares[inside], target)
        for held_out in (False, True)
        for shares in [numbering(held_out)]
        for inside, place, target in [(False, "outside", 0.98), (True, "inside", 0.9)]
    ]
    kept = calls_kept()
    found, others = recovered(ecoli_genes(), INPUTS / f"{ECOLI}.fna.gz")
    yeast, human = yeast_genome(), human_loci()
    coding = coding_sequences_called()[1]
    return [
        *rows,
        share_row("Anticodon, nuclear and bacterial tRNAs", anticodons(INPUTS.glob("trnas/*"), "mito"), 0.99),
        share_row(
            "Anticodon, yeast genes with their introns", anticodons([INPUTS / "genes/sacCer3-tRNAs.fa"]), 0.97
        ),
        share_row(
            "Anticodon, human mitochondrial genes", anticodons([INPUTS / "genes/hg38-mitotRNAs.fa"]), 20 / 22
        ),
        share_row("Shuffled tRNAs taken for a tRNA or fragment", shuffled(40), 0.001, below=True),
        share_row("Calls the same with 25 random bases at each end", kept["flanks"], 0.98),
        share_row("D-loop calls kept from the first 35 nt", kept["halves"], 0.85),
        share_row("Calls kept from a 41-nt window", kept["windows"], 0.85),
        share_row("E. coli K-12 genes found", (found, 86), 1),
        Row("E. coli K-12, other finds", str(others), target="0", met=others == 0),
        *(
            Row(
                f"Yeast genome, {place}",
                f"{right} of {genes}, and {others} others",
                target=f"≥ {least}",
                met=right >= least,
            )
            for (place, (genes, right, others)), least in zip(yeast.items(), (274, 24), strict=True)
        ),
        share_row("Human pseudogenes with a call", human["pseudogenes"], 3.5 / 89, below=True),
        share_row("Human high-confidence genes kept", human["genes"], 0.99),
        share_row("Yeast genes found when planted in random sequence", planted_yeast(), 0.97),
        Row(
            "Yeast coding sequences with a call but no tRNA gene", str(coding), target="≤ 1", met=coding <= 1
        ),
    ]
