"""Estimate the scores that the search for cloverleaves reads. `make models` runs this."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from dihydro.sequences import Batch
from dihydro.training.profile_estimation.from_alignment import Group, estimate_scheme
from dihydro.training.profile_estimation.from_families import estimate_families
from dihydro.training.profile_estimation.from_genes import estimate_reduced, fit_genes
from dihydro.training.profile_estimation.sources import (
    AlignedTrna,
    AnimalGene,
    read_alignment,
    read_animal_genes,
    read_members,
)
from dihydro.trna.animals import ANY_CLADE, in_animal_mitochondrion
from dihydro.trna.families import FAMILIES_FILE
from dihydro.trna.known import fit_known
from dihydro.trna.profile import PARAMETERS_FILE, SCHEMES, Parameters, build_profile
from dihydro.trna.search import Scoring
from dihydro.trna.shapes import REDUCED, SELENOCYSTEINE_KINDS

_ROUNDS = 3  # of fitting and estimating. After that, few fits change


def estimate_parameters(trnas: Sequence[AlignedTrna], genes: Sequence[AnimalGene]) -> Parameters:
    """All schemes: the full kinds from the alignment, and the reduced ones from that and the genes."""
    # Which of the alignment's mitochondria are animals' shows only once there are scores to fit them by.
    mitochondrial = [trna for trna in trnas if trna.mitochondrial]
    rough = _estimate([trna for trna in trnas if not trna.mitochondrial], mitochondrial, genes, rounds=1)
    animals = _animal_species(mitochondrial, rough)
    reduced = [trna for trna in mitochondrial if trna.species in animals]
    full = [trna for trna in trnas if not (trna.mitochondrial and trna.species in animals)]
    return _estimate(full, reduced, [*genes, *_as_genes(reduced, rough)], _ROUNDS)


def _estimate(
    full: Sequence[AlignedTrna], reduced: Sequence[AlignedTrna], genes: Sequence[AnimalGene], rounds: int
) -> Parameters:
    standard = Group([trna for trna in full if trna.amino_acid != "Sec"])
    selenocysteine = Group([trna for trna in full if trna.amino_acid == "Sec"])
    schemes = [
        estimate_scheme(kind, selenocysteine if kind in SELENOCYSTEINE_KINDS else standard, standard)
        for kind in range(REDUCED)
    ]
    start = estimate_scheme(REDUCED, Group(reduced), standard)
    parameters = Parameters(*map(np.array, zip(*schemes, *[start] * (SCHEMES - REDUCED), strict=True)))
    for _ in range(rounds):
        profile = build_profile(parameters)
        learned = estimate_reduced(genes, start, profile)
        for scores, new in zip(parameters, learned, strict=True):
            scores[REDUCED:] = new
    return parameters


def _animal_species(trnas: Sequence[AlignedTrna], parameters: Parameters) -> set[str]:
    found = fit_known(Batch.of([trna.sequence for trna in trnas]), Scoring.of(build_profile(parameters)))
    species = np.array([trna.species for trna in trnas])[found.records]
    return set(species[in_animal_mitochondrion(found.reduced, np.unique(species, return_inverse=True)[1])])


def _as_genes(trnas: Sequence[AlignedTrna], parameters: Parameters) -> list[AnimalGene]:
    """Sequenced tRNAs as genes. MODOMICS gives no taxonomy, so each genus joins the clade that fits best."""
    genes = [
        AnimalGene(trna.genus, ANY_CLADE, trna.amino_acid.replace("Ini", "Met"), trna.sequence, 1.0)
        for trna in trnas
    ]
    totals: dict[str, Counter[int]] = {gene.genus: Counter() for gene in genes}
    profile = build_profile(parameters)
    for clade in range(ANY_CLADE):
        fitted = fit_genes([gene._replace(clade=clade) for gene in genes], profile)
        for row, score in zip(fitted.genes, fitted.fits["score"], strict=True):
            totals[genes[row].genus][clade] += score
    return [
        gene._replace(clade=totals[gene.genus].most_common(1)[0][0]) for gene in genes if totals[gene.genus]
    ]


def rebuild_parameters() -> Path:
    """Estimate the scores that the package ships, the search's and the families', and write them in place."""
    parameters = estimate_parameters(read_alignment(), read_animal_genes())
    families = estimate_families(read_members(), Scoring.of(build_profile(parameters)))
    save_file(parameters._asdict(), PARAMETERS_FILE)
    save_file(families._asdict(), FAMILIES_FILE)
    return PARAMETERS_FILE
