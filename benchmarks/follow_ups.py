"""How the embedded model follows a conversation: `python benchmarks/follow_ups.py`.

A turn is right if it has the value and the evidence of a query that follow_ups.yaml lists for it.
"""

import asyncio
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import yaml

from chartside_agent.answers import Answer
from chartside_agent.chart.chart import Chart
from chartside_agent.episode import Episode
from chartside_agent.questions import Caller
from chartside_service.access.doors import ThisMachine
from chartside_service.api.app import create_app
from chartside_service.assembly import Assembly, assemble
from chartside_service.demo.hospital import write_hospital
from chartside_service.deployment import deploy
from chartside_service.settings import load_settings

NOW = datetime(2025, 3, 12, 10, tzinfo=UTC)


async def grade(answer: Answer, queries: list[str | None], patient: str, assembly: Assembly) -> str:
    if answer.status == "declined":
        return "right" if None in queries else "declined"
    chart = await Chart.open(assembly.source, Caller("benchmark", patient), assembly.profile)
    async with Episode(chart.at(NOW.isoformat()), assembly.sandbox) as episode:
        for query in filter(None, queries):
            known = (await episode.step(f"answer({query})")).finding
            assert known, query
            if (known.value, known.evidence[:200]) == (answer.value, answer.evidence):
                return "right"
    return "wrong"


async def main(folder: Path) -> None:
    patients = write_hospital(folder / "fhir", NOW)
    settings = load_settings(data=folder / "fhir")
    conversations = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    tally: dict[str, Counter[str]] = {"first": Counter(), "second": Counter(), "later": Counter()}
    async with (
        assemble(settings, folder / "index") as assembly,
        deploy(settings, assembly, demo=True) as here,
    ):
        transport = httpx.ASGITransport(create_app(here, ThisMachine()))
        client = httpx.AsyncClient(transport=transport, base_url="http://localhost")
        for conversation in conversations:
            patient, link = patients[conversation["patient"]].id, {"as_of": NOW.isoformat()}
            for number, (question, *queries) in enumerate(conversation["turns"]):
                reply = await client.post(
                    "/v1/answers", json={"patient": patient, "question": question, **link}
                )
                answer = Answer.model_validate_json(reply.raise_for_status().content)
                verdict = await grade(answer, queries, patient, assembly)
                tally[list(tally)[min(number, 2)]][verdict] += 1
                print(f"{verdict:9}{'  ' * bool(number)}{question}  {[step.code for step in answer.steps]}")
                link = {"follows": answer.id}
        print(assembly.model.name)
    for turn, counts in tally.items():
        print(f"{turn} turns: {dict(counts)}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
