"""Predict which uridines of an RNA are dihydrouridine (D)."""
