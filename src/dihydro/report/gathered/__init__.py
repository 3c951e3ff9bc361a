"""What a report keeps of a run as the batches go by: a bounded part of any input, and counts of the rest."""
