"""Distant supervision: labelling texts with a table of known facts."""
