"""The chart library: FHIR resources become entries, and queries over entries become cited results."""
