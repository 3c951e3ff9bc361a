"""ARAGORN's batch output: a header for each sequence, then a line for each of its genes."""

import re

from dihydro.formats.annotations.coordinates import Found, Line, spliced
from dihydro.formats.text import AS_WINDOWS, Source

# For example: 3   tRNA-Phe   c[501,592]  34  (gaa)i(38,18). The intron's place counts from the 5′ end.
_GENE = re.compile(
    r"\d+\s+(?P<name>\S*tRNA\S*)\s+(?P<minus>c?)\[(?P<start>-?\d+),(?P<end>\d+)\]"
    r"(?:[^(]*\((?P<anticodon>\w*)\)(?:i\((?P<intron>\d+),(?P<size>\d+)\))?)?"
)


def aragorn_genes(source: Source) -> Found:
    sequence = header = ""
    for number, text in source.lines(AS_WINDOWS):
        line, text = Line(source.name, number), text[:2000].strip()
        if text.startswith(">"):
            header = "".join(text[1:].split()[:1])
        elif re.match(r"\d+ genes? found", text):  # a header without this line is a gene's own FASTA
            sequence = header
        elif found := _GENE.match(text):
            first, end = line.integer(found["start"]), line.integer(found["end"])
            start, end = line.span(first - 1 if first > 0 else first, end)  # ARAGORN counts -2, -1, 1, 2
            introns = []
            # Across the origin an intron's place depends on the record's length, which is not given.
            if found["intron"] and start < end:
                before, size = line.integer(found["intron"]) - 1, line.integer(found["size"])
                intron_start = end - before - size if found["minus"] else start + before
                introns = [(intron_start, intron_start + size)]
            gene = spliced("-" if found["minus"] else "+", line.exons((start, end), introns))
            name = found["name"].rstrip("*") + (f"({found['anticodon']})" if found["anticodon"] else "")
            yield sequence, gene._replace(name=name, pseudogene=found["name"].endswith("*"))
        elif re.match(r"\d+\s+\S*tRNA", text):
            raise line.fault("cannot read where the gene lies; repair or remove the line")
