"""Answers a question about one patient's chart. Internal: use the REST API or the command."""
