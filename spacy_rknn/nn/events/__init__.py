"""The event network: candidates, their pair scorers, and the losses."""
