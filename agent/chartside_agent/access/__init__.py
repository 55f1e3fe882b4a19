"""What a caller may see of a chart: SMART scopes, and security labels."""
