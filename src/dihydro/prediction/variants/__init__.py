"""What a change to the sequence does to the D sites of a tRNA. `run.py` strings the steps together.

The reference is predicted as usual, and its genes are kept as `loci`. The user's `changes` are checked
against the `reference`. Those in a gene become `mutants`, whose scores give the `effects`.
"""
