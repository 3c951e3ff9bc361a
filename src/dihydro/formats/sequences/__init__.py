"""Parsers of files that hold sequences."""
