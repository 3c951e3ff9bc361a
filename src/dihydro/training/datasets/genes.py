"""tRNA genes whose species and lineage are known, though not their D: the data set `trna-genes`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from Bio import SeqIO

from dihydro.sequences import decode, encode
from dihydro.training.datasets.downloads import SOURCES, fetch
from dihydro.training.datasets.labelled_sites import Dataset

GENE_FILES = tuple(name for name in SOURCES if name.startswith(("trna-genes/", "mitogenomes/")))

# The files that hold one organism's set, with its species and lineage.
GENE_SETS = {
    "anoCar2-mature-tRNAs.fa": ("Anolis carolinensis", "eukaryote"),
    "araTha1-mature-tRNAs.fa": ("Arabidopsis thaliana", "eukaryote"),
    "bosTau9-mature-tRNAs.fa": ("Bos taurus", "eukaryote"),
    "dm6-mature-tRNAs.fa": ("Drosophila melanogaster", "eukaryote"),
    "komaPast_GS115-mature-tRNAs.fa": ("Komagataella pastoris", "eukaryote"),
    "schiPomb_972H-mature-tRNAs.fa": ("Schizosaccharomyces pombe", "eukaryote"),
    "methBark1-mature-tRNAs.fa": ("Methanosarcina barkeri", "archaea"),
    "pyrAer1-tRNAs.ss": ("Pyrobaculum aerophilum", "archaea"),
    "FN554889.ss": ("Streptomyces scabiei", "bacteria"),
    "araTha1-mitotRNAs.fa": ("Arabidopsis thaliana", "mitochondrion"),
    "schiPomb-mitotRNAs.fa": ("Schizosaccharomyces pombe", "mitochondrion"),
    "araTha1-plastidtRNAs.fa": ("Arabidopsis thaliana", "plastid"),
}
_LEAST_BITS = 40  # in tRNAscan-SE's two lists here, no hit scores between 35 and 45: the lower ones are noise
_GARBLED = re.compile(r"\|(Ala\|TGC|Ile\|GAT)$")  # PtRNAdb reads on into the introns of these plastid genes
_LONG_ARMED = ("L", "S", "Y")  # the alignment of cyanobacteria and plastids cuts their variable arms out
_SPECIES = re.compile(r"\|([A-Z][a-z]+)_([^_|]+)")


class _Gene(NamedTuple):
    species: str
    lineage: str
    sequence: str


def trna_genes() -> Dataset:
    """Each distinct gene of each species and lineage, once."""
    genes = dict.fromkeys(
        gene._replace(sequence=decode(encode(gene.sequence.replace("-", ""))))
        for name in GENE_FILES
        for gene in _genes_in(name)
    )
    species, lineages, sequences = zip(*genes, strict=True)
    ids = [f"gene_{number}" for number in range(1, len(genes) + 1)]
    return Dataset.of_molecules(sequences, [None] * len(genes), id=ids, species=species, lineage=lineages)


def _genes_in(name: str) -> Iterator[_Gene]:
    path = fetch(name)
    if path.suffix == ".gb":
        return _mitogenome(name)
    text = path.read_text("utf-8")
    if path.name == "combined.tRNAs.fasta":
        return _cyanobacteria_and_plastids(text)
    if path.name == "MammallianTrnasFasta.fst":
        return _mammalian_mitochondria(text)
    if path.suffix == ".ss":
        sequences = list(_spliced_hits(text))
    else:
        sequences = [sequence for header, sequence in _records(text) if not _GARBLED.search(header)]
    return (_Gene(*GENE_SETS[path.name], sequence) for sequence in sequences)


def _records(text: str) -> Iterator[tuple[str, str]]:
    """The headers and sequences of a FASTA file, without the lines that draw a structure."""
    for header, sequence in re.findall(r"^>(.*)\n([-A-Za-z\n]+)", text, re.MULTILINE):
        yield header.strip(), sequence.replace("\n", "")


def _cyanobacteria_and_plastids(text: str) -> Iterator[_Gene]:
    for header, sequence in _records(text):
        species = _SPECIES.search(header)
        if species and not header.startswith(_LONG_ARMED):
            free_living = "CYN" in header or "_cyano" in header or species[1] == "Gloeomargarita"
            yield _Gene(" ".join(species.groups()), "bacteria" if free_living else "plastid", sequence)


def _mammalian_mitochondria(text: str) -> Iterator[_Gene]:
    for header, sequence in _records(text):
        _, species, *_ = header.split("|")
        yield _Gene(species.replace("_", " "), "mitochondrion", sequence)


def _mitogenome(name: str) -> Iterator[_Gene]:
    record = SeqIO.read(fetch(name), "genbank")
    for feature in record.features:
        if feature.type == "tRNA":
            yield _Gene(record.annotations["organism"], "mitochondrion", str(feature.extract(record.seq)))


def _spliced_hits(text: str) -> Iterator[str]:
    """The good hits in tRNAscan-SE's list of structures, which shows them spliced."""
    for hit in text.strip().split("\n\n"):
        (bits,), (sequence,) = re.findall(r"Score: (\S+)", hit), re.findall(r"Seq: (\S+)", hit)
        if float(bits) >= _LEAST_BITS:
            yield sequence
