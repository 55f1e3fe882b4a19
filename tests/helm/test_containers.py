"""What each container is given, checked against the code that will read it."""

import os
import re
import subprocess
import tomllib
from pathlib import Path
from unittest.mock import MagicMock, patch

import pytest
import typer
import yaml
from fastapi.routing import iter_route_contexts

from chartside_agent.errors import BadInput
from chartside_agent.models.manifest import AdapterManifest
from chartside_evals.training.recipe import load_recipe
from chartside_service.api.app import create_app
from chartside_service.api.server import DRAIN_SECONDS
from chartside_service.auth.authenticate import build_authenticator
from chartside_service.certification.certificates import CertificateGate, FailedCheck
from chartside_service.certification.schema import Check
from chartside_service.cli import app
from chartside_service.settings import PREFIX, SECRETS, Settings, load_settings
from chartside_service.vllm import config as vllm
from chartside_service.wiring import open_source
from tests.helm.chart import CHART, EXAMPLES, NAMESPACE, SETTING_KINDS, render
from tests.helm.kubelet import Kubelet
from tests.needs import needs_program

pytestmark = needs_program("helm")

VARIABLES = {PREFIX + name.upper() for name in Settings.model_fields}


def kubelet_for(folder, example, **changes):
    kubelet = Kubelet(render(example, **changes), folder)
    kubelet.load_models("march", "june", "september", "next")
    return kubelet


def settings_of(kubelet, name):
    with patch.dict(os.environ, kubelet.container(name).environment):
        return load_settings()


def parse(arguments):
    """Checks every flag and its value, and runs nothing."""
    command = typer.main.get_command(app)
    while arguments and arguments[0] in getattr(command, "commands", ()):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    assert not any(word[0] != "-" for word in arguments), "no such command"
    return command.make_context("chartside", arguments).params


@pytest.mark.parametrize(
    ("example", "changes"), [*((each, {}) for each in EXAMPLES), ("cpu", {"training": {"adapter": "next"}})]
)
async def test_each_container_of_ours_has_a_command_that_parses_and_settings_that_load(
    example, changes, tmp_path
):
    kubelet = kubelet_for(tmp_path, example, **changes)
    ours = [
        name for name, (_, each) in kubelet.release.containers.items() if each["command"][-1] == "chartside"
    ]
    assert {"api", "worker", "benchmark", "certify", "test"} <= set(ours)
    for name in ours:
        container, settings = kubelet.container(name), settings_of(kubelet, name)
        # The service ignores a variable that it does not know.
        given = {each.removesuffix("_FILE") for each in container.environment if each.startswith(PREFIX)}
        assert given <= VARIABLES, name
        assert Path(container.environment["HOME"]) == container.mounts["/tmp"], name
        flags = parse(container.command[container.command.index("chartside") + 1 :])
        if "recipe" in flags:
            assert Path(load_recipe(flags["recipe"]).base_model).name == settings.base_model.name
        if container.command[1] == "serve":
            assert build_authenticator(settings).authenticates
        if settings.fhir:
            async with open_source(settings):  # reads the key, the profile and the authorities
                pass


def test_the_worker_and_the_candidate_differ_from_the_api_only_in_their_roles_and_the_adapter():
    release = render("gpu")
    api, worker, candidate = (set(release.variables(part).items()) for part in ("api", "worker", "candidate"))
    roles = {"CHARTSIDE_BENCHMARKS", "CHARTSIDE_BENCHMARK_FHIR", "FORWARDED_ALLOW_IPS"}
    assert dict(api ^ worker).keys() == roles | {"CHARTSIDE_CERTIFIER_KEYS_FILE"}
    assert dict(api ^ candidate).keys() == roles | {"CHARTSIDE_MODEL", "CHARTSIDE_ADAPTER"}


def test_a_candidate_has_its_own_image_and_settings():
    release = render(
        "cpu",
        images={"service": {"digest": f"sha256:{'0' * 64}"}},
        candidate={
            "image": {"tag": "0.2.0"},
            "settings": {"CHARTSIDE_MAX_QUESTIONS": "", "CHARTSIDE_MAX_WRONG": "3%"},
        },
    )
    images = {name: container["image"] for name, (_, container) in release.containers.items()}
    assert (
        images["api"]
        == images["certify"]
        == f"registry.example.org/clinical/chartside:0.1.0@sha256:{'0' * 64}"
    )
    assert (
        images["candidate"] == images["certify-candidate"] == "registry.example.org/clinical/chartside:0.2.0"
    )
    changed = set(release.variables("api").items()) ^ set(release.variables("candidate").items())
    assert {("CHARTSIDE_MAX_QUESTIONS", "8"), ("CHARTSIDE_MAX_WRONG", "3%")} <= changed


def test_by_default_a_failed_certification_stops_answers(tmp_path):
    failure = FailedCheck(
        check=Check(name="counts", outcome="failed", finding="", stops=True),
        run="r",
        suite="site",
        split=None,
        questions=1,
    )
    setting = settings_of(kubelet_for(tmp_path, "cpu"), "api").uncertified
    assert CertificateGate(setting, "failed", (failure,)).refusal
    assert not CertificateGate(setting, "lapsed").refusal


def test_values_reach_the_service_as_they_were_written(tmp_path):
    text = 'a $(HOME) $$ "b" {{ .Values }} é\n#'
    written = {"RATE_LIMIT": 1000000, "CACHE_SECONDS": 0, "MODEL_THINKING": False, "MAX_WRONG": 0.025}
    written |= {"BASELINE": text, "FRAME_ANCESTORS": ["https://a.example.org", "https://b.example.org"]}
    kubelet = kubelet_for(tmp_path, "cpu", settings={PREFIX + name: value for name, value in written.items()})
    settings = settings_of(kubelet, "api").model_dump(mode="json")
    assert {name: settings[name.lower()] for name in written} == written


def test_the_chart_knows_every_setting_and_which_are_secret():
    listed = [*SETTING_KINDS["values"], *SETTING_KINDS["secrets"], *SETTING_KINDS["files"]]
    assert {*listed, *SETTING_KINDS["reserved"]} == VARIABLES, "add it to helm/parts/settings.yaml"
    assert set(SETTING_KINDS["secrets"]) == {PREFIX + name.upper() for name in SECRETS}
    assert len(listed) == len(set(listed))


@pytest.mark.parametrize(("given", "needed"), SETTING_KINDS["needs"].items())
def test_the_chart_asks_for_no_second_setting_that_the_service_can_do_without(given, needed, monkeypatch):
    value = "caller" if given == "CHARTSIDE_INTROSPECTION_BEARER" else "https://example.org"
    monkeypatch.setenv(given, __file__ if given in SETTING_KINDS["files"] else value)
    with pytest.raises(BadInput, match=needed):
        load_settings()


def test_vllm_gets_the_flags_and_variables_of_model_serve():
    def adapters(*names):
        return tuple(vllm.LoraAdapter(name, Path("/models/adapters", name)) for name in names)

    tls = Path("/etc/chartside/tls.crt"), Path("/etc/chartside/tls.key")
    server = {"weights": "/models/granite-3.3-8b-instruct", "host": "0.0.0.0", "port": 8000, "tls": tls}
    draft = vllm.LoraAdapter("september", Path("/models/adapters/.september"))
    gpu = render("gpu")
    stock = render(
        "gpu",
        model={"adapter": "", "shippedAdapter": False},
        candidate=None,
        vllm={"gpus": 1, "prefixCaching": False},
    )
    for release, name, launch in [
        (gpu, "vllm", vllm.VllmConfig(**server, gpus=2, adapters=adapters("june", "march"))),
        (stock, "vllm", vllm.VllmConfig(**server, prefix_caching=False)),
        (
            gpu,
            "training/vllm",
            vllm.VllmConfig("/models/granite-3.3-8b-instruct", port=8000, adapters=(draft,)),
        ),
    ]:
        container, variables = release.containers[name][1], release.variables(name)
        assert container["args"] == launch.arguments()
        assert variables.items() >= launch.environment().items()
        assert (vllm.KEY_VARIABLE in variables) == (launch.host != "127.0.0.1")
        assert container["image"] == f"registry.example.org/clinical/{vllm.IMAGE}"
        assert container["resources"]["limits"]["nvidia.com/gpu"] == launch.gpus


@pytest.mark.parametrize("name", [vllm.GRANITE_8B, "Qwen/Qwen3-32B-FP8", "Qwen/Qwen3-4B-Instruct-2507"])
def test_vllms_window_and_parsers_follow_the_model_as_with_model_serve(name):
    release = render("gpu", model={"name": name}, training={"adapter": ""})
    chosen = re.compile("--(max-model-len|tool-call-parser|reasoning-parser)=").match
    given, wanted = release.containers["vllm"][1]["args"], vllm.VllmConfig(name=name).arguments()
    assert [*filter(chosen, given)] == [*filter(chosen, wanted)]


def test_a_sites_own_window_and_reasoning_parser_are_kept():
    release = render("gpu", vllm={"maxModelLen": 1_000_000, "reasoningParser": "other"})
    assert {"--max-model-len=1000000", "--reasoning-parser=other"} <= {*release.containers["vllm"][1]["args"]}


@pytest.mark.parametrize(("name", "recipe"), [(vllm.GRANITE_8B, "granite-8b"), (vllm.QWEN3_8B, "qwen3-8b")])
def test_the_training_job_takes_the_recipe_and_weights_of_the_model(name, recipe):
    release = render("gpu", model={"name": name})
    arguments = release.containers["training/sft"][1]["args"]
    assert f"--recipe={recipe}" in arguments
    assert ("--start-from=/opt/chartside/adapters/granite-8b" in arguments) == (name == vllm.GRANITE_8B)
    assert release.variables("training/sft")["CHARTSIDE_BASE_MODEL"] == f"/models/{name.partition('/')[2]}"


def test_vllm_loads_each_images_own_adapter_under_the_name_that_its_service_asks_for(tmp_path):
    release = render("gpu", model={"adapter": ""}, candidate={"adapter": "", "image": {"tag": "0.2.0"}})
    kubelet = Kubelet(release, tmp_path, {"/opt/chartside": str(CHART.parent)})
    kubelet.load_models()
    for index, (part, tag) in enumerate([("api", "0.1.0"), ("candidate", "0.2.0")]):
        assert release.containers[f"vllm/adapter-{index}"][1]["image"] == release.containers[part][1]["image"]
        subprocess.run(kubelet.container(f"vllm/adapter-{index}").command, check=True)
        served = dict(word.partition("=")[::2] for word in kubelet.container("vllm/vllm").command)
        settings = settings_of(kubelet, part)
        assert settings.model == f"granite-8b-{tag}"
        assert AdapterManifest.read(Path(served[settings.model])) == AdapterManifest.read(settings.adapter)


@pytest.mark.parametrize("model", [{"name": vllm.QWEN3_8B}, {"shippedAdapter": False}])
def test_the_shipped_adapter_is_left_out_for_another_model_or_on_request(model):
    release = render("gpu", model={"adapter": "", **model})
    assert release.variables("api")["CHARTSIDE_MODEL"] == model.get("name", vllm.GRANITE_8B)
    assert "granite-8b-" not in release.text and "/opt/chartside/adapters" not in release.text


def test_each_address_has_a_service_on_that_port_and_a_certificate_for_that_name(tmp_path):
    kubelet = kubelet_for(tmp_path, "gpu")
    release = kubelet.release
    told = [*kubelet.objects["secret", "chartside-keys"].values()]
    told += [value or "" for name in release.containers for value in release.variables(name).values()]
    addresses = set(
        re.findall(rf"(\w+)://(?::\w+@)?chartside-([\w-]+)\.{NAMESPACE}\.svc:(\d+)", " ".join(told))
    )
    assert {f"chartside-{part}" for _, part, _ in addresses} == release.all("Service").keys()
    in_the_clear = {part for scheme, part, _ in addresses if scheme not in ("https", "rediss", "tls")}
    assert in_the_clear == {"api", "candidate", "benchmark"}

    names = {
        each["spec"]["secretName"]: each["spec"].get("dnsNames")
        for each in release.all("Certificate").values()
    }
    for _, part, port in addresses:
        service, (pod, container) = (
            release.all("Service")[f"chartside-{part}"]["spec"],
            release.containers[part],
        )
        assert service["selector"].items() <= pod["metadata"]["labels"].items()
        assert service["ports"] == [{"name": "main", "port": int(port), "targetPort": "main"}]
        assert {"name": "main", "containerPort": int(port)} in container["ports"]
        if part not in in_the_clear:
            [holder] = {secret for secret, key in secrets_of(pod) if key == "tls.key"}
            assert f"chartside-{part}.{NAMESPACE}.svc" in names[holder]
            client = "training" if part == "training-sandbox" else "api"
            assert (holder, "ca.crt") in secrets_of(release.pods[client])


def secrets_of(pod):
    """Each Secret's name with a key of it. A whole Secret is never mounted."""
    found = set()
    for volume in pod["spec"]["volumes"]:
        for source in volume.get("projected", {}).get("sources", [volume]):
            if secret := source.get("secret"):
                found |= {(secret["name"], item["key"]) for item in secret["items"]}
    for container in pod["spec"].get("initContainers", []) + pod["spec"]["containers"]:
        assert "envFrom" not in container
        for variable in container.get("env", []):
            if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
                found.add((secret["name"], secret["key"]))
    return found


def test_each_pod_holds_only_the_secrets_of_its_own_job():
    pods = render("gpu", volumes={"loader": True}).pods
    held = {part: {key for _, key in secrets_of(pod)} - {"ca.crt"} for part, pod in pods.items()}
    pair = {"tls.crt", "tls.key"}
    worker = {
        "sandbox-token",
        "model-key",
        "store-keys",
        "store-url",
        "cache-url",
        "fhir-key.pem",
        "sentinels.csv",
    }
    assert held == {
        **dict.fromkeys(["api", "candidate"], worker | {"certifier-digests"}),
        "worker": worker,
        **dict.fromkeys(["sandbox", "training-sandbox"], pair | {"sandbox-token"}),
        "vllm": pair | {"model-key"},
        "store": pair | {"store-url"},
        "cache": pair | {"cache-url"},
        "training": {"sandbox-token", "fhir-key.pem"},
        **{part: {"certifier-key"} for part in ("certify", "certify-candidate", "test")},
        **{part: set() for part in ("benchmark", "loader")},
    }
    assert all(pod["spec"]["automountServiceAccountToken"] is False for pod in pods.values())
    assert {part for part, pod in pods.items() if pod["spec"].get("runtimeClassName") == "gvisor"} == {
        "sandbox",
        "training-sandbox",
    }


def test_a_root_is_read_only_so_whatever_runs_python_has_a_tmp():
    for name, (_, container) in render("gpu").containers.items():
        assert container["securityContext"]["readOnlyRootFilesystem"], name
        assert any(
            each["mountPath"] == "/tmp" and not each.get("readOnly") for each in container["volumeMounts"]
        ), name


def test_the_ingress_passes_every_route_but_the_operators():
    [ingress] = render("gpu").all("Ingress").values()
    [rule] = ingress["spec"]["rules"]

    def passed(path):
        return any(
            path == each["path"] or (each["pathType"] == "Prefix" and path.startswith(f"{each['path']}/"))
            for each in rule["http"]["paths"]
        )

    routes = iter_route_contexts(create_app(MagicMock(settings=load_settings()), MagicMock()).routes)
    assert {route.path for route in routes if not passed(route.path)} == {"/healthz", "/readyz", "/metrics"}
    assert ingress["spec"]["tls"] == [{"hosts": [rule["host"]], "secretName": "chartside-example-org"}]


def test_prometheus_and_grafana_get_the_tested_alerts_and_dashboard():
    release = render("gpu")
    [rule], [monitor] = (release.all(kind).values() for kind in ("PrometheusRule", "ServiceMonitor"))
    assert rule["spec"] == yaml.safe_load((CHART / "files" / "alerts.yaml").read_text())
    dashboard = release.all("ConfigMap")["chartside-monitoring"]
    assert dashboard["data"] == {"chartside.json": (CHART / "files" / "dashboard.json").read_text()}
    assert (
        dashboard["metadata"]["labels"].items() >= {"grafana_dashboard": "1", "release": "prometheus"}.items()
    )
    wanted = monitor["spec"]["selector"]["matchLabels"].items()
    services = release.all("Service")
    assert [name for name in services if wanted <= services[name]["metadata"]["labels"].items()] == [
        "chartside-api"
    ]


def test_a_pod_is_given_time_for_its_open_questions():
    for part in ("api", "sandbox"):
        pod, container = render("gpu").containers[part]
        sleep = container.get("lifecycle", {}).get("preStop", {}).get("sleep", {}).get("seconds", 0)
        assert pod["spec"]["terminationGracePeriodSeconds"] > sleep + DRAIN_SECONDS


def test_the_chart_has_the_projects_version():
    version = tomllib.loads((CHART.parent / "pyproject.toml").read_text())["project"]["version"]
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == version
