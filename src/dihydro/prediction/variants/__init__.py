"""What a change to the sequence does to the D sites of a tRNA. `run.py` strings the steps together.

The reference is predicted as usual, and its genes are kept as `loci`. A VCF's alleles, or typed `changes`,
are `placed` on the `reference` and checked against it. Those in a gene become `edits`, and then `mutants`,
whose scores give the `effects`.
"""
