"""What was read of a chart, kept for the next question. Where it is kept is the service's business."""

from chartside_agent.cache.cache import ChartCache, Keepable, Key, Shelf, Tally

__all__ = ["ChartCache", "Keepable", "Key", "Shelf", "Tally"]
