"""Fit the tRNA model, and the position rule that it is compared with."""
