import asyncio

from chartside_service.models import open_model
from chartside_service.settings import load_settings
from tests.agent.models.test_remote import ScriptedServer, models
from tests.loopback import private_authority


async def test_the_models_server_is_trusted_by_the_sites_own_authority(tmp_path):
    serving = private_authority(tmp_path / "ca.pem")
    server = ScriptedServer()
    server.replies.append(models("only"))
    async with await asyncio.start_server(server.serve, "127.0.0.1", 0, ssl=serving) as listening:
        url = f"https://127.0.0.1:{listening.sockets[0].getsockname()[1]}"
        async with open_model(load_settings(model_url=url, ca_files=[tmp_path / "ca.pem"])) as model:
            await model.check()
    assert model.name == "only"
