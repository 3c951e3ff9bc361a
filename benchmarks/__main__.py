"""Print benchmarks as one Markdown table: `python -m benchmarks [MODULE | MODULE.FUNCTION]...`, or all."""

import importlib
import os
import sys
import warnings
from pathlib import Path

from benchmarks.common import SHARED
from dihydro import DihydroWarning

warnings.simplefilter("ignore", DihydroWarning)
os.environ.setdefault("DIHYDRO_DATA", str(SHARED / "data"))
every_topic = [path.stem for path in sorted(Path(__file__).parent.glob("[a-z]*.py")) if path.stem != "common"]

print("| Work | dihydro | Peer | Ratio | Target | Met |\n" + "| --- " * 6 + "|")
for topic in sys.argv[1:] or every_topic:
    module, _, part = topic.partition(".")
    for *cells, met in getattr(importlib.import_module(f"benchmarks.{module}"), part or "run")():
        print("|", " | ".join([*cells, {True: "yes", False: "NO", None: ""}[met]]), "|", flush=True)
