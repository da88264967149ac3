"""Timings, each beside its baseline in the same run. docs/speed.md gives the method."""
