"""Which dihydrouridine synthases a prokaryote has, as its DNA shows, and so where it makes D.

`evidence.py` searches each batch, and `genomes.py` then judges all that an organism's batches held.
"""
