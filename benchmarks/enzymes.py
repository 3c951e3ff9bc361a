"""Dus genes and the verdicts on enzymes: held-out genomes, broken genes, drafts, strays and speed."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from pyhmmer.easel import Alphabet, DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import Pipeline

from benchmarks.common import SHARED, Row, best_time
from dihydro.dus.enzymes import Enzymes
from dihydro.dus.evidence import Evidence, find_evidence
from dihydro.dus.genes import MIN_BITS
from dihydro.dus.genomes import infer_enzymes
from dihydro.dus.profiles import SUBFAMILIES, Profiles, bundled_profiles
from dihydro.dus.screen import CODONS, RESIDUES, find_matches
from dihydro.formats.reader import read_sequences
from dihydro.sequences import Bases, Batch, Indices, N
from dihydro.training.dus_profiles import Family, gather_families, profile_arrays
from dihydro.trna.anticodons import ANTICODON
from dihydro.trna.cloverleaves import find_cloverleaves
from dihydro.trna.sprinzl import COLUMN

RAGOUT = Path("/usr/share/doc/ragout/examples")  # Debian's ragout-examples
SMALT = Path("/usr/share/doc/smalt/test/data")  # and smalt-examples
ECOLI = SHARED / "inputs/ecoli/GCF_000005845.2_ASM584v2_genomic.fna.gz"
FINISHED = {"E.Coli": "MG1655-K12", "H.Pylori": "SJM180", "S.Aureus": "USA300_FPR3757", "V.Cholerae": "H1"}
CONTIG_BASES = 20_000
# Phyla other than Pseudomonadota, with their genera among the genomes and Swiss-Prot's proteins.
PHYLA = [
    {"Bacillus", "Staphylococcus", "Clostridium", "Mycoplasma", "Hepatoplasmataceae"},
    {"Corynebacterium", "Olsenella", "Mycobacterium"},
    {"Akkermansia", "Chlamydia"},
    {"Aquifex"},
    {"Meiothermus", "Thermus"},
    {"Methanobrevibacter"},
    {"Sulfolobus"},
]
ARCHAEA = ("Methanobrevibacter", "Sulfolobus")


class Genome(NamedTuple):
    """Records with their tRNAs, which are found once however the records are cut afterwards."""

    genus: str
    batch: Batch
    trna_sites: Indices
    anticodons: Bases

    def cut(self, first: int) -> "Genome":
        offsets = np.union1d(self.batch.offsets, np.arange(first, len(self.batch.bases), CONTIG_BASES))
        return self._replace(batch=Batch(self.batch.bases, offsets, [""] * (len(offsets) - 1)))

    def evidence(self, profiles: Profiles | None = None) -> Evidence:
        return find_evidence(self.batch, self.batch.records_of(self.trna_sites), profiles)

    def enzymes(self, evidence: Evidence, records: Indices | None = None) -> Enzymes:
        """The verdict on some of the records, or on all."""
        records = np.arange(len(self.batch)) if records is None else records
        kept = evidence.take(np.isin(evidence.records["record"], records))
        anticodons = self.anticodons[np.isin(self.batch.records_of(self.trna_sites), records)]
        return infer_enzymes(kept, anticodons, archaeal=self.genus in ARCHAEA).overall


@cache
def read_genome(path: Path) -> Genome:
    (batch,) = read_sequences(path, batch_bases=10**8)
    found = find_cloverleaves(batch)
    found = found.take(~found.pseudogene & ~found.fragment & (found.aligned[:, COLUMN["5a"]] >= N))
    genus_of_folder = {"ecoli": "Escherichia", "mycoplasma": "Mycoplasma"}
    genus = genus_of_folder.get(path.parent.name, path.name.split("_")[0])
    return Genome(genus, batch, found.first, found.aligned[:, ANTICODON])


def run() -> Iterator[Row]:
    table = pl.read_csv(SHARED / "reference/dus-genes.tsv", separator="\t")
    families = gather_families()
    yield from _held_out(table, families)
    yield from _screened(families)
    complete = [read_genome(SHARED / name) for name in table.filter(complete="yes")["genome"]]
    yield from _in_contigs(complete)
    yield _drafts()
    yield from _broken_genes(complete)
    yield from _strays(complete)
    yield from _speed()


def _count(work: str, right: int, total: int, target: bool = True) -> Row:
    return Row(work, f"{right} of {total}", target="all" * target, met=right == total if target else None)


def _held_out(table: pl.DataFrame, families: dict[str, Family]) -> Iterator[Row]:
    profiles_without = cache(lambda genera: Profiles.of(profile_arrays(families, genera)))
    same: dict[str, list[bool]] = {"genus": [], "phylum": []}
    for row in table.iter_rows(named=True):
        genome = read_genome(SHARED / row["genome"])
        genera = {genome.genus, "Shigella"} if genome.genus == "Escherichia" else {genome.genus}
        groups = [("genus", genera), *(("phylum", group) for group in PHYLA if genome.genus in group)]
        for rank, left_out in groups:
            enzymes = genome.enzymes(genome.evidence(profiles_without(frozenset(left_out))))
            found = [gene.subfamily or "unassigned" for gene in enzymes.genes if gene.state == "intact"]
            counted = all(found.count(name) == row[name] for name in (*SUBFAMILIES, "unassigned"))
            same[rank].append(counted and (enzymes.basis == "complete") == (row["complete"] == "yes"))
    for rank, results in same.items():
        work = f"Genomes with the expected Dus genes and completeness, {rank} left out"
        yield _count(work, sum(results), len(results), target=rank == "genus")


def _screened(families: dict[str, Family]) -> Iterator[Row]:
    """Dus proteins with 20% to 60% of their residues drawn anew, searched with the screen and with none."""
    rng, profiles, amino = np.random.default_rng(0), bundled_profiles(), Alphabet.amino()
    codons = {residue: np.argwhere(CODONS[:N, :N, :N] == code) for code, residue in enumerate(RESIDUES)}
    passed: dict[bool, list[bool]] = {True: [], False: []}
    for member in [member for name in SUBFAMILIES for member in families[name].members] * 10:
        residues = np.array(list(member.sequence))
        changed = rng.random(len(residues)) < rng.uniform(0.2, 0.6)
        residues[changed] = rng.permutation(residues)[changed]
        block = DigitalSequenceBlock(amino, [TextSequence(sequence="".join(residues)).digitize(amino)])
        hits = [hit for hmm in profiles.hmms for hit in Pipeline(amino).search_hmm(hmm.copy(), block)]
        if (bits := max((hit.score for hit in hits), default=0)) >= MIN_BITS:
            bases = np.concatenate([rng.choice(codons[residue]) for residue in residues]).astype(np.uint8)
            matches = find_matches(Batch(bases, np.array([0, len(bases)]), [""]), False, profiles.screen)
            passed[bits >= 170].append(bool((matches.profiles < len(SUBFAMILIES)).any()))
    for strong, results in passed.items():
        work = f"Scrambled Dus that pass the screen, of {'170 bits or more' if strong else 'fewer'}"
        yield _count(work, sum(results), len(results), target=False)


def _in_contigs(genomes: list[Genome]) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    same, lost = [], {0.5: [], 0.8: [], 0.9: []}
    for genome in genomes:
        whole = genome.enzymes(genome.evidence()).statuses
        present = [name for name in SUBFAMILIES if whole[name] == "found"]
        for first in rng.integers(CONTIG_BASES, size=5):
            contigs = genome.cut(first)
            evidence, count = contigs.evidence(), len(contigs.batch)
            same.append(contigs.enzymes(evidence).statuses == whole)
            for share, absences in lost.items():
                for _ in range(20):
                    part = contigs.enzymes(evidence, rng.permutation(count)[: round(share * count)])
                    absences += [part.statuses[name] == "absent" for name in present]
    yield _count("Genomes in 20-kb contigs that give the same verdicts", sum(same), len(same), target=False)
    for share, absences in lost.items():
        row = Row(f"Enzymes declared absent, with {share:.0%} of those contigs", f"{np.mean(absences):.1%}")
        yield row._replace(target="≤ 2%", met=bool(np.mean(absences) <= 0.02)) if share == 0.5 else row


def _drafts() -> Row:
    same = 0
    for species, strain in FINISHED.items():
        (contigs,) = (RAGOUT / species).glob("*_contigs.fasta.gz")
        draft, whole = read_genome(contigs), read_genome(RAGOUT / species / f"references/{strain}.fasta.gz")
        same += draft.enzymes(draft.evidence()).statuses == whole.enzymes(whole.evidence()).statuses
    return _count("Real drafts that give what the finished genome gives", same, len(FINISHED))


def _broken_genes(genomes: list[Genome]) -> Iterator[Row]:
    """A base is deleted at every 20th place of each gene, and a contig is broken there."""
    shifted, cut = [], []
    for genome in genomes:
        for gene in (gene for gene in genome.evidence().genes if gene.subfamily):
            before = genome.batch.offsets[gene.record]
            bases = genome.batch.bases[before + gene.start - 2001 : before + gene.end + 2000]
            for site in range(2000, len(bases) - 2000, 20):
                mutant = Batch(np.delete(bases, site), np.array([0, len(bases) - 1]), [""])
                shifted.append(_states(mutant, gene.subfamily))
                cut.append(_states(Batch(bases, np.array([0, site, len(bases)]), ["", ""]), gene.subfamily))
    for work, right in [
        ("Frameshifts after which the gene is damaged", [states == {"damaged"} for states in shifted]),
        ("Frameshifts after which it is still seen", [bool(states) for states in shifted]),
        ("Contig breaks after which it is still found", [bool(states - {"damaged"}) for states in cut]),
    ]:
        yield _count(work, sum(right), len(right), target=False)


def _states(batch: Batch, subfamily: str) -> set[str]:
    genes = find_evidence(batch, np.empty(0, np.int64)).genes
    return {gene.state for gene in genes if gene.subfamily == subfamily}


def _strays(genomes: list[Genome]) -> Iterator[Row]:
    """Each bacterium that lacks a subfamily is given a contig with another genome's gene of it."""
    contigs = []
    for genome in genomes:
        for gene in genome.evidence().genes:
            middle = genome.batch.offsets[gene.record] + gene.start
            bases = genome.batch.bases[middle - CONTIG_BASES // 2 :][:CONTIG_BASES]
            evidence = find_evidence(Batch(bases, np.array([0, len(bases)]), [""]), np.empty(0, np.int64))
            contigs.append((gene.subfamily, evidence))
    for kind, hosts in [("finished genome", genomes), ("draft", [genome.cut(0) for genome in genomes])]:
        statuses = []
        for host in (host for host in hosts if host.genus not in ARCHAEA):
            own = host.evidence()
            lacking = [name for name, status in host.enzymes(own).statuses.items() if status == "absent"]
            for name, stray in (contig for contig in contigs if contig[0] in lacking):
                both = Evidence.joined([own, stray.shifted(len(host.batch))])
                statuses.append(infer_enzymes(both, host.anticodons).overall.statuses[name])
        shares = (
            f"{statuses.count(status) / len(statuses):.0%} {status}"
            for status in ("absent", "unknown", "found")
        )
        yield Row(f"A stray contig's enzyme, in a {kind}", ", ".join(shares))


def _speed() -> Iterator[Row]:
    for name, path in {"E. coli": ECOLI, "human DNA": SMALT / "hs37chrXtrunc.fa.gz"}.items():
        batches, no_trnas = list(islice(read_sequences(path), 50)), np.empty(0, np.int64)
        seconds = best_time(lambda: [find_evidence(batch, no_trnas) for batch in batches], 3)  # noqa: B023
        nanoseconds = 1e9 * seconds / sum(len(batch.bases) for batch in batches)
        yield Row(f"Search for Dus and marker genes, one thread: {name}", f"{nanoseconds:.1f} ns a base")
