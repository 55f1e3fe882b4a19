"""Runs untrusted Python. Internal: it knows nothing of FHIR or models."""
