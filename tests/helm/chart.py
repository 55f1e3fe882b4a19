"""Renders the chart, and finds things in what it rendered."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

CHART = Path(__file__).parents[2] / "helm"
EXAMPLES = ["gpu", "external", "cpu"]
NAMESPACE = "clinical"
KINDS = yaml.safe_load((CHART / "parts" / "settings.yaml").read_text())

_PATH_TO_POD = {
    "Pod": [],
    "CronJob": ["spec", "jobTemplate", "spec", "template"],
    **dict.fromkeys(["Deployment", "StatefulSet", "Job"], ("spec", "template")),
}


def run(*command, given=None, kubeconfig=None):
    """No cluster that this machine may know of is ever asked."""
    environment = {"PATH": os.environ["PATH"], "KUBECONFIG": str(kubeconfig or os.devnull)}
    environment |= {"HOME": str(kubeconfig.parent)} if kubeconfig else {}
    return subprocess.run(command, input=given, env=environment, capture_output=True, text=True, timeout=300)


def values_of(example):
    """The flags for that file of ci/, and for changes to it on standard input."""
    return [f"--values={CHART}/ci/{example}-values.yaml"] * bool(example) + ["--values=-"]


@cache
def _template(example, changes, release):
    return run(
        "helm", "template", release, CHART, f"--namespace={NAMESPACE}", *values_of(example), given=changes
    )


def render(example, release="chartside", **changes):
    ran = _template(example, json.dumps(changes), release)
    assert ran.returncode == 0, ran.stderr
    return Release(ran.stdout, list(filter(None, yaml.load_all(ran.stdout, _Strict))))


def refusal(example, **changes):
    ran = _template(example, json.dumps(changes), "chartside")
    assert (ran.returncode, ran.stdout) == (1, "")
    return ran.stderr


class _Strict(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
    """Of two equal keys, Helm and kubectl both take the last in silence."""

    def construct_mapping(self, node, deep=False):
        keys = [key.value for key, _ in node.value]
        assert len(keys) == len(set(keys)), keys
        return super().construct_mapping(node, deep)


@dataclass(frozen=True)
class Release:
    text: str
    resources: list[dict]

    def all(self, kind):
        return {each["metadata"]["name"]: each for each in self.resources if each["kind"] == kind}

    @property
    def pods(self):
        """Each pod or pod template, by its part."""
        pods = {}
        for pod in self.resources:
            if pod["kind"] in _PATH_TO_POD:
                for step in _PATH_TO_POD[pod["kind"]]:
                    pod = pod[step]
                pods[pod["metadata"]["labels"]["app.kubernetes.io/component"]] = pod
        return pods

    @property
    def containers(self):
        """Each container with its pod, as `part` or, where a pod has several, as `part/name`."""
        found = {}
        for part, pod in self.pods.items():
            containers = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
            for container in containers:
                found[f"{part}/{container['name']}" if len(containers) > 1 else part] = pod, container
        return found

    def variables(self, name):
        return {each["name"]: each.get("value") for each in self.containers[name][1].get("env", [])}
