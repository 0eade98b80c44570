"""Files, queries and tables in memory, each opened as a `Table`. `opening` is the way in."""
