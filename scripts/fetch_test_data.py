"""Download the third-party data that tests and benchmarks read: `make test-data`.

It goes to `../shared`, or to the folder that DIHYDRO_SHARED names. Files that are there and intact are kept.
"""

import os
import sys
from pathlib import Path

from dihydro.errors import DihydroError
from dihydro.training.datasets.downloads import GENOMES, SOURCES, Source, download, is_intact, read_sources


def every_source() -> dict[str, Source]:
    """The files that training reads, and those that only tests read, by their places in the folder."""
    named = {name if name.startswith(GENOMES) else f"data/{name}": source for name, source in SOURCES.items()}
    return named | read_sources(Path(__file__).with_name("test_data.toml"))


def main() -> None:
    folder = Path(os.environ.get("DIHYDRO_SHARED", Path(__file__).resolve().parents[2] / "shared"))
    sources = every_source()
    try:
        for name, source in sources.items():
            if not is_intact(source, folder / name):
                download(source, folder / name, f"save it as {folder / name}")
        # The tests take this list as the sign that all is there, so it is written last.
        if not (folder / "sources.tsv").exists():
            lines = [f"{name}\t{source.sha256}\t{source.url}\n" for name, source in sources.items()]
            (folder / "sources.tsv").write_text("file\tsha256\turl\n" + "".join(lines), "utf-8")
    except (DihydroError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"All {len(sources)} files are in {folder}.")


if __name__ == "__main__":
    main()
