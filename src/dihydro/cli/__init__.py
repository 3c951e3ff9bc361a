"""The `dihydro` command: parse, call the library, print."""
