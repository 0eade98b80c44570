"""The audit itself: pure functions and frozen results, with no I/O and no prose."""
