"""The model file and the kernels that score with it."""
