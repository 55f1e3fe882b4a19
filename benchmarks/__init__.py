"""Question sets that measure the product, and are no part of it."""
