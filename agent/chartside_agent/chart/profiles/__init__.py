"""Site profiles: all that differs from one hospital to the next, as data."""

from chartside_agent.chart.profiles.loading import SHIPPED, detect_profile, load_profile
from chartside_agent.chart.profiles.schema import Profile

__all__ = ["SHIPPED", "Profile", "detect_profile", "load_profile"]
