"""Files in: one module per corpus format."""
