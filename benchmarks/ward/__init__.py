"""The ward set: questions in clinicians' shorthand, with golds worked out from the raw JSON."""
