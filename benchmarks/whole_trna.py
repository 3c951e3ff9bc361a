"""The default recipe on held-out tRNAs: accuracy, calibration, an external test, and the time to train."""

import random
import time
from collections.abc import Iterator

import numpy as np

import dihydro
from benchmarks.common import Row
from dihydro.training.datasets import BENCHMARK, MORE_DATA, load_data
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation.metrics import Floats, measure
from dihydro.training.evaluation.results import Evaluation
from dihydro.training.splits.split import NEVER_TESTED
from dihydro.trna.sprinzl import D_POSITIONS

WAYS = ("each alone", "each alone, lineage given", "species together", "species together, lineage given")
TARGETS = {
    ("family", "each alone"): 0.86,
    ("genus", "each alone"): 0.885,
    ("genus", "species together"): 0.90,
    ("genus", "species together, lineage given"): 0.91,
}
PEERS = ("position-rule", "irnad", "irnad-xgboost", "dhupredet", "dhu-pred")


def by_way(evaluation: Evaluation, recipe: str = "trna") -> dict[str, Floats]:
    held_out = evaluation.held_out[recipe]
    scores = (
        held_out.scores,
        held_out.scores_given_lineage,
        held_out.scores_together,
        held_out.scores_together_given_lineage,
    )
    return {way: each for way, each in zip(WAYS, scores, strict=True) if each is not None}


def calibration_errors(evaluation: Evaluation) -> list[float]:
    """For each way of scoring, the expected error at the six D positions, in ten bins of equal count."""
    tested = evaluation.split.data.subset(evaluation.split.folds != NEVER_TESTED)
    labels = dihydro.predict(tested.sequences, all_sites=True, strand="forward")["sprinzl"]
    at_sites = labels.is_in(D_POSITIONS).fill_null(False).to_numpy()
    errors = []
    for scores in by_way(evaluation).values():
        excess = (scores - evaluation.labels)[at_sites][np.argsort(scores[at_sites])]
        errors.append(float(sum(abs(part.sum()) for part in np.array_split(excess, 10)) / len(excess)))
    return errors


def _mcc_row(work: str, labels: np.ndarray, scores: Floats, target: float | None = None) -> Row:
    found = measure(labels, scores)
    ours = f"{found['mcc']:.4f} ({found['fp']} false, {found['fn']} missed)"
    return (
        Row(work, ours, target=f"≥ {target}", met=bool(found["mcc"] >= target)) if target else Row(work, ours)
    )


def cross_validation(protocol: str) -> Iterator[Row]:
    evaluation = dihydro.evaluate(
        BENCHMARK, "trna", protocol, also=MORE_DATA, lineage_given=True, together=True
    )
    unlike = evaluation.sites["resembles_training"].to_numpy() == 0
    for (way, scores), error in zip(by_way(evaluation).items(), calibration_errors(evaluation), strict=True):
        work = f"{protocol} folds, {way}"
        yield _mcc_row(f"MCC, {work}", evaluation.labels, scores, TARGETS.get((protocol, way)))
        if not unlike.all():
            rest = f"MCC, {work}, tRNAs with no labelled relative in training"
            yield _mcc_row(rest, evaluation.labels[unlike], scores[unlike])
        yield Row(f"Calibration error, {work}", f"{error:.3f}", target="≤ 0.05", met=error <= 0.05)


def external_test() -> Iterator[Row]:
    recipes = ["trna", *PEERS]
    evaluation = dihydro.evaluate(BENCHMARK, recipes, test="more-trna", lineage_given=True, together=True)
    for recipe in recipes:
        ways = by_way(evaluation, recipe)
        for way in ways if recipe in ("trna", "position-rule") else WAYS[:1]:
            yield _mcc_row(f"MCC on more-trna: {recipe}, {way}", evaluation.labels, ways[way])


def altered_copies(count: int) -> Dataset:
    """Mapped tRNAs, each with two bases after the D-loop drawn anew, so that nearly all are distinct."""
    data, rng = load_data(BENCHMARK), random.Random(0)
    maps, chosen, sequences = data.d_positions(), rng.choices(range(len(data.batch)), k=count), []
    for record in chosen:
        bases = list(data.sequences[record])
        for at in rng.sample([at for at in range(25, len(bases) - 3) if bases[at] != "U"], 2):
            bases[at] = rng.choice("ACG")
        sequences.append("".join(bases))
    notes = {note: [getattr(data, note)[record] for record in chosen] for note in ("species", "lineage")}
    return Dataset.of_molecules(sequences, [maps[record] for record in chosen], **notes)


def training_time() -> Row:
    def seconds(count: int) -> float:
        data, start = altered_copies(count), time.process_time()
        dihydro.train(data, "trna")
        return time.process_time() - start

    _, few, many = seconds(100), seconds(500), seconds(5000)  # the first warms caches
    ours, ratio = f"{few:.1f} s and {many:.1f} s of CPU", many / few
    return Row("Train on 500 and on 5,000 tRNAs", ours, "", f"{ratio:.1f}×", "≤ 10×", ratio <= 10)


def run() -> Iterator[Row]:
    yield from cross_validation("family")
    yield from cross_validation("genus")
    yield from external_test()
    yield training_time()
