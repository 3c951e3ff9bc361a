"""The third stage: each organism's lineages and enzymes, and what follows from them for each of its genes.

An organism is known only once all its records have been seen, so the genes wait for the end of the input.
`census.py` then gives their lineages. If there was DNA to search, they wait once more, since `genomes.py`
needs the lineages of all of an organism's records to say whose Dus genes it found.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from dihydro.dus.enzymes import Enzymes
from dihydro.kernels import map_in_order, thread_count
from dihydro.lineages import LINEAGES
from dihydro.models.bundled import load_model
from dihydro.models.calls import CALL_THRESHOLD
from dihydro.models.protocol import Classification, Model
from dihydro.prediction.census import Census
from dihydro.prediction.enzymes import IN_CYTOSOL, LIKE_E_COLI, Makers, bacterial_makers
from dihydro.prediction.genes import Genes, are_few
from dihydro.prediction.genomes import BACTERIA, PROKARYOTES, Prokaryotes
from dihydro.prediction.grouping import Grouped, Grouping
from dihydro.prediction.options import Options
from dihydro.sequences import Indices
from dihydro.trna.sprinzl import D_POSITIONS
from dihydro.waiting import Waiting


@dataclass(frozen=True)
class Classified(Grouped):
    classification: Classification


@dataclass(frozen=True)
class Inferred(Classified):
    makers: Makers  # [gene, D_POSITIONS]: see `enzymes.py`
    organism_names: pl.Series  # of the whole run, by number


class Inference:
    def __init__(self, model: Model, options: Options) -> None:
        # Results of a model that infers no lineage show the default model's.
        self._model = model if model.lineage_model else load_model("default")
        assert self._model.lineage_model is not None
        self.lineage_model = self._model.lineage_model
        self._census = Census(self.lineage_model, options.lineage)
        self._grouping = Grouping(across_files=options.organism_from is not None)
        self._stated = None if options.enzymes is None else Enzymes.stated(options.enzymes)
        self._threads = thread_count(options.threads)
        self.groups, self.prokaryotes = self._grouping.groups, Prokaryotes(0)

    def infer(self, located: Iterable[Genes]) -> Iterator[Inferred]:
        with Waiting[Grouped]() as unclassified, Waiting[Classified]() as without_enzymes:
            has_dna = False
            for genes in map(self._grouping.group, located):
                self._census.add(unclassified.add(genes))
                has_dna |= len(genes.evidence.records) > 0
            self._census.close(len(self.groups), self._threads)
            classified = map_in_order(self._classify, unclassified.replay(), self._threads, are_few)
            if has_dna:
                self.prokaryotes = Prokaryotes(len(self.groups))
                for each in classified:
                    self.prokaryotes.add(without_enzymes.add(each), each.classification)
                self.prokaryotes.close()
                classified = without_enzymes.replay()
            names = pl.Series([group.name for group in self.groups], dtype=pl.String)
            for each in classified:
                yield self._with_enzymes(each, names)

    def enzymes_of(self, organism: int, lineage: int) -> Enzymes | None:
        """What is known of a prokaryote's enzymes. Other lineages have None."""
        if lineage == BACTERIA and self._stated:
            return self._stated
        return self.prokaryotes.enzymes_of(organism, lineage) if lineage in PROKARYOTES else None

    def basis_of(self, organism: int, lineage: int) -> str:
        """What the verdict on a prokaryote's enzymes rests on."""
        if (enzymes := self.enzymes_of(organism, lineage)) is None:
            return ""
        if self._census.lineage == "each" and enzymes.basis == "trnas":
            return "Each tRNA was judged alone, so no Dus genes were read."
        if enzymes.basis == "mixture" and self.prokaryotes.genomes[organism, lineage].by_record:
            return (
                "The input mixes several genomes. Each complete one has the calls that its Dus genes allow."
            )
        return enzymes.note

    def _classify(self, genes: Grouped) -> Classified:
        return Classified(**vars(genes), classification=self._census.classify(genes))

    def _with_enzymes(self, genes: Classified, names: pl.Series) -> Inferred:
        """Let each bacterium's enzymes overrule the guess from its tRNAs, as far as they are known."""
        classification = genes.classification
        makers = np.zeros((len(genes), len(D_POSITIONS)), np.uint8)
        makers[classification.lineages == LINEAGES.index("eukaryote")] = IN_CYTOSOL
        for enzymes, rows in self._bacterial_genes(genes):
            guesses = {label: self._model.makes(genes.classification, label)[rows] for label in D_POSITIONS}
            makes = {label: enzymes.activities[label].given(guess) for label, guess in guesses.items()}
            classification = self._model.with_enzymes(classification, rows, makes)
            makers[rows] = bacterial_makers(enzymes)
            if enzymes.basis != "stated" and not enzymes.genes:
                # With no gene to go by, D16 is the sign of a bacterium that divides the work as E. coli does.
                makers[rows[np.broadcast_to(makes["16"], len(rows)) >= CALL_THRESHOLD]] = LIKE_E_COLI
        genes = replace(genes, classification=classification)
        return Inferred(**vars(genes), makers=makers, organism_names=names)

    def _bacterial_genes(self, genes: Classified) -> Iterator[tuple[Enzymes, Indices]]:
        """The rows of the bacterial genes, in groups that share their enzymes."""
        rows = np.flatnonzero(genes.classification.lineages == BACTERIA)
        has_genome = np.isin(genes.organism_of[rows], self.prokaryotes.organisms) & (self._stated is None)
        if not has_genome.all():
            yield self._stated or Enzymes(), rows[~has_genome]
        rows, first = rows[has_genome], genes.records.first_number
        records, record_of_row = np.unique(genes.record_of[rows], return_inverse=True)
        of_record = [
            self.prokaryotes.enzymes_of(genes.organism_of_record[record], BACTERIA, first + record)
            for record in records.tolist()
        ]
        identities = np.array(list(map(id, of_record)), np.int64)[record_of_row]
        for identity, enzymes in {id(enzymes): enzymes for enzymes in of_record}.items():
            yield enzymes, rows[identities == identity]
