"""tRNA genes in GFF3, and in GTF, which has the same columns."""

import re
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import unquote

from dihydro.formats.annotations.coordinates import Found, Line, Span, data_rows, spliced
from dihydro.formats.text import Source
from dihydro.sequences import Gene

_TRNA_TYPE = re.compile(r"(\w+_)?trna|so:0000253")
_TRNA_BIOTYPE = re.compile(r'type[= ]"?(?:Mt_)?tRNA\b')
_ID = re.compile(r"(?:^|;) *ID=([^;]*)")
_PARENT = re.compile(r"(?:^|;) *Parent=([^;]*)")
_GTF_ID = re.compile(r'\b(gene|transcript)_id "?([^";]+)')
_LONGEST_EXON = 60  # lines that share an ID and are all longer than this are whole genes


class _Part(NamedTuple):
    span: Span
    strand: str
    line: Line


def gff_genes(source: Source) -> Found:
    """Each tRNA feature, cut by its exons or introns. A gene typed as tRNA counts if it has no such child."""
    parts: dict[str, dict[tuple[str, str], list[_Part]]] = defaultdict(lambda: defaultdict(list))
    parents: set[tuple[str, str]] = set()
    other_transcripts, circles = set(), {}
    for line, cells in data_rows(source):
        if len(cells) < 8:
            raise line.fault(f"a GFF line has 9 columns, and this has {len(cells)}; repair or remove it")
        name, kind, attributes = unquote(cells[0]), cells[2].lower(), _attributes(cells[8:])
        if kind == "cds":
            continue
        own, above = _relations(attributes, kind)
        if _TRNA_TYPE.fullmatch(kind) or (kind == "transcript" and _TRNA_BIOTYPE.search(attributes)):
            role, keys = "trna", [own or f"line {line.number}"]
            parents.update((name, parent) for parent in above)
        elif kind == "trna_gene" or (kind.endswith("gene") and _TRNA_BIOTYPE.search(attributes)):
            role, keys = "gene", [own or f"line {line.number}"]
        elif kind in ("exon", "noncoding_exon", "intron"):
            role, keys = (
                kind.removeprefix("noncoding_"),
                [k for k in above if (name, k) not in other_transcripts],
            )
        else:
            if kind in ("mrna", "transcript", "lnc_rna"):
                other_transcripts.add((name, own))  # so that a whole genome's exons need not be kept
            elif "is_circular=true" in attributes.lower():
                circles[name] = line.integer(cells[4])
            continue
        for key in keys:
            span = line.span(line.integer(cells[3]) - 1, line.integer(cells[4]))
            parts[role][name, key].append(_Part(span, cells[6], line))

    starts = {(name, part.span[0]) for (name, _), own_parts in parts["trna"].items() for part in own_parts}
    childless = {
        feature: own_parts
        for feature, own_parts in parts["gene"].items()
        if feature not in parents and (feature[0], own_parts[0].span[0]) not in starts
    }
    for feature, own_parts in (childless | parts["trna"]).items():
        for gene in _assemble(own_parts, parts["exon"].get(feature, []), parts["intron"].get(feature, [])):
            end = gene.exons[-1][1] if gene else 0
            yield feature[0], None if end > circles.get(feature[0], end) else gene


def _attributes(cells: list[str]) -> str:
    """The ninth column, which a delimiter of spaces or semicolons has cut up."""
    return (";" if cells and "=" in cells[0] else " ").join(cells)


def _relations(attributes: str, kind: str) -> tuple[str, list[str]]:
    """A feature's own id and those of its parents."""
    own, parents = _ID.search(attributes), _PARENT.search(attributes)
    if own or parents:
        return own[1].strip() if own else "", [
            key.strip() for key in parents[1].split(",")
        ] if parents else []
    gtf = dict(_GTF_ID.findall(attributes))
    gene, transcript = gtf.get("gene", ""), gtf.get("transcript", "")
    if kind.endswith(("exon", "intron")):
        return "", [transcript] if transcript else []
    return (gene, []) if kind == "gene" else (transcript, [gene])


def _assemble(parts: list[_Part], exons: list[_Part], introns: list[_Part]) -> list[Gene | None]:
    """The genes that the lines with one ID describe."""
    if len(parts) > 1 and all(part.span[1] - part.span[0] > _LONGEST_EXON for part in parts):
        return [
            gene for part in parts for gene in _assemble([part], _inside(part, exons), _inside(part, introns))
        ]
    strands = {part.line.strand(part.strand) for part in parts + exons}
    spans = sorted({part.span for part in exons or parts})
    if len(spans) == 1:
        spans = parts[0].line.exons(spans[0], [intron.span for intron in introns])
    return [spliced(strands.pop(), spans) if len(strands) == 1 else None]


def _inside(outer: _Part, parts: list[_Part]) -> list[_Part]:
    return [part for part in parts if outer.span[0] <= part.span[0] and part.span[1] <= outer.span[1]]
