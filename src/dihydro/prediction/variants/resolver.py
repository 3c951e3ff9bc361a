"""Give a typed change its record, and spell it as a line of a VCF would."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from dihydro.errors import InputError
from dihydro.formats.read_summary import counted
from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.changes import Change, refusal
from dihydro.prediction.variants.loci import Loci
from dihydro.prediction.variants.reference import (
    LONGEST_TRANSCRIPT,
    MITOCHONDRION,
    Reference,
    gene_names,
    transcript_positions,
)
from dihydro.sequences import Bases, decode

LONGEST_ALLELE = 50  # bases that a row spells out
MIXTURES = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
_COMPLEMENTS = str.maketrans("ACGTURYKM", "TGCAAYRMK")


def reverse_complement(letters: str) -> str:
    return letters.translate(_COMPLEMENTS)[::-1]


def dna(bases: Bases) -> str:
    return decode(bases).replace("U", "T")


class Resolver:
    """Knows the records and the genes that a change may name."""

    def __init__(self, reference: Reference, groups: Sequence[Loci]) -> None:
        self.reference, self._groups = reference, groups

    def as_allele(self, change: Change) -> dict[str, Any]:
        """The change as a line of a VCF would give it, with the base before an insertion or a deletion."""
        record, trna = self._record_and_gene(change)
        placed = self._on_record(change, record, trna) if trna else change
        first, length, ref, alt, kind = placed.first, placed.length, placed.ref, placed.alt, placed.kind
        size = int(self.reference.lengths[record])
        spelled_across_origin = ref and first <= size and self.reference.is_circular(record)
        if length < 0 or (length == 0 and kind != "ins"):
            length += size
            may_wrap = change.prefix == "o" or self.reference.may_wrap(record, length)
            if not may_wrap or length < 0 or (kind == "ins" and length):
                raise refusal(change.variant, "its second position lies before its first")
        elif first + length - 1 > size and ref != "N" and not spelled_across_origin:
            problem = f"lies outside {self.reference.ids[record]!r}, which has {size:,} bases"
            raise InputError(f"{change.variant[:60]} {problem}").mended_by("change")

        shown = min(length, LONGEST_ALLELE + 1)
        old = ref or dna(self.reference.stretch(record, first - 1, first - 1 + shown))
        if kind == "repeat" and dna(self.reference.after(record, first - 1 + length, length)) == old:
            raise refusal(
                change.variant, "give the first and last position of the repeat, as in 514_523CA[4]"
            )
        if kind == "haplotype":
            if alt == old:
                raise refusal(change.variant, f"it gives one base, and the reference has that {old} too")
            alt = MIXTURES[alt].replace(old, "") if old in MIXTURES.get(alt, "") else alt
        alt = {"same": old, "dup": old * 2}.get(kind, alt)
        if kind == "inv":
            alt = reverse_complement(dna(self.reference.before(record, first - 1 + length, shown)))
        is_padded = not (old and alt) and first > 1
        padding = dna(self.reference.before(record, first - 1, 1)) if is_padded else ""
        return {
            "record": record,
            "chrom": self.reference.ids[record],
            "variant": change.variant,
            "variant_position": first - len(padding),
            "ref": (padding + old).replace("U", "T"),
            "alt": (padding + alt).replace("U", "T"),
            "first": first,
            "length": len(old) if kind == "same" else length,
            "inserted": "" if kind in ("dup", "inv") else alt,
            "kind": kind if kind in ("dup", "inv") else None,
            # For the message, should it be a mismatch:
            "in_rna": "U" in (change.ref or ""),
            "reverse": bool(trna and trna.strand == "-"),
            "is_bare": change.name is None and not change.prefix,
        }

    def _record_and_gene(self, change: Change) -> tuple[int, Trna | None]:
        """The record that a change lies on, and the tRNA if its positions count along one."""
        name, gene = change.name or (MITOCHONDRION if change.prefix == "m" else None), None
        record = self.reference.record_named(name)
        if record is None and (selected := re.fullmatch(r"(.+)\((.+?)(?:_v\d+)?\)", name or "")):
            name, gene = selected.groups()  # as in NC_012920.1(MT-TL1)
            record = self.reference.record_named(name)
        elif record is None and name and change.prefix:
            gene = name
            if change.prefix == "m" and name.upper().startswith("MT-"):
                record = self.reference.record_named(MITOCHONDRION)
        candidates = self._genes.get(gene.upper(), []) if gene else []
        genes = [each for each in candidates if each[0] == record or (record is None and gene == name)]

        if change.prefix in ("n", "r") and (record is not None or gene == name):
            if len(genes) == 1:
                return genes[0]
            if gene or record is None or self.reference.lengths[record] > LONGEST_TRANSCRIPT:
                lacking = f"{gene!r} names {counted(len(genes), 'tRNA gene')}" if gene else "none is named"
                remedy = "name a tRNA, as in MT-TL1:n.21T>C, or give the genome's position with g. or m."
                problem = f"{change.prefix}. counts within a transcript, and {lacking}"
                raise refusal(change.variant, f"{problem}; {remedy}")
        if record is None and len(genes) != 1:
            problem = self.reference.no_such_record(name or "")
            raise InputError(f"{change.variant[:60]}: {problem}").mended_by("change")
        return genes[0][0] if record is None else record, None

    @cached_property
    def _genes(self) -> dict[str, list[tuple[int, Trna]]]:
        """The record and the tRNA of each gene name. An annotation's names overrule the human symbols."""
        annotated: dict[str, list[tuple[int, Trna]]] = {}
        symbols: dict[str, list[tuple[int, Trna]]] = {}
        for loci in self._groups:
            for record, trna in zip(loci.records.tolist(), loci.trnas, strict=True):
                for rank, name in enumerate(gene_names(trna)):
                    (symbols if rank else annotated).setdefault(name.upper(), []).append((record, trna))
        return symbols | annotated

    def _on_record(self, change: Change, record: int, trna: Trna) -> Change:
        """A change that counts along a tRNA, as it reads on the record's plus strand."""
        size = int(self.reference.lengths[record])
        positions, is_insertion = transcript_positions(trna, size), change.kind == "ins"
        first, last = change.first - is_insertion, change.first + change.length - 1
        if not 1 <= first <= last <= len(positions):
            raise refusal(change.variant, f"{trna.gene} has positions 1 to {len(positions)}")
        left, right = positions[first - 1], positions[last - 1]
        if trna.strand == "-":
            left, right = right, left
            change = change._replace(ref=change.ref and reverse_complement(change.ref))
            change = change._replace(alt=reverse_complement(change.alt))
        if is_insertion:
            return change._replace(first=left + (trna.strand == "+"))
        if abs(right - left) % size not in (change.length - 1, size - change.length + 1):
            raise refusal(change.variant, "it spans an intron; give its positions on the genome")
        return change._replace(first=left, length=right - left + 1)
