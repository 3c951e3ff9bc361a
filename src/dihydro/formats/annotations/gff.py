"""tRNA genes in GFF3, and in GTF, which has the same columns."""

import re
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import unquote

from dihydro.formats.annotations.coordinates import Found, Line, Span, is_span, spliced
from dihydro.formats.annotations.features import PSEUDO
from dihydro.formats.annotations.rows import data_rows
from dihydro.formats.text import Source
from dihydro.sequences import MARGIN, Gene

Key = tuple[str, str]  # a sequence's id and a feature's

_SEQUENCE, _SOURCE, _TYPE, _START, _END, _SCORE, _STRAND, _PHASE, _ATTRIBUTES = range(9)
_TRNA_TYPE = re.compile(r"(\w+_)?trna(scan)?|so:0000253|so:0000778")
_GENE_TYPE = re.compile(r"\w*gene")
_TRANSCRIPT_TYPE = re.compile(r"(nc_?)?rna|(pseudogenic_|primary_)?transcript")
_PARTS = {"exon": "exon", "noncoding_exon": "exon", "pseudogenic_exon": "exon", "intron": "intron"}
_TRNA_BIOTYPE = re.compile(r"(\w+_)?trna(s|scan|_pseudogene)?")
_ATTRIBUTE = re.compile(r'(?:^|;) *([^\s=;]+)(?:=([^;]*)| +"([^"]*)"| +([^;]*))?')
_ID = re.compile(r"(?:^|;) *ID=([^;]*)")
_PARENT = re.compile(r'(?:^|;) *(?:Parent=|transcript_id "?)([^";]*)')
_NAMES = ("gene", "gene_name", "locus_tag", "Name", "gene_id")  # the first that a gene has names it
_LONGEST_EXON = 60  # lines that share an ID and are all longer than this are whole genes


class _Feature(NamedTuple):
    """One line of the file, with its attributes parsed."""

    line: Line
    cells: list[str]
    attributes: dict[str, str]

    @property
    def ends(self) -> tuple[int, int]:
        return self.line.integer(self.cells[_START]) - 1, self.line.integer(self.cells[_END])

    @property
    def span(self) -> Span:
        return self.line.span(*self.ends)

    @property
    def length(self) -> int:
        start, end = self.span
        return end - start

    @property
    def biotypes(self) -> list[str]:
        return [value.lower() for key, value in self.attributes.items() if key.endswith(("type", "_class"))]

    @property
    def typed_as_trna(self) -> bool:
        """Whether this is a tRNA by its type, its biotype, an anticodon or (in UCSC's GTF) its source."""
        named = self.cells[_TYPE].lower().startswith("trna") or "anticodon" in self.attributes
        return named or any(map(_TRNA_BIOTYPE.fullmatch, self.biotypes or [self.cells[_SOURCE].lower()]))

    @property
    def pseudogene(self) -> bool:
        flags = [self.attributes.get(key, "false").lower() for key in ("pseudo", "pseudogene")]
        words = [self.cells[_TYPE].lower(), self.attributes.get("status", ""), *self.biotypes]
        remarked = any(value.lower() in PSEUDO for value in self.attributes.values())  # as in Note=pseudo
        return remarked or flags != ["false", "false"] or any("pseudo" in word for word in words)

    @property
    def circular(self) -> bool:
        return any(self.attributes.get(key, "").lower() == "true" for key in ("Is_circular", "is_circular"))

    @property
    def id(self) -> str:
        in_gtf = "gene_id" if _GENE_TYPE.fullmatch(self.cells[_TYPE].lower()) else "transcript_id"
        return self.attributes.get("ID") or self.attributes.get(in_gtf) or f"line {self.line.number}"

    @property
    def parents(self) -> list[str]:
        return self.attributes.get("Parent", self.attributes.get("gene_id", "")).split(",")


class _Features:
    """The lines that may belong to a tRNA. Exons and introns are filed under their parents."""

    def __init__(self) -> None:
        self.trnas: dict[Key, list[_Feature]] = defaultdict(list)
        self.genes: dict[Key, list[_Feature]] = defaultdict(list)
        self.untyped_transcripts: dict[Key, list[_Feature]] = defaultdict(list)
        self.parts: dict[Key, list[_Feature]] = defaultdict(list)
        self.other_transcripts: set[Key] = set()  # so that a genome's exons need not be kept
        self.circles: dict[str, int] = {}  # the lengths of circular sequences

    def add(self, line: Line, cells: list[str]) -> None:
        sequence, kind, text = unquote(cells[_SEQUENCE]), cells[_TYPE].lower(), _ninth_column(cells)
        if kind in _PARTS:
            parents = found[1].split(",") if (found := _PARENT.search(text)) else []
            for key in {(sequence, parent.strip()) for parent in parents} - self.other_transcripts:
                self.parts[key].append(_Feature(line, cells, _attributes(text)))
        elif kind != "cds" and (_TRANSCRIPT_TYPE.fullmatch(kind) or _may_matter(cells)):
            self._sort(sequence, kind, _Feature(line, cells, _attributes(text)))
        elif kind.endswith("rna") and (found := _ID.search(text)):
            self.other_transcripts.add((sequence, found[1]))

    def _sort(self, sequence: str, kind: str, feature: _Feature) -> None:
        key, transcript = (sequence, feature.id), _TRANSCRIPT_TYPE.fullmatch(kind)
        if _TRNA_TYPE.fullmatch(kind) or (transcript and feature.typed_as_trna):
            self.trnas[key].append(feature)
        elif _GENE_TYPE.fullmatch(kind) and feature.typed_as_trna:
            self.genes[key].append(feature)
        elif transcript and not feature.biotypes:
            self.untyped_transcripts[key].append(feature)
        elif feature.circular:
            self.circles[sequence] = feature.line.integer(feature.cells[_END])
        elif transcript or kind.endswith("rna"):
            self.other_transcripts.add(key)

    def genes_above(self, sequence: str, feature: _Feature) -> list[Key]:
        return [(sequence, parent) for parent in feature.parents if (sequence, parent) in self.genes]

    def molecules(self) -> dict[Key, list[_Feature]]:
        """The lines of each tRNA: its transcript if it has one, else its gene, else (in GTF) its exons."""
        found = dict(self.trnas)
        for key, lines in self.untyped_transcripts.items():
            if self.genes_above(key[0], lines[0]):
                found[key] = lines
        for key, lines in self.parts.items():
            exons = [part for part in lines if _PARTS[part.cells[_TYPE].lower()] == "exon"]
            in_gtf = exons and "Parent" not in exons[0].attributes
            if in_gtf and key not in found and (exons[0].typed_as_trna or self.genes_above(key[0], exons[0])):
                found[key] = exons
        parents = {gene for key, lines in found.items() for gene in self.genes_above(key[0], lines[0])}
        starts = {(key[0], line.span[0]) for key, lines in found.items() for line in lines}
        for key, lines in self.genes.items():
            if key not in parents and (key[0], lines[0].span[0]) not in starts:
                found.setdefault(key, lines)
        return found


def gff_genes(source: Source) -> Found:
    """Read the tRNA genes. Exons and introns may be children of the tRNA or of its gene."""
    features = _Features()
    for line, cells in data_rows(source, lambda cells: len(cells) > _PHASE and len(cells[_STRAND]) == 1):
        if len(cells) <= _PHASE:
            raise line.fault(f"a GFF line has 9 columns, and this has {len(cells)}; repair or remove it")
        features.add(line, cells)
    for key, lines in features.molecules().items():
        sequence = key[0]
        above = features.genes_above(sequence, lines[0])[:1]
        parents = [features.genes[gene][0] for gene in above]
        parts = next(filter(None, (features.parts.get(owner) for owner in [key, *above])), [])
        length = features.circles.get(sequence, 0)
        only_share_an_id = len(lines) > 1 and all(line.length > _LONGEST_EXON for line in lines)
        if only_share_an_id:
            for whole in lines:
                inside = [part for part in parts if _inside(part, whole)]
                yield sequence, _gene([whole], inside, parents, length)
        else:
            yield sequence, _gene(lines, parts, parents, length)


def _gene(lines: list[_Feature], parts: list[_Feature], parents: list[_Feature], length: int) -> Gene:
    """The gene of the lines with one ID. `length` is 0 unless the sequence is known to be circular."""
    family = [*parents, lines[0]]
    names = [feature.attributes.get(key) for key in _NAMES for feature in family]
    name = next(filter(None, [*names, *map(lines[0].attributes.get, ["ID", "product"])]), None)
    name = name and " ".join(unquote(name).split())
    # An exon that is written backwards spoils only its own gene, which is left out with a remark.
    if not all(is_span(*part.ends) for part in parts):
        return Gene(".", (), name)
    exons = [part for part in parts if _PARTS[part.cells[_TYPE].lower()] == "exon"]
    introns = [part.span for part in parts if part not in exons]
    strands = sorted({line.line.strand(line.cells[_STRAND]) for line in lines + exons} - {"."}) or ["."]
    spans = _along_the_gene({line.span for line in exons or lines}, lines, length)
    if len(spans) == 1:
        spans = lines[0].line.exons(spans[0], introns)
    if length:
        spans = [half for span in spans for half in _on_circle(span, length)]
    gene = spliced(strands[0], spans if len(strands) == 1 else [], length)
    return gene._replace(name=name, pseudogene=any(feature.pseudogene for feature in family))


def _along_the_gene(spans: set[Span], lines: list[_Feature], length: int) -> list[Span]:
    """Sort a gene's exons by position. If it crosses the origin, those beyond the origin come last."""
    ordered = sorted(spans)
    (first, _), (_, last) = ordered[0], ordered[-1]
    start, end = lines[0].span
    if start > end:
        return sorted(spans, key=lambda span: (span[0] < start, span))
    # Pieces at both ends of a circle: the gene begins after the widest gap between them.
    if first == 0 and (last == length or last > MARGIN):
        widest_gap = max(range(len(ordered)), key=lambda at: ordered[at][0] - ordered[at - 1][1])
        return ordered[widest_gap:] + ordered[:widest_gap]
    return ordered


def _on_circle(span: Span, length: int) -> list[Span]:
    """GFF3 counts on past the end of a circular sequence. A span across the origin becomes two."""
    start, end = span[0] % length, (span[1] - 1) % length + 1
    return [(start, end)] if start < end else [(start, length), (0, end)]


def _inside(inner: _Feature, outer: _Feature) -> bool:
    return outer.span[0] <= inner.ends[0] and inner.ends[1] <= outer.span[1]


def _may_matter(cells: list[str]) -> bool:
    """A quick test that spares most of a genome's lines the parsing of their attributes."""
    text = " ".join(cells).lower()
    return "trna" in text or "anticodon" in text or "is_circular" in text or cells[_TYPE].startswith("SO:")


def _ninth_column(cells: list[str]) -> str:
    """Rejoin the attributes, which are split up if the delimiter is a space or a semicolon."""
    parts = cells[_ATTRIBUTES:]
    return (";" if parts and "=" in parts[0] else " ").join(parts)


def _attributes(text: str) -> dict[str, str]:
    return {key: "".join(values).strip() for key, *values in _ATTRIBUTE.findall(text)}
