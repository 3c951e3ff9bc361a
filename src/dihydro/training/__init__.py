"""Data sets, recipes, fitting and evaluation."""
