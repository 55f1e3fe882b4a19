"""An answer in parts, as the API stores, pages, audits and follows it."""

import json

import pytest

from chartside_agent.access import Caller
from chartside_agent.schema import Question
from chartside_service.client import ServiceClient
from tests.service.api.clinic import GLUCOSES, detail_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

ASKED = (
    "how many glucoses, last sodium, and should I treat it?",
    'answer(labs("glucose").count(), labs("sodium").last(), decline("advice", "should I treat it"))',
)


async def test_each_parts_evidence_is_stored_paged_and_audited(serve, tmp_path):
    async with serve(audit_file=tmp_path / "audit") as service:
        given = await service.post(*ASKED)
        answer, path = given.json(), f"/v1/answers/{given.json()['id']}"
        assert [(part["value"], len(part["evidence"])) for part in answer["parts"]] == [
            (GLUCOSES, 200),
            (137, 1),
            (None, 0),
        ]
        # The whole's first 200 rows are all glucoses, but the sodium was shown too.
        assert "Observation/na2" in (tmp_path / "audit").read_text()
        assert (await service.http.get(path)).content == given.content

        async def page(**query):
            return await service.http.get(f"{path}/evidence", params=query)

        last_glucoses = (await page(part=0, offset=GLUCOSES - 2)).json()
        assert [row["value"] for row in last_glucoses["evidence"]] == [GLUCOSES - 2, GLUCOSES - 1]
        assert (last_glucoses["evidence_total"], last_glucoses["next_offset"]) == (GLUCOSES, None)
        assert [row["value"] for row in (await page(offset=GLUCOSES)).json()["evidence"]] == [137]
        assert "names no part" in detail_of(await page(part=3), 422)

        streamed = await service.post(*ASKED, headers={"Accept": "text/event-stream"})
        assert json.loads(streamed.text.rpartition("data: ")[2])["parts"] == answer["parts"]
        parsed = await ServiceClient(service.http).answer(Caller("", "p1"), Question(ASKED[0]))
        assert [part.status for part in parsed.parts] == ["answered", "answered", "declined"]

        follow_up = await service.ask("and potassium?", follows=answer["id"])
        assert (follow_up["value"], "parts" in follow_up) == (4.1, False)
        assert 'answer(labs("glucose").count(), labs("sodium").last())' in service.model.heard[-1]
