"""The chart cache's shelf: in Redis, or else in the process, and sealed either way."""

from chartside_service.cache.opening import Cache, open_cache

__all__ = ["Cache", "open_cache"]
