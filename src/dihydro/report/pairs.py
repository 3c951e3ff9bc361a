"""A tRNA and its mutant, side by side."""

from typing import Any, NamedTuple

from markupsafe import Markup

from dihydro.drawing import svg
from dihydro.drawing.cloverleaf_svg import Marks, draw_cloverleaf, draw_unfolded
from dihydro.prediction.numbered import Trna
from dihydro.prediction.variants.pairs import Pair
from dihydro.report.gathered.changes import Change, Effect
from dihydro.report.searched import site_facts, trna_facts
from dihydro.trna.sprinzl import INTRON

_LONGEST_SPELLED = 12  # bases of an insertion or a deletion
_WITHOUT_SITE = {"none": "no site changes", "unfolded": "no cloverleaf fits any more"}


class DrawnPair(NamedTuple):
    variant: str
    trna: Trna
    drawings: Markup
    words: str  # what the variant is, and what it does
    facts: dict[str, Any]


def draw_pair(change: Change) -> DrawnPair:
    reference, mutant, replaced, new = change.pair
    sites = {effect.sprinzl: effect.effect for effect in change.effects if effect.sprinzl}
    before = draw_cloverleaf(reference, with_key=False, marks=Marks("Reference", replaced, {}))
    if mutant is None:
        after = draw_unfolded(reference, "Variant")
    else:
        remarks = {label: f"{svg.call_name(label)} {effect}" for label, effect in sites.items()}
        if len(new) == len(replaced) == 1 and mutant.sprinzl[new.start] != INTRON:
            label = mutant.sprinzl[new.start]
            remarks.setdefault(
                label, f"{reference.sequence[replaced.start]}{label}{mutant.sequence[new.start]}"
            )
        after = draw_cloverleaf(mutant, with_key=False, marks=Marks("Variant", new, remarks))

    affected = [site_facts(label, True, reference.lineage) for label in sites]
    facts = trna_facts(reference, affected + [[reference.sprinzl[at], ""] for at in replaced[:1]])
    variant = svg.shorten(change.variant, 200)
    facts["kinds"] += [variant, *dict.fromkeys(effect.effect for effect in change.effects)]
    words = f"{_edit(change.pair)}: {'; '.join(map(spell_effect, change.effects))}."
    if reference.strand == "-":
        words += " The gene lies on the − strand, and the bases are given as the tRNA reads."
    return DrawnPair(variant, reference, Markup(before + after), words, facts)


def spell_effect(effect: Effect) -> str:
    """For example `D20 lost (0.82 to 0)`."""
    if effect.sprinzl is None:
        return _WITHOUT_SITE.get(effect.effect, effect.effect)
    before, after = (svg.brief(score) if score else "0" for score in (effect.ref_score, effect.alt_score))
    return f"{svg.call_name(effect.sprinzl)} {effect.effect} ({before} to {after})"


def _edit(pair: Pair) -> str:
    """For example `U becomes C at Sprinzl position 20`."""
    reference, mutant, replaced, new = pair
    at = reference.sprinzl[min(replaced.start, len(reference.sprinzl) - 1)]
    place = "in the intron" if at == INTRON else f"{'at' if replaced else 'before'} Sprinzl position {at}"
    old = _bases(reference, replaced)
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
