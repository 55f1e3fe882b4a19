"""Prometheus metrics. No label holds anything that a caller or a chart wrote."""
