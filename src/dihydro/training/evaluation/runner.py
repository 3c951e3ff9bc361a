"""Fit every entrant in every fold, and gather the held-out scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dihydro.errors import TrainingError
from dihydro.kernels import thread_count
from dihydro.sequences import Indices
from dihydro.training.datasets.labelled_sites import Dataset
from dihydro.training.evaluation.entrants import Entrant, NamedEstimator, OutsideScores
from dihydro.training.evaluation.estimator_learner import EstimatorLearner
from dihydro.training.evaluation.metrics import Floats
from dihydro.training.evaluation.outside_scores import read_scores
from dihydro.training.evaluation.parallel import run_all
from dihydro.training.evaluation.results import Evaluation, HeldOut
from dihydro.training.fitting import make_learner
from dihydro.training.fitting.learner import Learner, Progress
from dihydro.training.fitting.selection import IfsCurve
from dihydro.training.recipes import Recipe
from dihydro.training.recipes.resampling import CLASS_NAMES
from dihydro.training.splits.split import Split


class _Way(NamedTuple):
    """A way to score the tested rows with a fold's model."""

    lineage_given: bool
    together: bool


class _Job(NamedTuple):
    name: str
    kind: str
    learner: Learner
    ways: Sequence[_Way]


class _FoldResult(NamedTuple):
    name: str
    rows: Indices
    scores: dict[_Way, Floats]
    ifs_curve: IfsCurve | None


def evaluate_split(
    split: Split,
    recipes: Sequence[Entrant],
    seed: int = 0,
    lineage_given: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
    together: bool = False,
) -> Evaluation:
    """Like `evaluate`, for a split that is already made."""
    if not len(split.tested):
        raise TrainingError("the test data hold no uridine to score")
    held_out, jobs = {}, []
    for each in recipes:
        if isinstance(each, OutsideScores):  # read now, so that a faulty file stops the run before any fit
            held_out[each.name] = HeldOut(read_scores(each, split))
        else:
            ways = _ways(each.kind, lineage_given, together)
            jobs.append(_Job(each.name, each.kind, _learner(each, split.data), ways))
    if jobs:
        _check_folds(split)

    workers = thread_count(threads)
    if all(job.kind == "position-rule" for job in jobs):
        workers = 1  # it only counts, so starting workers would cost more time and memory than its fits
    tasks = [(job, split, fold, seed) for job in jobs for fold in range(len(split))]
    results = list(run_all(_run_fold, tasks, workers, progress))
    for job in jobs:
        held_out[job.name] = _pooled([result for result in results if result.name == job.name])
    in_order = {each.name: held_out[each.name] for each in recipes}
    return Evaluation(split, recipes, in_order, seed, lineage_given)


def _learner(entrant: Recipe | NamedEstimator, data: Dataset) -> Learner:
    return make_learner(entrant, data) if isinstance(entrant, Recipe) else EstimatorLearner(entrant, data)


def _ways(kind: str, lineage_given: bool, together: bool) -> list[_Way]:
    """Only the recipe trna learns anything from the other molecules of an input."""
    pooling = {False, together and kind == "trna"}
    return [_Way(given, pooled) for given in {False, lineage_given} for pooled in pooling]


def _run_fold(job: _Job, split: Split, fold: int, seed: int) -> _FoldResult:
    training, tested = split.rows(fold)
    try:
        model = job.learner.fit(training, seed, split.records(fold))
        scores = {way: job.learner.score(model, tested, *way) for way in job.ways}
    except TrainingError as error:
        what = "estimator" if job.kind == "estimator" else "recipe"
        raise TrainingError(f"{what} {job.name}, fold {fold}: {error}") from error.__cause__
    curve = model.metadata["members"][0].get("ifs_curve") if job.kind == "windows" else None
    return _FoldResult(job.name, tested, scores, curve)


def _pooled(folds: Sequence[_FoldResult]) -> HeldOut:
    order = np.argsort(np.concatenate([fold.rows for fold in folds]))
    scores = {way: np.concatenate([fold.scores[way] for fold in folds])[order] for way in folds[0].scores}
    return HeldOut(
        scores=scores[_Way(lineage_given=False, together=False)],
        scores_given_lineage=scores.get(_Way(lineage_given=True, together=False)),
        scores_together=scores.get(_Way(lineage_given=False, together=True)),
        scores_together_given_lineage=scores.get(_Way(lineage_given=True, together=True)),
        ifs_curves=[fold.ifs_curve for fold in folds if fold.ifs_curve],
    )


def _check_folds(split: Split) -> None:
    """Refuse before any fit a split in which some fold cannot learn."""
    for training, _ in split:
        counts = np.bincount(split.data.labels[training], minlength=2)
        if not counts.all():
            raise TrainingError(
                f"under the protocol {split.protocol}, one fold would have no {CLASS_NAMES[counts.argmin()]} "
                "site to learn from, as they all lie in records that it tests or in similar ones; add such "
                "sites from unrelated sequences"
            )
