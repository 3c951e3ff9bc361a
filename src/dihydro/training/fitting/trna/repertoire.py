"""Learn at which positions each organism makes D, and how its tRNAs give that away."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, logit

from dihydro.features.sums import Doubles
from dihydro.models.trna.classes import CLASSES
from dihydro.models.trna.repertoire import Repertoire, directions
from dihydro.sequences import Indices
from dihydro.training.fitting.trna.describing import vocabulary_of
from dihydro.training.fitting.trna.examples import NOT_KNOWN, Mapped
from dihydro.training.fitting.trna.tied import Among, At, Block, Observations, Variances, fit_tied
from dihydro.trna.anticodons import UNKNOWN, isotypes

# The share of D at a position, as beta distributions: an organism with the enzyme modifies about three in
# four of its uridines there, and one without shows one in a hundred, by error or through another enzyme.
WITH_ENZYME, WITHOUT_ENZYME = (3, 1), (0.1, 10)
_MOST_FROM_PARTIAL_MAPS = 2  # D sites; they show that there is an enzyme, and not how much it does
_ROUNDS = 20  # the classes' shares have settled by then
_RIDGE = 3  # molecules' worth of pull towards the overall frequencies, for a rare isotype or class
ALONE = 0.4  # enough for a lone tRNA of E. coli to keep its D16; more costs whole organisms accuracy

CONSTANT: Variances = {
    (Among.ALL_CLASSES, At.ALL_POSITIONS): 4,
    (Among.ALL_CLASSES, At.ONE_ENZYME): 2,
    (Among.ALL_CLASSES, At.ONE_POSITION): 2,
    (Among.ONE_ORIGIN, At.ALL_POSITIONS): 8,
    (Among.ONE_ORIGIN, At.ONE_ENZYME): 8,
    (Among.ONE_CLASS, At.ONE_ENZYME): 4,
    (Among.ONE_CLASS, At.ONE_POSITION): 6,
}
DEVIATIONS: Variances = {(Among.ONE_CLASS, At.ONE_ENZYME): 25, (Among.ONE_CLASS, At.ONE_POSITION): 60}


class Enzymes(NamedTuple):
    """What the maps show, by organism and position."""

    makes: Doubles  # the probability that it makes D there
    certainty: Doubles  # from 0, where it has no known uridine there, to 1
    classes: Indices  # by organism


def enzymes_of(mapped: Mapped) -> Enzymes:
    def count(label: int, complete: bool) -> Doubles:
        counts = np.zeros((mapped.organisms.max() + 1, mapped.labels.shape[1]))
        np.add.at(counts, mapped.organisms, (mapped.labels == label) & (mapped.complete == complete)[:, None])
        return counts

    d, u = count(1, True) + np.minimum(count(1, False), _MOST_FROM_PARTIAL_MAPS), count(0, True)
    with_enzyme, without = (betaln(d + a, u + b) - betaln(a, b) for a, b in (WITH_ENZYME, WITHOUT_ENZYME))
    evidence, seen = with_enzyme - without, d + u > 0
    classes = np.zeros(len(d), np.int64)
    classes[mapped.organisms] = mapped.classes
    members = (classes == np.arange(len(CLASSES))[:, None]) * 1.0
    # One U is weak evidence, to be read in the light of how many of the class have the enzyme.
    shares = np.full((len(CLASSES), d.shape[1]), 0.5)
    for _ in range(_ROUNDS):
        makes = expit(evidence + logit(shares[classes]))
        shares = (members @ (makes * seen) + 1) / (members @ seen + 2)
    return Enzymes(makes, np.abs(np.tanh(evidence / 2)), classes)


def fit_repertoire(mapped: Mapped, enzymes: Enzymes, positions: Indices) -> Repertoire:
    vocabulary = vocabulary_of(mapped.aligned)
    kinds = (
        isotypes(mapped.aligned) == np.arange(UNKNOWN)[:, None],
        mapped.classes == np.arange(len(CLASSES))[:, None],
    )
    design = np.concatenate(kinds) * 1.0
    centred = vocabulary.bases(mapped.aligned)[1]
    effects = np.linalg.solve(design @ design.T + _RIDGE * np.eye(len(design)), design @ centred.T)
    by_isotype = np.vstack([effects[:UNKNOWN], np.zeros(len(centred))]) + vocabulary.frequencies
    repertoire = Repertoire(vocabulary, by_isotype, effects[UNKNOWN:], np.empty(0), max_log_odds=12)

    # Users bring whole organisms and lone molecules, so both are examples. The organisms come first.
    count, size = len(enzymes.classes), len(mapped.aligned)
    whole = repertoire.deviations(mapped.aligned, mapped.organisms, enzymes.classes)
    alone = repertoire.deviations(mapped.aligned, np.arange(size), mapped.classes)
    blocks = [
        Block(np.ones((1, count + size)), CONSTANT),
        Block(directions(np.vstack([whole, alone])), DEVIATIONS),
    ]
    organisms = np.append(np.arange(count), mapped.organisms)
    weights = enzymes.certainty[organisms] * np.vstack([np.ones_like(enzymes.makes), _weights_alone(mapped)])
    items, at = np.nonzero(weights)
    targets = enzymes.makes[organisms[items], at]
    seen = Observations(items, enzymes.classes[organisms[items]], at, targets, weights[items, at])
    return replace(repertoire, weights=fit_tied(blocks, seen, positions))


def _weights_alone(mapped: Mapped) -> Doubles:
    """By molecule and position. An organism's n molecules with a uridine there count as the root of n."""
    known = (mapped.labels != NOT_KNOWN) & mapped.complete[:, None]
    counts = np.zeros((mapped.organisms.max() + 1, known.shape[1]))
    np.add.at(counts, mapped.organisms, known)
    own = counts[mapped.organisms]
    return ALONE * (known & (own > 1)) / np.sqrt(own.clip(1))
