"""One program for one question, run on a chart with no model."""

from dataclasses import dataclass

from chartside_agent.answers import Finding
from chartside_agent.chart.chart import Chart
from chartside_agent.episode import Episode
from chartside_agent.evals.cases import Case
from chartside_sandbox.interface import Sandbox


@dataclass(frozen=True)
class Trial:
    case: Case
    program: str | None
    chart: Chart
    """At the question's moment."""
    sandbox: Sandbox

    async def run(self) -> Finding | None:
        """None if there is no program, or it failed."""
        if self.program is None:
            return None
        async with Episode(self.chart, self.sandbox) as episode:
            return (await episode.step(self.program)).finding
