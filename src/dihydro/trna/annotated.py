"""Number the tRNA genes that an annotation names, and reconcile them with those that the search found."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dihydro.sequences import COMPLEMENT, MARGIN, Batch, Gene, Indices, encode
from dihydro.trna.cloverleaves import Cloverleaves, placed_in, stacked
from dihydro.trna.known import fit_known
from dihydro.trna.sprinzl import COLUMN, columns_of

# What a fit must gain, in bits, to overrule the annotation's strand or exons, or to run on across the origin.
_OVERRULING = 10
_SAME_GENE = 30  # shared bases. Neighbouring genes share far fewer, and the shortest tRNAs have over 40.
_LANDMARKS = columns_of(["27", "34", "43"])  # every cloverleaf has an anticodon arm


class Unfitted(NamedTuple):
    """An annotated gene that holds no whole cloverleaf as it is annotated."""

    record: int
    gene: Gene
    respliced: bool  # it holds one with its intron moved


class Annotated(NamedTuple):
    cloverleaves: Cloverleaves
    names: list[str | None]  # of each cloverleaf, where the annotation has one
    unfitted: list[Unfitted]


class _Reading(NamedTuple):
    """One way to read an annotated gene."""

    gene: int  # its place among the batch's genes
    record: int
    reverse: bool
    path: Indices  # the buffer index of each base of its exons, in the record's order
    cost: int
    respliced: bool = False  # with other introns than the annotation's


class _Placed(NamedTuple):
    """An annotated gene that lies in the batch."""

    record: int
    gene: Gene
    paths: list[Indices]  # see `_paths`


class _Candidate(NamedTuple):
    """A cloverleaf that may be an annotated gene."""

    row: int  # among those searched, followed by those fitted
    net_score: float


def fit_genes(batch: Batch, searched: Cloverleaves | None = None) -> Annotated:
    """The cloverleaves of `batch.genes`, together with those of `searched` that are other genes."""
    genes = [
        _Placed(record, gene, paths)
        for record, annotated in batch.genes.items()
        for gene in annotated
        if (paths := _paths(batch, record, gene))
    ]
    fits, fitted = _fit(batch, [each for index, gene in enumerate(genes) for each in _readings(index, *gene)])
    searched = fits.take(np.empty(0, np.int64)) if searched is None else searched
    both = stacked(searched, fits)

    # The search comes first, so that it wins a tie: it has the tRNA's true ends.
    candidates: list[list[_Candidate]] = [[] for _ in genes]
    also_found = _also_found(batch, searched, [placed.paths[0] for placed in genes])
    for index, row in also_found.items():
        overruled = genes[index].gene.strand == ("+" if searched.reverse[row] else "-")
        candidates[index].append(_Candidate(row, searched.scores[row] - _OVERRULING * overruled))
    net_scores = fits.scores - [reading.cost for reading in fitted]
    for row, reading in enumerate(fitted):
        candidates[reading.gene].append(_Candidate(len(searched) + row, net_scores[row]))
    # In order of net score, so that each gene's best whole reading has the last word.
    respliced = {
        fitted[row].gene: fitted[row].respliced for row in np.argsort(net_scores) if not fits.fragment[row]
    }

    chosen: dict[int, Gene | None] = {}  # by row
    unfitted = []
    for index, (record, gene, _) in enumerate(genes):
        whole = [candidate for candidate in candidates[index] if not both.fragment[candidate.row]]
        if candidates[index]:
            best = max(whole or candidates[index], key=lambda candidate: candidate.net_score)
            chosen.setdefault(best.row, gene)
        moved = respliced.get(index, False)
        if moved or not whole:
            unfitted.append(Unfitted(record, gene, moved))
    unannotated = sorted(set(range(len(searched))) - set(also_found.values()))
    return _in_order(both, chosen | dict.fromkeys(unannotated), unfitted)


def _paths(batch: Batch, record: int, gene: Gene) -> list[Indices]:
    """The gene's bases as buffer indices, or nothing if none lies in the record.

    A gene that overhangs its record is clipped. If it runs past the end, a second path goes on across the
    origin, which is how GFF3 writes such a gene of a circular record.
    """
    shift = int(batch.offsets[record])  # from a place in the record to one in the buffer
    length, start = int(batch.offsets[record + 1]) - shift, gene.start
    bounds = np.array(gene.exons).ravel()
    past_origin = np.maximum.accumulate(np.diff(bounds, prepend=bounds[0]) < 0)
    bounds += length * past_origin  # so that they count on from the record's length
    if bounds[-1] - bounds[0] > MARGIN:  # no tRNA gene is that long: one base will do to name it as unfitted
        return [np.array([start + shift])]
    places = np.concatenate([np.arange(max(low, 0), high) for low, high in bounds.reshape(-1, 2)])
    clipped, beyond = places[places < length] + shift, places[places >= length] - length
    beyond = beyond[beyond < start]  # short of the gene itself
    around = np.append(clipped, beyond + shift)
    if not len(clipped):
        return []
    return [around] if gene.crosses_origin or not len(beyond) else [clipped, around]


def _readings(index: int, record: int, gene: Gene, paths: list[Indices]) -> list[_Reading]:
    """The gene as annotated, and read in the ways that mend the common errors of annotations."""
    reverse = gene.strand == "-"
    readings = [_Reading(index, record, reverse, paths[0], 0)]
    readings.append(_Reading(index, record, not reverse, paths[0], 0 if gene.strand == "." else _OVERRULING))
    readings += [_Reading(index, record, reverse, path, _OVERRULING) for path in paths[1:]]
    return readings + [
        _Reading(index, record, reverse, path, _OVERRULING, True) for path in _respliced(paths[0])
    ]


def _respliced(path: Indices) -> list[Indices]:
    """Other paths for a spliced gene: with its introns left in, and with their bounds moved by a base."""
    steps = np.diff(path)
    if not (steps > 1).any() or (steps < 0).any():
        return []
    ends, starts = path[:-1][steps > 1] + 1, path[1:][steps > 1]  # of the exons, where they meet an intron
    paths = [np.arange(path[0], path[-1] + 1)]
    for end_shift, start_shift in itertools.product([-1, 0, 1], repeat=2):
        if end_shift or start_shift:
            exons = zip([path[0], *starts + start_shift], [*ends + end_shift, path[-1] + 1], strict=True)
            paths.append(np.unique(np.concatenate([np.arange(*exon) for exon in exons])))
    return paths


def _fit(batch: Batch, readings: list[_Reading]) -> tuple[Cloverleaves, list[_Reading]]:
    """The cloverleaves of the spliced readings, placed in the batch, and the reading that gave each."""
    paths = [reading.path[::-1] if reading.reverse else reading.path for reading in readings]
    sizes = [len(path) for path in paths]
    reverse = np.array([reading.reverse for reading in readings], np.bool_)
    records = np.array([reading.record for reading in readings], np.int64)
    places = np.concatenate([np.empty(0, np.int64), *paths])
    bases = np.where(np.repeat(reverse, sizes), COMPLEMENT[batch.bases[places]], batch.bases[places])
    spliced = Batch(bases, np.cumsum([0, *sizes]), [""] * len(paths))
    found = _without_spare_bases(fit_known(spliced))
    placed = placed_in(batch, found, places[found.sites], records[found.records], reverse[found.records])
    return placed, [readings[row] for row in found.records]


def _without_spare_bases(found: Cloverleaves) -> Cloverleaves:
    """Annotations may be a base too wide. Beyond a tRNA, only histidine's G-1 and a whole CCA belong."""
    sites = found.sites.copy()
    histidine = (found.aligned[:, columns_of(["-1", "34", "35", "36"])] == encode("GGUG")).all(axis=1)
    sites[~histidine, COLUMN["-1"]] = -1
    sites[sites[:, COLUMN["76"]] < 0, COLUMN["74"] :] = -1
    return replace(found, sites=sites)


def _also_found(batch: Batch, searched: Cloverleaves, paths: list[Indices]) -> dict[int, int]:
    """The row of `searched` that lies on each path, for the paths that have one."""
    found_at = np.full(len(batch.bases), -1, np.int32)
    rows, columns = np.nonzero(searched.sites >= 0)
    found_at[searched.sites[rows, columns]] = rows
    also_found = {}
    for index, path in enumerate(paths):
        hits = found_at[path]
        shared = np.bincount(hits[hits >= 0], minlength=1)
        if shared.max() >= _SAME_GENE:
            also_found[index] = int(shared.argmax())
    return also_found


def _in_order(both: Cloverleaves, chosen: dict[int, Gene | None], unfitted: list[Unfitted]) -> Annotated:
    found, genes = both.take(np.array(list(chosen), np.int64)), list(chosen.values())
    # The annotation knows more than the fit does of whether a gene works.
    verdicts = [
        gene.pseudogene if gene else fitted for gene, fitted in zip(genes, found.pseudogene, strict=True)
    ]
    found = replace(found, pseudogene=np.array(verdicts, np.bool_))
    # A gene that is annotated twice, with other ends, is one gene.
    landmarks = np.column_stack([found.sites[:, _LANDMARKS], found.reverse, found.first * found.fragment])
    rows = np.unique(landmarks, axis=0, return_index=True)[1]
    rows = rows[np.argsort(found.first[rows], kind="stable")]
    names = [gene.name if gene else None for gene in genes]
    return Annotated(found.take(rows), [names[row] for row in rows], unfitted)
