"""The stored record, its views and the Doc extensions."""
