"""A reader for each kind of column: from cells as people write them to arrays."""
