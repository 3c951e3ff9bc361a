"""Tables of sequences and their labels, as spreadsheets save them."""
