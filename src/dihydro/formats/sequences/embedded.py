"""GFF3 that carries its sequences after a ##FASTA line, as Prokka and Bakta write it."""

import io
import itertools
import re
from collections.abc import Iterator

from dihydro.errors import InputError
from dihydro.formats.annotations.coordinates import by_sequence, kept_genes
from dihydro.formats.annotations.gff import gff_genes
from dihydro.formats.sequences.batching import Piece
from dihydro.formats.sequences.fasta import Scanner
from dihydro.formats.text import MAX_DOCUMENT_BYTES, Source

_DIRECTIVE = re.compile(r"^##FASTA.*\n", re.MULTILINE)


def gff_pieces(source: Source, remarks: list[str]) -> Iterator[Piece]:
    """The sequences, with the tRNA genes that the features above them name."""
    blocks = source.blocks(longest=MAX_DOCUMENT_BYTES)
    features, first_bases = _split_at_directive(blocks, source.name)
    found = list(gff_genes(Source(io.BytesIO(features.encode()), source.name)))
    kept_genes([gene for _, gene in found], source.name, remarks)
    genes = by_sequence(found)
    scanner = Scanner(source.name, line=features.count("\n") + 1)
    if not first_bases.strip():
        first_bases += next(blocks, "")
    if not first_bases.lstrip().startswith(">"):
        reason = "no '>' header follows ##FASTA; give the genome, and this file as its annotation"
        raise InputError(reason, source.name, features.count("\n")).mended_by("annotation")
    for piece in map(scanner.feed, itertools.chain([first_bases], blocks)):
        yield piece._replace(genes={i: genes[name] for i, name in enumerate(piece.ids) if name in genes})


def _split_at_directive(blocks: Iterator[str], name: str) -> tuple[str, str]:
    """The text up to the end of the ##FASTA line, and the rest of that block."""
    above: list[str] = []
    for block in blocks:
        if directive := _DIRECTIVE.search(block):
            return "".join([*above, block[: directive.end()]]), block[directive.end() :]
        above.append(block)
        if sum(map(len, above)) > MAX_DOCUMENT_BYTES:  # far more features than any microbe has
            break
    reason = "this is a GFF annotation, not sequences; give the genome, and this file as its annotation"
    raise InputError(reason, name).mended_by("annotation")
