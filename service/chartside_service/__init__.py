"""The HTTP API, the command line and the demo. Internal: use the REST API or the command."""
