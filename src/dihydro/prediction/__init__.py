"""Records in, site tables out."""
