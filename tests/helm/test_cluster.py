"""The chart against a real API server, in namespaces that enforce `restricted`."""

import hashlib
import json

import pytest

from tests.helm.chart import CHART, EXAMPLES, NAMESPACE, render, run
from tests.helm.cluster import running_cluster
from tests.helm.test_manual import values_in
from tests.needs import needs_program

pytestmark = [needs_program(name) for name in ("helm", "kubectl", "kube-apiserver", "etcd")]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as running:
        for name in (NAMESPACE, *EXAMPLES):
            running.restricted_namespace(name)
        yield running


def generations(cluster, namespace):
    return {part: each["metadata"]["generation"] for part, each in cluster.deployments(namespace).items()}


def test_every_example_is_accepted_with_no_warning_and_planted_errors_are_not(cluster):
    digest = {"digest": f"sha256:{'0' * 64}"}
    releases = [
        *map(render, EXAMPLES),
        render(
            "gpu",
            release="a-release-with.the-longest-name-helm-takes-chartside1",
            images=dict.fromkeys(["service", "sandbox", "training", "vllm", "redis"], digest),
            tls={"certManager": {"issuerRef": {"kind": "ClusterIssuer", "name": "internal"}}},
            podLabels={"team": "informatics"},
            podAnnotations={"example.org/owner": "informatics"},
            tolerations=[{"key": "clinical", "operator": "Exists"}],
            volumes={"loader": True},
            model={"adapter": ""},
        ),
        render("cpu", release="training", training={"adapter": "next"}),
    ]
    for release in releases:
        ran = cluster.dry_run(release.text)
        assert (ran.returncode, ran.stderr) == (0, "")
        assert len(ran.stdout.splitlines()) == len(release.resources)

    sandbox = next(each for each in render("cpu").text.split("\n---\n") if "runtimeClassName" in each)
    for right, wrong, complaint in [
        ("runAsNonRoot: true", "runAsNonRoot: false", 'would violate PodSecurity "restricted'),
        ("runtimeClassName", "runtimeClass", "field not declared in schema"),
    ]:
        ran = cluster.dry_run(sandbox.replace(right, wrong))
        assert ran.returncode == 1 and complaint in ran.stderr


def test_an_adapter_is_promoted_and_rolled_back_while_vllm_goes_on_running(cluster):
    assert "https://chartside.example.org/" in cluster.release("install", "gpu")
    keys, before = cluster.keys("gpu"), generations(cluster, "gpu")

    # The training Job's pod changes too, which Kubernetes allows only under a new name.
    swapped = {"model": {"adapter": "june"}, "candidate": {"adapter": "march"}}
    cluster.release("upgrade", "gpu", **swapped, training={"examples": 100})
    restarted = {part for part, number in generations(cluster, "gpu").items() if number != before[part]}
    assert restarted == {"api", "worker", "candidate"}

    cluster.helm("gpu", "rollback", "chartside", "1")
    [api] = cluster.deployments("gpu")["api"]["spec"]["template"]["spec"]["containers"]
    assert {"name": "CHARTSIDE_MODEL", "value": "march"} in api["env"]
    assert generations(cluster, "gpu")["vllm"] == before["vllm"]
    assert cluster.keys("gpu") == keys


def test_an_upgrade_from_0_1_0_keeps_qwen3_or_stops_before_it_changes_anything(cluster):
    [guide] = values_in("install")
    values = json.dumps(guide | {"training": {"adapter": "june"}})
    cluster.restricted_namespace("released")
    released = CHART.parent / "tests/stored/0.1.0/chartside-0.1.0.tgz"
    cluster.helm("released", "install", "chartside", released, "--values=-", given=values)
    before = generations(cluster, "released")

    def assert_stops(*flags):
        upgrade = ["helm", "upgrade", "chartside", CHART, "--namespace=released", *flags]
        ran = run(*upgrade, given=values, kubeconfig=cluster.kubeconfig)
        assert ran.returncode == 1 and "set model.name to Qwen/Qwen3-8B" in ran.stderr, ran.stderr

    def upgraded(*flags):
        cluster.helm("released", "upgrade", "chartside", CHART, *flags, given=values)
        return cluster.helm("released", "get", "manifest", "chartside")

    for flags in (["--values=-"], [], ["--reset-then-reuse-values"]):
        assert_stops(*flags)
    assert generations(cluster, "released") == before

    for flags in (["--reuse-values"], ["--values=-", "--set=model.name=Qwen/Qwen3-8B"]):
        manifest = upgraded(*flags)
        kept = ["--served-model-name=Qwen/Qwen3-8B", "--reasoning-parser=qwen3", "--recipe=qwen3-8b"]
        assert all(flag in manifest for flag in kept) and "granite" not in manifest
    assert_stops("--values=-")

    manifest = upgraded("--values=-", "--set=model.name=ibm-granite/granite-3.3-8b-instruct")
    assert "granite-8b-0.1.0=/shipped/" in manifest and "--recipe=granite-8b" in manifest
    assert "qwen" not in manifest.lower()


def test_generated_keys_outlast_an_upgrade_a_rollback_and_an_uninstall(cluster):
    cluster.release("install", "cpu")
    keys = cluster.keys("cpu")
    assert len(set(keys.values())) == 7 and min(map(len, keys.values())) == 64
    assert keys["certifier-digests"] == hashlib.sha256(keys["certifier-key"].encode()).hexdigest()

    cluster.release("upgrade", "cpu", volumes={"loader": False}, images={"service": {"tag": "0.2.0"}})
    assert cluster.keys("cpu") == keys and "loader" not in cluster.deployments("cpu")

    keys["store-keys"] = f"{'ab' * 32},{keys['store-keys']}"
    cluster.change_keys("cpu", {"stringData": {"store-keys": keys["store-keys"]}})
    cluster.helm("cpu", "rollback", "chartside", "1")
    cluster.helm("cpu", "uninstall", "chartside")
    assert cluster.keys("cpu") == keys and not cluster.deployments("cpu")
    claim = cluster.http.get("/api/v1/namespaces/cpu/persistentvolumeclaims/chartside-benchmark").json()
    assert claim["metadata"]["name"] and "deletionTimestamp" not in claim["metadata"]

    # A key that was removed is made anew, and no other.
    cluster.change_keys("cpu", {"data": {"sandbox-token": None}})
    cluster.release("install", "cpu")
    again = cluster.keys("cpu")
    assert [name for name in keys if again[name] != keys[name]] == ["sandbox-token"]


def test_a_second_render_away_from_the_cluster_can_not_replace_the_keys(cluster):
    secrets = [render("cpu", api={"replicas": n}).all("Secret")["chartside-keys"] for n in (1, 2)]
    first, second = (
        secret | {"metadata": secret["metadata"] | {"namespace": "offline"}} for secret in secrets
    )
    cluster.restricted_namespace("offline")
    cluster.create("/api/v1/namespaces/offline/secrets", first)
    keys = cluster.keys("offline")
    refused = cluster.http.put("/api/v1/namespaces/offline/secrets/chartside-keys", json=second)
    assert (refused.status_code, "immutable" in refused.text) == (422, True)
    assert len(keys) == 7 and cluster.keys("offline") == keys
    assert "helm.sh/hook" not in first["metadata"]["annotations"]


def test_with_the_hospitals_own_servers_and_secret_the_chart_makes_none(cluster):
    cluster.release("install", "external")
    cluster.release("upgrade", "external", api={"replicas": 3})
    deployments = cluster.deployments("external")
    assert deployments.keys() == {"api", "worker", "sandbox", "benchmark"}
    assert deployments["api"]["spec"]["replicas"] == 3
    assert not cluster.keys("external")
