"""`python -m dihydro` is the `dihydro` command."""

import sys

from dihydro.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
