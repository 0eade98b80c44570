"""Audit a detector of rare events."""
