"""What the annotation formats share: positions and strands in cells, and genes made of spans."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dihydro.errors import InputError
from dihydro.formats.read_summary import counted
from dihydro.sequences import MARGIN, Gene

Span = tuple[int, int]  # 0-based and half-open; one that ends before it starts runs across the origin
Found = Iterator[tuple[str, Gene]]  # with the id of each gene's sequence

_NAMES_SHOWN = 5
_STRANDS = {"+": "+", "-": "-", "−": "-", "–": "-", ".": ".", "?": "."}


class Line(NamedTuple):
    """A line of an annotation. It reads its own cells, so that a fault in one names the line."""

    name: str
    number: int

    def fault(self, reason: str) -> InputError:
        return InputError(reason, self.name, self.number)

    def integer(self, cell: str) -> int:
        """A position, also as a spreadsheet formats it: 1,234 or 1 234 or 1234.0."""
        # R writes 1e+05 only where that is exact. A spreadsheet's E form is rounded, unless all digits show.
        power = re.fullmatch(r"[0-9](?:\.([0-9]+))?([eE])\+(0[0-9])", cell)
        if power and (power[2] == "e" or len(power[1] or "") >= int(power[3])):
            return round(float(cell))
        if not re.fullmatch(r"-?[0-9]{1,12}([.,]00?)?|[1-9][0-9]{0,2}([,. '][0-9]{3}){1,3}", cell):
            raise self.fault(f"{cell[:40]!r} is no position; write a whole number, with all its digits")
        return int(re.sub(r"[.,]00?$|[,. ']", "", cell))

    def integers(self, cell: str) -> list[int]:
        return [self.integer(part.strip()) for part in cell.rstrip(",").split(",")]

    def span(self, start: int, end: int) -> Span:
        """Check the ends of a gene or exon. It may overhang its sequence, or end soon after the origin."""
        if not is_span(start, end):
            raise self.fault("the end lies before the start or before the sequence; correct the positions")
        return start, end

    def strand(self, cell: str) -> str:
        if not (strand := strand_of(cell)):
            raise self.fault(f"the strand is {cell[:40]!r}; write + or -, or . if it is not known")
        return strand

    def exons(self, gene: Span, introns: Iterable[Span]) -> list[Span]:
        start, end = gene
        introns = sorted(set(introns), key=lambda intron: (intron[0] < start, intron))
        bounds = [start, *itertools.chain(*introns), end]
        if sum(later <= earlier for earlier, later in itertools.pairwise(bounds)) != (start > end):
            raise self.fault("an intron does not lie inside its gene; correct the positions")
        return list(zip(bounds[::2], bounds[1::2], strict=True))


def is_span(start: int, end: int) -> bool:
    """Whether these can be the ends of a gene or an exon, perhaps across the origin of a circle."""
    # The part beyond the origin is short, and far shorter than the circle. Else the two were swapped.
    swapped = start > end and (end > MARGIN or start < 2 * end)
    return end > 0 and start != end and not swapped


def strand_of(cell: str) -> str | None:
    """+, - or . for unknown, also as a spreadsheet or a word processor saves them."""
    return _STRANDS.get(cell.lstrip("'"))


def spliced(strand: str, exons: Iterable[Span], length: int = 0) -> Gene:
    """Make a gene of these exons. They are dropped if out of order, or too far apart for one transcript.

    They may pass the origin once. `length` is the record's, where that is known.
    """
    exons = tuple(exons)
    return Gene(strand, exons if _in_one_piece(exons, length) else ())


def _in_one_piece(exons: tuple[Span, ...], length: int) -> bool:
    if not exons or any(start == end for start, end in exons):
        return False
    bounds = list(itertools.chain(*exons))
    first, last = bounds[0], bounds[-1]
    before_origin = [earlier for earlier, later in itertools.pairwise(bounds) if later < earlier]
    if not before_origin:
        return len(exons) == 1 or last - first <= MARGIN
    circle = max(length, before_origin[0])
    return len(before_origin) == 1 and last < first and circle - first + last <= MARGIN


def by_sequence(found: Iterable[tuple[str, Gene]]) -> dict[str, list[Gene]]:
    """Sort the genes that have exons by sequence and position.

    A gene that is listed twice keeps its first name, and is a pseudogene if either line says so.
    """
    genes: dict[str, dict[tuple, Gene]] = defaultdict(dict)
    for sequence, gene in found:
        if gene.exons:
            place = gene.exons, gene.strand
            first = genes[sequence].get(place, gene)
            genes[sequence][place] = first._replace(pseudogene=first.pseudogene or gene.pseudogene)
    return {sequence: [by_place[place] for place in sorted(by_place)] for sequence, by_place in genes.items()}


def kept_genes(genes: list[Gene], source: str, remarks: list[str]) -> list[Gene]:
    """Keep the genes that have exons, and name the others in `remarks`."""
    if left_out := [gene.name for gene in genes if not gene.exons]:
        names = list(filter(None, left_out))
        shown = ", ".join(name[:40] for name in names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)
        remarks.append(
            f"{source}: left out {counted(len(left_out), 'annotated tRNA')} whose exons do not follow each "
            f"other{f' ({shown})' if shown else ''}; correct them, or give the spliced sequence as a record."
        )
    return [gene for gene in genes if gene.exons]
