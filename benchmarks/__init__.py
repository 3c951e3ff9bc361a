"""Side-by-side measurements of dihydro and its peers."""
