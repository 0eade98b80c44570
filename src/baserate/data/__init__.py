"""Files to clean batches, and batches to a tally."""
