"""The constants that only save time or memory. Every other constant of the search can change its answer.

Each of these skips work that cannot succeed. A test relaxes them all and expects the same genes, so read them
as `shortcuts.NAME`, and pass them to a kernel as arguments: it would freeze them as it is compiled.
"""

from dihydro.trna.profile import BIT

# whole.py
LONGEST_TRNA = 100  # with its tail. The rest of a record is flank, which calls for a better T-loop

# fragments.py
MAX_READ = 1500  # in a longer record no fragment could pass its threshold
MIN_FRAGMENT_T_LOOP = -4 * BIT  # no stem makes up for a worse loop
LONG_READ, SEED_RISE = 150, BIT // 100  # for each base beyond that length, a seed must score this much more

# long_introns.py: a gene with a weaker T-arm or acceptor could not pay for its intron.
MIN_SPLICED_T_LOOP = 8 * BIT
MIN_SPLICED_T_ARM = 13 * BIT
MIN_SPLICED_ACCEPTOR = 7 * BIT
MIN_SPLICED_THREE_ARMS = 32 * BIT  # the T-arm, the acceptor and the D-arm together

# reduced.py
MAX_REDUCED_ACCEPTOR = 22 * BIT  # about the most that an acceptor adds to a partial fit
# How many bases a tRNA has before base 34, and from there to the end of its CCA.
MIN_BEFORE_34, MAX_BEFORE_34 = 19, 35
MIN_FROM_34, MAX_FROM_34 = 26, 44

# mitochondria.py
MIN_ANTICODON_ARM = -2 * BIT  # in the full search
BASES_AT_ONCE = 100_000  # the full search takes some hundred bytes for each
