"""The tRNAs that the cloverleaf's scores are learned from."""

import re
from typing import NamedTuple

import numpy as np
from Bio import SeqIO

from dihydro.formats.sequences.modomics import parent_bases, read_modomics
from dihydro.sequences import Bases, decode, encode
from dihydro.training.datasets.downloads import SOURCES, fetch
from dihydro.training.datasets.genes import GENE_SETS, trna_genes
from dihydro.trna.animals import ANY_CLADE, CLADES
from dihydro.trna.sprinzl import GAP, run

_ARM = ("e",) * 19
ALIGNMENT_COLUMNS = ("-1", *run(1, 17), "17a", *run(18, 20), "20a", "20b", *run(21, 45), *_ARM, *run(46, 76))
MITOGENOMES = [name for name in SOURCES if name.startswith("mitogenomes/")]

# Mammals have one genus in 13 of the genomes, and hundreds in their own file, where near-copies abound. So
# many are taken from it, evenly through the alphabet, and together they count as so many genera.
_MAMMALS_TAKEN, _MAMMALS_WEIGHT = 24, 6
_NO_MEMBERS = "Bos taurus"  # its gene set holds repeats
# Of hundreds of species, evenly through the alphabet. They stand for their kin, the cyanobacteria, too: those
# would drown all other bacteria.
_PLASTIDS_TAKEN = 12
_CAU_ROLES = {"Met": "Met", "M": "Met", "Ile2": "Ile2", "Ile": "Ile2", "J": "Ile2"} | dict.fromkeys(
    ["Ini", "iMet", "fMet", "X"], "Ini"
)


class AlignedTrna(NamedTuple):
    """A sequenced tRNA as MODOMICS aligns it."""

    species: str
    amino_acid: str
    lineage: str | None
    columns: Bases  # by ALIGNMENT_COLUMNS: the parent base, N or GAP

    @property
    def mitochondrial(self) -> bool:
        return self.lineage == "mitochondrion"

    @property
    def sequence(self) -> str:
        return decode(self.columns[self.columns != GAP])

    @property
    def genus(self) -> str:
        return self.species.split()[0]


class AnimalGene(NamedTuple):
    """A tRNA gene of an animal's mitochondrion, with the ends that its annotation gives."""

    genus: str
    clade: int  # its place in CLADES, or ANY_CLADE if that is not known
    amino_acid: str
    sequence: str
    weight: float  # a genus counts once, however many of its genomes there are


class Member(NamedTuple):
    """A tRNA of a known lineage."""

    species: str
    lineage: str
    sequence: str
    role: str | None  # Met, Ini or Ile2, where its source tells which a tRNA with the anticodon CAU is


def read_alignment() -> list[AlignedTrna]:
    trnas = []
    for record in read_modomics(fetch("modomics-aligned/modomics")):
        bases = parent_bases(record.symbols)
        columns = np.where(np.array(list(bases)) == "-", GAP, encode(bases)).astype(np.uint8)
        trnas.append(AlignedTrna(record.species or "?", record.amino_acid or "?", record.lineage, columns))
    return trnas


def read_animal_genes() -> list[AnimalGene]:
    return _genes_of_genomes() + _genes_of_mammals()


def _genes_of_genomes() -> list[AnimalGene]:
    genomes = [SeqIO.read(fetch(name), "genbank") for name in MITOGENOMES]
    genera = [genome.annotations["organism"].split()[0] for genome in genomes]
    genes = []
    for genome, genus in zip(genomes, genera, strict=True):
        clade = next(
            (i for i, name in enumerate(CLADES) if name in genome.annotations["taxonomy"]), ANY_CLADE
        )
        for feature in genome.features:
            if feature.type == "tRNA":
                amino_acid = feature.qualifiers["product"][0].removeprefix("tRNA-")[:3]
                sequence = str(feature.extract(genome.seq))
                genes.append(AnimalGene(genus, clade, amino_acid, sequence, 1 / genera.count(genus)))
    return genes


def _genes_of_mammals() -> list[AnimalGene]:
    text = fetch("trna-genes/MammallianTrnasFasta.fst").read_text(encoding="utf-8")
    entries = re.findall(r"^>\w+\|([A-Za-z]+)_[^|]*\|\d+\|(\w+)\|.*\n(\w+)", text, re.MULTILINE)
    genera = sorted({genus for genus, _, _ in entries})
    taken = genera[:: len(genera) // _MAMMALS_TAKEN][:_MAMMALS_TAKEN]
    one_each = {(genus, isotype): sequence for genus, isotype, sequence in entries if genus in taken}
    return [
        AnimalGene(genus, CLADES.index("Chordata"), isotype[:3], sequence, _MAMMALS_WEIGHT / _MAMMALS_TAKEN)
        for (genus, isotype), sequence in one_each.items()
    ]


def read_members() -> list[Member]:
    """The sequenced tRNAs, and the gene sets other than those of animals' mitochondria."""
    sequenced = [
        Member(trna.species, trna.lineage, trna.sequence, _CAU_ROLES.get(trna.amino_acid))
        for trna in read_alignment()
        if trna.lineage
    ]
    genes, roles = trna_genes(), _named_roles()
    members = [
        Member(str(species), str(lineage), sequence, roles.get(sequence))
        for species, lineage, sequence in zip(genes.species, genes.lineage, genes.sequences, strict=True)
    ]
    taken = {species for species, _ in GENE_SETS.values()} - {_NO_MEMBERS}
    plants = sorted({member.species for member in members if member.lineage == "plastid"})
    taken.update(plants[:: len(plants) // _PLASTIDS_TAKEN][:_PLASTIDS_TAKEN])
    return sequenced + [member for member in members if member.species in taken]


def _named_roles() -> dict[str, str]:
    """By sequence, the roles that the gene sets give to tRNAs with the anticodon CAU."""
    patterns = {
        ".fa": r"tRNA-(\w+)-CAT.*\n([^>]+)",  # GtRNAdb
        ".ss": r"Type: (\w+)\tAnticodon: CAT(?s:.*?)Seq: (\w+)",  # tRNAscan-SE
        ".fasta": r">([MXJ]).*\n([^>]+)",  # CYANO-MLP
    }
    files = [fetch(name) for name in SOURCES if name.startswith("trna-genes/")]
    return {
        decode(encode(re.sub(r"[-\s]", "", bases))): _CAU_ROLES[name]
        for path in files
        if path.suffix in patterns
        for name, bases in re.findall(patterns[path.suffix], path.read_text("utf-8"))
    }
