"""The settings of the recipe `trna`.

The variances of its two regressions are chosen anew in every fit, by `tied.choose_variance`. The others are
fixed, and `python -m scripts.choose_settings` compares each with its alternatives.
"""

from typing import NamedTuple


class Settings(NamedTuple):
    # The lineage network, and the altered copies of tRNAs that it learns from.
    units: int = 192
    examples: int = 700_000
    learning_rate: float = 3e-3
    weight_decay: float = 0.03
    label_noise: float = 0.1  # the share of labels drawn at random: a sure network errs more on new families
    class_power: float = 0.2  # a class of n molecules counts as n to this power
    genus_power: float = 0.5  # and a genus within it
    recombined: float = 0.5  # the share of examples, in the sparsely sampled classes, with arms swapped
    cut: float = 0.25  # the share cut short, as reads are
    mutated: float = 0.05  # the mean share of bases changed
    hidden: float = 0.1  # the mean share of bases made unknown

    # The priors of the classes, where bacteria have 1.
    cytosol_prior: float = 1.5  # a tRNA unlike all known ones is most likely a eukaryote's
    archaeal_prior: float = 0.5
    animal_prior: float = 0.5  # of an animal's mitochondrion
    organelle_prior: float = 0.15  # of plastids and of other mitochondria

    # Pooling: see `PoolingSettings`.
    max_count: float = 50
    max_input_weight: float = 20
    max_families: float = 1.2
    max_changes: int = 2

    # Where an organism makes D, and in which molecules.
    lone_weight: float = 0.4  # of single tRNAs as examples of their organism, beside its whole set
    repertoire_variances: tuple[float, ...] = (40, 80, 160)
    site_variances: tuple[float, ...] = (2, 4, 8)
    loop_emphasis: float = 1.7  # how much more the loops and the D-arm count than the other stems
    trees: int = 100
    min_leaf: int = 3
    tree_features: float = 0.3  # the share of the features that each split tries
    doubt: float = 0.85  # below 1, since in the wrong class a molecule often gets the right calls anyway
