"""Windows to named features."""
