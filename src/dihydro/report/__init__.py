"""Figures, cloverleaf drawings and HTML reports."""
