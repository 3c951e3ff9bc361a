"""A tRNA and its mutant, side by side."""

from typing import Any, NamedTuple

import polars as pl
from markupsafe import Markup

from dihydro.drawing import svg
from dihydro.drawing.cloverleaf_svg import Marks, draw_cloverleaf, draw_unfolded
from dihydro.formats.read_summary import counted
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.pairs import Pair
from dihydro.report.gathered.changes import Change, Effect
from dihydro.report.searched import site_facts, trna_facts
from dihydro.report.table import LONGEST_TEXT
from dihydro.trna.sprinzl import INTRON

_LONGEST_SPELLED = 12  # bases of an insertion or a deletion
_CARRIERS_NAMED, _CARRIERS_SEARCHED = 5, 500
_WITHOUT_SITE = {
    "none": "no site changes",
    "unfolded": "no tRNA is found here any more, so none of its D is called",
}


class DrawnPair(NamedTuple):
    variant: str
    trna: Trna
    drawings: Markup
    words: str  # what the variant is, and what it does
    carriers: str
    facts: dict[str, Any]


def draw_pair(change: Change, search_words: str) -> DrawnPair:
    reference, mutant, replaced, new = change.pair
    effects, variant = change.effects, svg.shorten(change.rows["variant"][0], LONGEST_TEXT)
    sites = {
        effect.sprinzl: (effect.alt_score or 0) >= CALL_THRESHOLD for effect in effects if effect.sprinzl
    }
    before = draw_cloverleaf(reference, with_key=False, marks=Marks("Reference", replaced, {}))
    if mutant is None:
        after = draw_unfolded(reference, "Variant")
    else:
        remarks = {
            effect.mutant_sprinzl or effect.sprinzl: f"{_site(effect)} {effect.effect}"
            for effect in effects
            if effect.sprinzl and not (effect.effect == "lost" and effect.sprinzl in mutant.calls)
        }
        if len(new) == len(replaced) == 1 and mutant.sprinzl[new.start] != INTRON:
            # Not A14G, which typed as a change would count along the record.
            label = mutant.sprinzl[new.start]
            remarks.setdefault(
                label, f"{mutant.sequence[new.start]} for {reference.sequence[replaced.start]}{label}"
            )
        after = draw_cloverleaf(mutant, with_key=False, marks=Marks("Variant", new, remarks))

    affected = [site_facts(label, "D", reference) for label in sites]
    facts = trna_facts(reference, affected + [[reference.sprinzl[at], ""] for at in replaced[:1]])
    named = change.rows.select(pl.col("sample").append(pl.col("filter"))).to_series().drop_nulls()
    facts["kinds"] += dict.fromkeys(
        [variant, *change.rows["effect"], *named.head(_CARRIERS_SEARCHED), *search_words.split()]
    )
    words = f"{_edit(change.pair)}: {'; '.join(map(spell_effect, effects))}."
    told = {label for label, called in (dict.fromkeys(reference.calls, True) | sites).items() if called}
    renumbered = any(effect.mutant_sprinzl not in (None, effect.sprinzl) for effect in effects)
    if mutant and (renumbered or told - {INTRON} != set(mutant.calls)):
        words += (
            f" The mutant is numbered anew, and has {', '.join(map(svg.call_name, mutant.calls)) or 'no D'}."
        )
    if reference.strand == "-":
        words += " The gene lies on the − strand, and the bases are given as the tRNA reads."
    return DrawnPair(variant, reference, Markup(before + after), words, _carriers(change.rows), facts)


def _carriers(rows: pl.DataFrame) -> str:
    """For example `Carried by P1 (genotype 0/1, allele fraction 0.31). FILTER: PASS.`"""
    count, status = rows.select("carriers", "filter").row(0)
    samples = (
        rows.select("sample", "genotype", "allele_fraction").drop_nulls("sample").unique(maintain_order=True)
    )
    named = []
    for sample, genotype, fraction in samples.head(_CARRIERS_NAMED).iter_rows():
        details = [
            genotype and f"genotype {genotype}",
            None if fraction is None else f"allele fraction {fraction:.3g}",
        ]
        named.append(f"{sample} ({', '.join(filter(None, details))})" if any(details) else sample)
    if count and count > len(named):
        named.append(counted(count - len(named), "more sample" if named else "sample"))
    return svg.shorten(
        f"Carried by {', '.join(named)}. " * bool(named) + f"FILTER: {status}." * bool(status), 1000
    )


def spell_effect(effect: Effect) -> str:
    """For example `D20 lost (0.82 to 0)`."""
    if effect.sprinzl is None:
        return _WITHOUT_SITE.get(effect.effect, effect.effect)
    before, after = (svg.brief(score) if score else "0" for score in (effect.ref_score, effect.alt_score))
    return f"{_site(effect)} {effect.effect} ({before} to {after})"


def _site(effect: Effect) -> str:
    """`D20`, or `U20` if it is called neither before nor after."""
    name = svg.call_name(effect.sprinzl or "")
    return name if max(effect.ref_score or 0, effect.alt_score or 0) >= CALL_THRESHOLD else f"U{name[1:]}"


def _edit(pair: Pair) -> str:
    """For example `U becomes C at Sprinzl position 20`."""
    reference, mutant, replaced, new = pair
    if not replaced and not new and mutant and mutant.sequence == reference.sequence:
        return "The gene keeps its sequence"
    at = reference.sprinzl[min(replaced.start, len(reference.sprinzl) - 1)]
    place = "in the intron" if at == INTRON else f"{'at' if replaced else 'before'} Sprinzl position {at}"
    old = _bases(reference, replaced)
    if len(replaced) == len(reference.sequence):
        return "The whole gene is gone"
    if mutant is None:
        return f"{f'{old} is changed' if old else 'An insertion'} {place}"
    fresh = _bases(mutant, new)
    if old and fresh:
        return f"{old} becomes {fresh} {place}"
    if old or fresh:
        return f"{old or fresh} is {'deleted' if old else 'inserted'} {place}"
    return "A change at the end of the gene"


def _bases(trna: Trna, indices: range) -> str:
    bases = trna.sequence[indices.start : indices.stop]
    return bases if len(bases) <= _LONGEST_SPELLED else f"a stretch of {len(bases):,} bases"
