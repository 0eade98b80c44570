"""A first scenario's keys, guessed from a file's first rows."""
