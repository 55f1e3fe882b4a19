"""Values that are unsafe or incomplete fail the render, with a message that says how to fix each."""

import pytest

from tests.helm.chart import render, render_errors
from tests.needs import needs_program

pytestmark = needs_program("helm")

IN_A_SECRET = {"secret": "hospital", "key": "file"}
IN_A_CONFIG_MAP = {"configMap": "site", "key": "file"}


def settings(**given):
    return {"settings": {f"CHARTSIDE_{name}": value for name, value in given.items()}}


def assert_errors(said, *hints):
    """Assert that the render reported exactly these errors, one to a line."""
    lines = [line for line in said.splitlines() if line.startswith("- ")]
    assert [hint for hint in hints if not any(hint in line for line in lines)] == [], said
    assert len(lines) == len(hints), said


def test_with_no_values_all_that_is_required_is_reported_at_once():
    assert_errors(
        render_errors(None),
        "Name the registry that you copied the images to",
        "Give the FHIR server's base URL",
        "Give CHARTSIDE_OIDC_ISSUER, CHARTSIDE_API_KEYS or",
        "tls.existingSecrets.sandbox a Secret with one for chartside-sandbox.clinical.svc.",
        "tls.existingSecrets.vllm a Secret with one for chartside-vllm.clinical.svc.",
        "one for chartside-store.clinical.svc and chartside-cache.clinical.svc.",
        "networkPolicy.egress is empty, so nothing could reach the FHIR server. Add a rule",
    )


@pytest.mark.parametrize(
    ("example", "changes", "hints"),
    [
        (
            "gpu",
            {"images": {"vllm": {"tag": "latest"}}, "candidate": {"image": {"tag": "latest"}}},
            ["The vllm image's tag is latest", "The candidate image's tag is latest"],
        ),
        ("external", {"model": {"url": ""}}, ["Give the server's address in model.url"]),
        (
            "cpu",
            {"model": {"url": "http://models.example.org"}},
            ["Set model.runtime to external", "Use https://, or set tls.allowPlainHttp"],
        ),
        (
            "gpu",
            {"vllm": {"extraArgs": ["--enable_log_requests", "--trust-remote-code", "--dtype=half"]}},
            ["has --enable_log_requests", "has --trust-remote-code"],
        ),
        (
            "gpu",
            {"training": {"adapter": "june"}, "model": {"name": "Qwen/Qwen3-32B"}},
            ["Empty it once the Job has finished", "Train with a recipe of your own"],
        ),
        (
            "gpu",
            {"model": {"name": "ibm-granite/granite-3.3-8b-instruct"}, "vllm": {"reasoningParser": "qwen3"}},
            ["Set it to auto"],
        ),
        ("external", {"model": {"name": ""}}, ["the server's model is not known. Set model.name"]),
        ("gpu", {"existingSecret": "ours"}, ["can't see the release's vLLM. Set model.name"]),
        ("gpu", {"candidate": {"adapter": "march"}}, ["Give it another adapter, image or settings"]),
        ("cpu", {"tls": {"existingSecrets": {"redis": "sandbox-tls"}}}, ["Give each its own Secret"]),
        (
            "gpu",
            {"sandbox": {"runtimeClassName": "", "replicas": 2}},
            ["Name gVisor's RuntimeClass", "room for 154 workers. Raise sandbox.replicas"],
        ),
        (
            "gpu",
            {"api": {"replicas": 5, "resources": {"requests": {"cpu": None}}}},
            ["maxReplicas is under api.replicas", "Set api.resources.requests.cpu"],
        ),
        ("gpu", {"volumes": {"models": {"accessMode": "ReadWriteOnce"}}}, ["Name one in nodeSelector"]),
        *(
            ("gpu", {"networkPolicy": {"egress": [rule]}}, ["lets patient data go to any address"])
            for rule in ({"ports": [{"port": 443}]}, {"to": [{"ipBlock": {"cidr": "::/0"}}]})
        ),
        (
            "gpu",
            {"ingress": {"tlsSecret": ""}, "networkPolicy": {"callers": [], "monitoring": []}},
            ["in ingress.tlsSecret", "to networkPolicy.callers", "to networkPolicy.monitoring"],
        ),
        ("cpu", {"podLabels": {"app.kubernetes.io/component": "api"}}, ["Choose another name"]),
        ("cpu", settings(SENTINELS=""), ["Give settings.CHARTSIDE_SENTINELS too"]),
        (
            "cpu",
            settings(NO_AUTH=True, ALLOW_NO_OUTER_WALL=True, MODEL_API_KEY=IN_A_SECRET),
            ["must ask for keys", "Install gVisor on the nodes", "is for an external model"],
        ),
        (
            "cpu",
            settings(FHIR_TOKEN_FILE="/token", PROFILE="site.yaml", RATE_LIMIT=IN_A_SECRET),
            ["leave off any _FILE", "names a file, which the pods would lack", "Give its value"],
        ),
        (
            "external",
            settings(SENTINELS=IN_A_CONFIG_MAP, FHIR_CLIENT_CERT=IN_A_CONFIG_MAP, API_KEYS=IN_A_CONFIG_MAP),
            ["SENTINELS is too sensitive", "CLIENT_CERT is too sensitive", "API_KEYS is a secret"],
        ),
        (
            "cpu",
            settings(
                FHIR="HTTP://fhir.example.org",
                SMART_ISSUERS=["https://a.example.org", "http://b.example.org"],
                SMART_CLIENT_ID="chartside",
                OIDC_ISSUER="https://a.example.org",
                OIDC_AUDIENCE="chartside",
            ),
            ["CHARTSIDE_FHIR is an unencrypted address", "SMART_ISSUERS is an unencrypted address"],
        ),
        (
            "gpu",
            settings(OIDC_AUDIENCE="", FHIR_TOKEN=IN_A_SECRET),
            [
                "needs CHARTSIDE_OIDC_AUDIENCE too",
                "Keep one of CHARTSIDE_FHIR_CLIENT_ID, CHARTSIDE_FHIR_TOKEN",
            ],
        ),
        ("gpu", {"candidate": settings(NO_AUTH=True)}, ["must ask for keys"]),
    ],
)
def test_each_error_says_how_to_fix_it(example, changes, hints):
    assert_errors(render_errors(example, **changes), *hints)


def test_a_secret_in_the_values_is_refused_and_not_repeated():
    said = render_errors("gpu", **settings(STORE_URL="rediss://:hunter2@redis.example.org"))
    assert_errors(said, "Give {secret: NAME, key: KEY}")
    assert "hunter2" not in said


def test_the_schema_names_each_misspelt_or_malformed_value():
    said = render_errors(
        "gpu", replicas=3, vllm={"gpus": 3}, model={"adapter": "../x"}, images={"redis": {"digest": "1"}}
    )
    for place in ("replicas", "gpus", "adapter", "digest"):
        assert place in said


def test_values_that_follow_a_hint_are_rendered():
    allowed = settings(
        FHIR="http://fhir.example.org",
        PROFILE="mimic",
        FHIR_CLIENT_CERT=IN_A_CONFIG_MAP,
        FHIR_CLIENT_KEY=IN_A_SECRET,
    )
    release = render("cpu", tls={"allowPlainHttp": True}, **allowed)
    assert release.variables("api")["CHARTSIDE_FHIR"] == "http://fhir.example.org"
