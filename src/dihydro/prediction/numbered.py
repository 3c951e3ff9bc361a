"""Numbered and scored tRNAs as objects, which a notebook shows as cloverleaves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dihydro.drawing.cloverleaf_svg import draw_cloverleaf
from dihydro.formats.output.files import atomic_file
from dihydro.formats.output.writers import round_scores
from dihydro.formats.read_summary import counted
from dihydro.lineages import LINEAGES
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.enzymes import bits_of, enzymes_by_position, lost_positions
from dihydro.prediction.score import Scored
from dihydro.prediction.trna_table import labels_along, steps_from_five_prime, structures
from dihydro.sequences import Indices, decode
from dihydro.trna.sprinzl import INTRON, INTRON_COLUMN, LABELS, run

_SHOWN_IN_NOTEBOOK = 24
_NONE = np.array(None)
# An arm is known by the 5′ strand of its stem. Some mitochondrial tRNAs have a plain loop instead.
_STEMS = {"D-arm": set(run(10, 13)), "T-arm": set(run(49, 53))}


@dataclass(frozen=True)
class Trna:
    """A tRNA or a fragment of one. `sequence`, `sprinzl`, `structure` and `scores` run from 5′ to 3′.

    `scores` has the probability of D for each uridine of the mature tRNA, and for one in an intron if it is
    called. Other bases have None. `start` and `end` are 1-based, on the record as given. `place` is the
    record's id, with the span unless the record is little more than this tRNA.
    """

    id: str
    start: int
    end: int
    strand: str
    amino_acid: str | None
    anticodon: str | None
    lineage: str | None
    fragment: bool
    place: str = field(repr=False)
    sequence: str = field(repr=False)
    sprinzl: tuple[str, ...] = field(repr=False)
    structure: str = field(repr=False)
    scores: tuple[float | None, ...] = field(repr=False)
    gene: str | None = field(default=None, repr=False)
    isotype: str | None = field(default=None, repr=False)
    source: str | None = field(default=None, repr=False)
    pseudogene: bool = field(default=False, repr=False)
    without: tuple[str, ...] = field(default=(), repr=False)  # those of its enzymes that were knocked out
    organism: str | None = field(default=None, repr=False)
    # The organism's enzyme for each Sprinzl position where that is known, and the positions knocked out.
    enzymes: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    knocked_out: tuple[str, ...] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        """For example `tRNA-Phe-GAA`."""
        return self._named(self.amino_acid)

    @property
    def title(self) -> str:
        """The name, with the isotype for the amino acid: `tRNA-iMet-CAU`."""
        return self._named(self.isotype or self.amino_acid)

    @property
    def label(self) -> str:
        """The gene's name, as every table has it."""
        return self.gene or self.place

    @property
    def traits(self) -> list[str]:
        """Its lineage, and whatever makes its drawing unusual."""
        traits = [self.lineage] if self.lineage else []
        if self.start > self.end:
            traits.append("across the origin")
        if self.pseudogene:
            traits.append("no D is called in a pseudogene")
        elif self.without:
            traits.append(f"without {', '.join(self.without)}")
        bases = zip(self.sequence, self.sprinzl, self.scores, strict=True)
        if any(base == "U" and label != INTRON and score is None for base, label, score in bases):
            traits.append("only the centre is scored")
        if self.fragment:
            return [*traits, "the dotted part is missing"]
        return traits + [f"no {arm}" for arm, stem in _STEMS.items() if not stem & set(self.sprinzl)]

    @property
    def calls(self) -> list[str]:
        """The Sprinzl positions that are called D."""
        scored = zip(self.sprinzl, self.scores, strict=True)
        return [label for label, score in scored if score is not None and score >= CALL_THRESHOLD]

    def svg(self) -> str:
        """The cloverleaf, as the text of an SVG file."""
        return draw_cloverleaf(self)

    def save_svg(self, path: str | Path) -> None:
        with atomic_file(path) as file:
            file.write(self.svg().encode())

    def _named(self, carried: str | None) -> str:
        kind = " pseudogene" if self.pseudogene else " fragment" if self.fragment else ""
        return "-".join(filter(None, ["tRNA", carried, self.anticodon])) + kind

    def _repr_svg_(self) -> str:
        return self.svg()


class Trnas(list[Trna]):
    """A list whose first tRNAs a notebook draws."""

    def _repr_html_(self) -> str:
        more = f" The first {_SHOWN_IN_NOTEBOOK} are drawn." * (len(self) > _SHOWN_IN_NOTEBOOK)
        drawings = "".join(trna.svg() for trna in self[:_SHOWN_IN_NOTEBOOK])
        return f"<p>{counted(len(self), 'tRNA')}.{more}</p><div>{drawings}</div>"


def column_scores(scored: Scored) -> np.ndarray:
    """[cloverleaf, column of LABELS]: the score as it is written, or NaN where there is no uridine."""
    sites = scored.by_molecule
    scores = np.full((len(scored), INTRON_COLUMN + 1), np.nan)
    scores[sites.molecules, sites.columns] = round_scores(sites.scores)
    return scores[:, : len(LABELS)]


def trnas_of(scored: Scored, rows: Indices, without: Iterable[str] = ()) -> list[Trna]:
    """Make a `Trna` of the gene in each of these rows."""
    found, ends = scored.cloverleaves.take(rows), scored.ends
    steps, scores = steps_from_five_prime(found), _scores_by_base(scored)
    trnas = []

    @cache
    def enzymes_of(makers: bytes) -> dict[str, Any]:
        """The fields that follow from a gene's makers, which few genes differ in. A pseudogene has none."""
        bits = np.frombuffer(makers, np.uint8)
        return {
            "enzymes": enzymes_by_position(bits),
            "without": tuple(name for name in without if (bits & bits_of([name])).any()),
            "knocked_out": lost_positions(bits, without),
        }

    described = zip(scored.names[rows].to_dicts(), labels_along(steps), structures(found, steps), strict=True)
    for at, (names, labels, structure) in enumerate(described):
        row, bases = rows[at], slice(found.five_prime[at], found.three_prime[at] + 1)
        record, lineage = int(scored.record_of[row]), scored.classification.lineages[row]
        record_id, strand = scored.records.ids[record], "-" if scored.reverse[row] else "+"
        start, end = int(scored.starts[row]), int(ends[row])
        trna = Trna(
            id=record_id,
            start=start,
            end=end,
            strand=strand,
            amino_acid=names["amino_acid"],
            anticodon=names["anticodon"],
            lineage=LINEAGES[lineage] if lineage >= 0 else None,
            fragment=bool(found.fragment[at]),
            place=record_id if names["alone"] and strand == "+" else f"{record_id}:{start}-{end}({strand})",
            sequence=decode(scored.sequences.bases[bases]),
            sprinzl=labels,
            structure=structure,
            scores=tuple(np.where(np.isnan(scores[bases]), _NONE, scores[bases]).tolist()),
            gene=names["gene"],
            isotype=names["isotype"],
            source=scored.records.input_of(record).source,
            pseudogene=bool(found.pseudogene[at]),
            organism=scored.organism_names[int(scored.organism_of_record[record])],
            **enzymes_of((scored.makers[row] * ~found.pseudogene[at]).tobytes()),
        )
        trnas.append(trna)
    return trnas


def _scores_by_base(scored: Scored) -> np.ndarray:
    """For each base of `sequences`, its score as it is written, or NaN. In an intron, only a call has one."""
    sites, written = scored.by_molecule, round_scores(scored.by_molecule.scores)
    shown = (sites.columns != INTRON_COLUMN) | (written >= CALL_THRESHOLD)
    scores = np.full(len(scored.sequences.bases), np.nan)
    scores[scored.uridines[shown]] = written[shown]
    return scores
