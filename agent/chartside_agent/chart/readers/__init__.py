"""Readers turn one resource into its entries. `kinds.py` says which reader serves which kind."""
