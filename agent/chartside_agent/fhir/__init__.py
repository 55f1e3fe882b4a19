"""A FHIR R4 client, and a small read-only server over files."""
