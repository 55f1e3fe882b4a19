"""Prints the CycloneDX bill of materials of the image that it runs in: `python sbom.py NAME VERSION`.

It reads what is installed, and not what was asked for. The sandbox's image has only the standard library.
"""

import hashlib
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import quote

Component = dict[str, object]


def list_system_packages() -> Iterator[Component]:
    release = platform.freedesktop_os_release()
    vendor, version = release["ID"], release.get("VERSION_ID", "unstable")
    yield {"type": "operating-system", "name": vendor, "version": version}
    fields = r"${db:Status-Status} ${Package} ${Version} ${Architecture} ${source:Package}\n"
    for line in subprocess.check_output(["dpkg-query", "--show", "-f", fields], text=True).splitlines():
        status, name, number, *rest = line.split(" ")
        if status == "installed":
            # Scanners look a package up by its source's name, in its distribution's list.
            qualifiers = f"arch={rest[0]}&distro={vendor}-{version}&upstream={quote(rest[1])}"
            purl = f"pkg:deb/{vendor}/{quote(name)}@{quote(number)}?{qualifiers}"
            yield {"type": "library", "name": name, "version": number, "purl": purl}


def list_python_packages() -> Iterator[Component]:
    version = platform.python_version()
    yield {"type": "platform", "name": "python", "version": version, "purl": f"pkg:generic/python@{version}"}
    # The base image's own packages, such as its pip, are outside the virtual environment.
    outside = Path(sys.base_prefix).glob("lib/python3*/site-packages")
    found = {(d.name, d.version): d for d in distributions(path=[*sys.path, *map(str, outside)])}
    for (name, version), distribution in sorted(found.items()):
        purl = f"pkg:pypi/{re.sub(r'[-_.]+', '-', name).lower()}@{quote(version)}"
        component: Component = {"type": "library", "name": name, "version": version, "purl": purl}
        if expression := distribution.metadata.json.get("license_expression"):
            component["licenses"] = [{"expression": expression}]
        yield component


def list_model_files() -> Iterator[Component]:
    if folder := os.environ.get("CHARTSIDE_BASE_MODEL"):
        for digest, file in map(str.split, Path(folder, "SHA256SUMS").read_text().splitlines()):
            hashes = [{"alg": "SHA-256", "content": digest}]
            yield {"type": "machine-learning-model", "name": f"{folder}/{file}", "hashes": hashes}
    for path in sorted(Path(sys.prefix).glob("adapters/*/*.safetensors")):
        hashes = [{"alg": "SHA-256", "content": hashlib.sha256(path.read_bytes()).hexdigest()}]
        yield {"type": "machine-learning-model", "name": str(path), "hashes": hashes}


if __name__ == "__main__":
    image = {"type": "container", "name": sys.argv[1], "version": sys.argv[2]}
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1, "metadata": {"component": image}}
    components = [*list_system_packages(), *list_python_packages(), *list_model_files()]
    print(json.dumps({**head, "components": components}, indent=1))
