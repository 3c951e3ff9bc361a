"""Learn at which positions each organism makes D, and how its tRNAs give that away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import betaln, expit, logit

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.repertoire import Repertoire, directions
from dihydro.sequences import Bases, Indices, U
from dihydro.training.fitting.trna.examples import Mapped, Organism, vocabulary_of
from dihydro.training.fitting.trna.settings import Settings
from dihydro.training.fitting.trna.sites import MAX_LOG_ODDS
from dihydro.training.fitting.trna.tied import Observations, TiedRegression
from dihydro.trna.anticodons import UNKNOWN, isotypes

# The share of D at a position, as beta distributions: an organism with the enzyme modifies about three in
# four of its uridines there, and one without shows one in a hundred, by error or through another enzyme.
_WITH_ENZYME, _WITHOUT_ENZYME = (3, 1), (0.1, 10)
_MAX_FROM_PARTIAL_MAPS = 2  # D sites; they show that there is an enzyme, and not how much it does
_EM_ROUNDS = 20  # the classes' shares have settled by then
_RIDGE = 3  # molecules' worth of pull towards the overall frequencies, for a rare isotype or class


def organisms_of(mapped: Mapped) -> list[Organism]:
    """Infer from the maps where each organism makes D."""

    def count(label: int, complete: bool) -> Doubles:
        return _sum_by(mapped.organisms, (mapped.labels == label) & (mapped.complete == complete)[:, None])

    d, u = count(1, True) + np.minimum(count(1, False), _MAX_FROM_PARTIAL_MAPS), count(0, True)
    with_enzyme, without = (betaln(d + a, u + b) - betaln(a, b) for a, b in (_WITH_ENZYME, _WITHOUT_ENZYME))
    evidence, seen = with_enzyme - without, d + u > 0
    classes = np.zeros(len(d), np.int64)
    classes[mapped.organisms] = mapped.classes
    # One U is weak evidence, so the share of its class that has the enzyme is its prior, found by EM.
    shares = np.full((classes.max() + 1, d.shape[1]), 0.5)
    for _ in range(_EM_ROUNDS):
        makes = expit(evidence + logit(shares[classes]))
        shares = (_sum_by(classes, makes * seen) + 1) / (_sum_by(classes, seen) + 2)
    certainty = np.abs(np.tanh(evidence / 2))
    return [
        Organism(mapped.aligned[mapped.organisms == row], kind, makes[row], certainty[row])
        for row, kind in enumerate(classes.tolist())
    ]


def fit_repertoire(
    organisms: Sequence[Organism], positions: Indices, settings: Settings
) -> tuple[Repertoire, float]:
    """The repertoire, and the variance that was chosen for its weights."""
    sets, classes, makes, certainty = zip(*organisms, strict=True)
    aligned, class_of = np.vstack(sets), np.array(classes)
    organism_of = np.repeat(np.arange(len(sets)), [len(each) for each in sets])
    repertoire = _expected_bases(aligned, class_of[organism_of])

    # Users bring whole organisms and lone molecules, so both are examples. The organisms come first.
    whole = repertoire.deviations(aligned, organism_of, class_of)
    alone = repertoire.deviations(aligned, np.arange(len(aligned)), class_of[organism_of])
    regression = TiedRegression(directions(np.vstack([whole, alone])), len(positions), shared=False)
    # An organism's n molecules with a uridine at a position count as the square root of n.
    has_u = aligned[:, positions] == U
    with_u = _sum_by(organism_of, has_u)[organism_of]
    lone_weights = settings.lone_weight * (has_u & (with_u > 1)) / np.sqrt(with_u.clip(1))
    weights = np.vstack([*certainty, np.array(certainty)[organism_of] * lone_weights])

    items, at = np.nonzero(weights)
    rows = np.append(np.arange(len(sets)), organism_of)[items]
    seen = Observations(items, class_of[rows], at, np.array(makes)[rows, at], weights[items, at], rows)
    variance = regression.choose_variance(seen, settings.repertoire_variances)
    return replace(repertoire, weights=regression.fit(seen, variance)), variance


def _expected_bases(aligned: Bases, classes: Indices) -> Repertoire:
    """A repertoire with no weights yet, from a ridge regression of the bases on isotype and class."""
    vocabulary = vocabulary_of(aligned)
    one_hot = isotypes(aligned) == np.arange(UNKNOWN)[:, None], classes == np.arange(len(CLASSES))[:, None]
    design, centred = np.concatenate(one_hot) * 1.0, vocabulary.bases(aligned)[1]
    effects = np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(design)), design @ centred.T)
    by_isotype = np.vstack([effects[:UNKNOWN], np.zeros(len(centred))]) + vocabulary.frequencies
    return Repertoire(vocabulary, by_isotype, effects[UNKNOWN:], np.empty(0), MAX_LOG_ODDS)


def _sum_by(groups: Indices, values: np.ndarray) -> Doubles:
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums
