"""A prediction, as a list of stages. `runs.py` strings them together; each has a file and a type of its own.

read (`formats`) → `locate` → `grouping` → `inference` → `naming` → `score` and `outside` → `select` → tables
"""
