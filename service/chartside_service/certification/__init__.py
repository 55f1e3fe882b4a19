"""A deployment proves itself."""
