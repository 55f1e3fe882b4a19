"""Stands in for the kubelet: lays out a container's volumes in a folder, and points its paths there."""

import base64
import hashlib
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import trustme
from joserfc.jwk import ECKey

from chartside_agent.models.embedded import SHIPPED_ADAPTER
from tests.helm.chart import Release

TEST_KEY = "the-key-for-helm-test"
MEMORY_LIMIT = 2**26


def hospital_objects(authority):
    """The Secrets and ConfigMaps that the files of ci/ take for granted, or that cert-manager would make."""
    root = authority.cert_pem.bytes().decode()

    def pair():
        issued = authority.issue_cert("127.0.0.1")
        certificate, key = issued.cert_chain_pems[0], issued.private_key_pem
        return {"tls.crt": certificate.bytes().decode(), "tls.key": key.bytes().decode(), "ca.crt": root}

    certificates = ["sandbox-tls", "redis-tls", *(f"chartside-{p}-tls" for p in ("sandbox", "redis", "vllm"))]
    return {
        **{("secret", name): pair() for name in certificates},
        ("configMap", "site"): {
            "ca.crt": trustme.CA().cert_pem.bytes().decode(),
            "site.yaml": "format: 1\nextends: us-core\n",
        },
        ("secret", "hospital"): {
            "fhir-token": "fhir-token\n",
            "fhir-key.pem": ECKey.generate_key("P-384").as_pem(private=True).decode(),
            "key-digests": hashlib.sha256(TEST_KEY.encode()).hexdigest(),
            "test-key": TEST_KEY,
            "model-key": "model-key",
            "store-url": "rediss://:secret@store.example.org:6379/0",
            "cache-url": "rediss://:secret@cache.example.org:6379/0",
            "sentinels.csv": "patient,question,answer\nward-0,last potassium?,4.9\n",
        },
        ("secret", "our-chartside-keys"): {
            "store-keys": "ab" * 32,
            "sandbox-token": "a-token-for-the-sandbox",
            "certifier-key": "certifier",
            "certifier-digests": hashlib.sha256(b"certifier").hexdigest(),
        },
    }


@dataclass(frozen=True)
class Container:
    command: list[str]
    environment: dict[str, str]
    mounts: dict[str, Path]


@dataclass
class Kubelet:
    release: Release
    folder: Path
    addresses: dict[str, str] = field(default_factory=dict)
    """Text to replace wherever it appears, such as a Service's name and port."""
    authority: trustme.CA = field(default_factory=trustme.CA)

    def __post_init__(self):
        self.objects = hospital_objects(self.authority)
        for name, secret in self.release.all("Secret").items():
            self.objects["secret", name] = {
                k: base64.b64decode(v).decode() for k, v in secret["data"].items()
            }
        for name, config in self.release.all("ConfigMap").items():
            self.objects["configMap", name] = config["data"]

    def container(self, name, **own_addresses):
        """Lay out a container. A path that it has no volume for is not moved, and so is not found."""
        pod, container = self.release.containers[name]
        volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        home = self.folder / name.partition("/")[0]
        mounts = {each["mountPath"]: home / each["name"] for each in container["volumeMounts"]}
        for mount in container["volumeMounts"]:
            if claim := volumes.get(mount["name"], {}).get("persistentVolumeClaim"):
                mounts[mount["mountPath"]] = self.claim(claim["claimName"])
        places = {**self.addresses, **own_addresses}
        paths = "|".join(map(re.escape, mounts))
        moving = re.compile("|".join([rf"(?<![\w/.-])(?:{paths})(?![\w.-])", *map(re.escape, places)]))

        def moved(text):
            return moving.sub(lambda found: str((places | mounts)[found[0]]), text)

        for mount in container["volumeMounts"]:
            folder = mounts[mount["mountPath"]]
            folder.mkdir(parents=True, exist_ok=True)
            # A StatefulSet's claim is not among its template's volumes.
            for path, text in self._files(volumes.get(mount["name"], {})):
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_text(text if "-----BEGIN" in text else moved(text))
        environment = {each["name"]: moved(self._value(each)) for each in container.get("env", [])}
        return Container(
            list(map(moved, container["command"] + container.get("args", []))), environment, mounts
        )

    def claim(self, name):
        return self.folder / "claims" / name

    def load_models(self, *adapters):
        models = self.claim("chartside-models")
        for base in ("granite-3.3-8b-instruct", "Qwen3-8B", "SmolLM2-135M-Instruct"):
            (models / base).mkdir(parents=True)
        for name in adapters:
            (models / "adapters" / name).mkdir(parents=True)
            shutil.copy(SHIPPED_ADAPTER / "manifest.json", models / "adapters" / name)

    def _files(self, volume):
        for source in volume.get("projected", {}).get("sources", [volume]):
            for kind in source.keys() & {"secret", "configMap"}:
                held = self.objects[kind, source[kind]["name"]]
                items = source[kind].get("items") or [{"key": key, "path": key} for key in held]
                yield from ((item["path"], held[item["key"]]) for item in items)

    def _value(self, variable):
        match variable:
            case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                return self.objects["secret", name][key]
            case {"valueFrom": {"resourceFieldRef": {"resource": "limits.memory"}}}:
                return str(MEMORY_LIMIT)
        return variable["value"].replace("$$", "$")
