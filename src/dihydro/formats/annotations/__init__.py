"""Parsers of files that say where tRNA genes lie."""
