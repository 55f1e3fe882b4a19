import json

import pytest

from chartside_agent.errors import PartMisbehaved
from chartside_service.page.smart import Smart
from chartside_service.settings import load_settings
from tests.loopback import Handler, loopback, private_authority

ENDPOINTS = ("authorization_endpoint", "token_endpoint")


class _Discovery(Handler):
    def do_GET(self):
        self.reply(200, json.dumps(self.server.configuration).encode())


@pytest.mark.parametrize("plain", ENDPOINTS)
async def test_an_ehr_with_tls_may_name_no_endpoint_without(tmp_path, plain):
    with loopback(_Discovery, private_authority(tmp_path / "ca.pem")) as ehr:
        addresses = dict.fromkeys(("fhir", "oidc_issuer", "oidc_audience"), ehr.url)
        smart = Smart(load_settings(**addresses, smart_client_id="page", ca_files=str(tmp_path / "ca.pem")))
        sound = {name: f"{ehr.url}/{name}" for name in ENDPOINTS}
        ehr.configuration = sound | {plain: sound[plain].replace("https:", "http:")}
        with pytest.raises(PartMisbehaved, match="without TLS"):
            await smart.depart(ehr.url, None, "page")
        with pytest.raises(PartMisbehaved, match="without TLS"):
            await smart.redeem(ehr.url, "code", "verifier", "page")
        ehr.configuration = sound
        assert (await smart.depart(ehr.url, None, "page")).url.startswith(sound["authorization_endpoint"])
