"""A small hospital, a small benchmark, a model that knows both, and servers that misbehave."""

import asyncio
import csv
import hashlib
import json
import re
import subprocess
import threading
import time
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from chartside_agent.evals.agentbench.local_copy import import_copy
from chartside_agent.evals.agentbench.release import Release
from chartside_service.access.keys import ApiKeys
from chartside_service.api.app import create_app
from chartside_service.certification.worker import working
from chartside_service.deployment import deploy
from chartside_service.settings import load_settings
from tests.service.ward import lab

PATIENTS = 10
QUESTIONS = 2 * PATIENTS
ASKED = {"patient": "ward-0", "question": "last potassium?"}
STORE_KEY = "ab" * 32
CLINICIAN = {"Authorization": "Bearer clinician", "Chartside-User": "dr-adams"}
CERTIFIER = {"Authorization": "Bearer certifier"}
DIGESTS = {key: hashlib.sha256(key.encode()).hexdigest() for key in ("clinician", "certifier")}
KEYS = ApiKeys(all_patients=frozenset({DIGESTS["clinician"]}), certifiers=frozenset({DIGESTS["certifier"]}))


def write_charts(folder, prefix, patients):
    """Each has a sodium of 137, and 20 potassiums: the first and highest is 6.5, and the last 4.9."""
    resources = []
    for patient in (f"{prefix}-{n}" for n in range(patients)):
        resources.append({"resourceType": "Patient", "id": patient, "name": [{"family": "Okafor"}]})
        for day in range(20):
            value = round(3 + day / 10, 1) if day else 6.5
            when = f"2024-03-{day + 1:02}T06:40:00Z"
            resources.append(lab(f"{patient}-k{day}", "Potassium", when, value, "mEq/L", patient))
        resources.append(lab(f"{patient}-na", "Sodium", "2024-03-01T06:40:00Z", 137, "mEq/L", patient))
    folder.mkdir(exist_ok=True)
    (folder / "charts.ndjson").write_text("".join(json.dumps(resource) + "\n" for resource in resources))
    return folder


def write_benchmark(folder):
    """A copy whose test split has two questions for each patient. Returns the folder for the setting."""
    source = write_charts(folder / "download", "cohort", PATIENTS)
    rows = [
        {
            "split": "test",
            "question_id": f"{word}-{n}",
            "question": f"{word} potassium?",
            "patient_fhir_id": f"cohort-{n}",
            "assumption": "",
            "true_answer": f"[[{gold}]]",
            "true_fhir_ids": repr({"Observation": [f"cohort-{n}-k{day}" for day in days]}),
            "template": "",
            "val_dict": "{}",
            "sql_query": "SELECT value FROM labs",
            "main_table_name": "labevents",
        }
        for n in range(PATIENTS)
        for word, gold, days in [("last", 4.9, [19]), ("highest", 6.5, range(20))]
    ]
    with (source / "questions.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    release = Release(
        questions_url="", patients_url="", patient_files={"charts.ndjson": ""}, splits={"test": QUESTIONS}
    )
    import_copy(source, folder / "benchmarks" / "agentbench", release)
    return folder / "benchmarks"


def write_sentinels(folder):
    path = folder / "sentinels.csv"
    path.write_text("patient,question,answer\nward-0,last potassium?,4.9\nward-1,last sodium?,137\n")
    return path


def good_model(question):
    word, name = re.match(r"(last|highest)? ?(\w*)", question).groups()
    return f'answer(labs("{name}").{"max" if word == "highest" else "last"}())'


def timid_model(question):
    """Right on half, and never wrong."""
    return 'decline("unclear")' if question.startswith("highest") else good_model(question)


@dataclass
class Clock:
    ahead: timedelta = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.ahead


@dataclass
class Service:
    here: object
    http: httpx.AsyncClient
    clock: Clock

    async def start(self, **request):
        reply = await self.http.post("/v1/certifications", json=request, headers=CERTIFIER)
        assert reply.status_code == 202, reply.text
        return reply.json()

    async def run(self, id):
        return (await self.http.get(f"/v1/certifications/{id}", headers=CLINICIAN)).json()

    async def ended(self, id):
        return await until(lambda: self.run(id), lambda run: run["state"] not in ("queued", "running"))

    async def certify(self, **request):
        """The run at its end, with its `checks` as name -> outcome."""
        run = await self.ended((await self.start(**request))["id"])
        checks = run["verdict"]["model"] + run["verdict"]["site"]
        return run | {"checks": {check["name"]: check["outcome"] for check in checks}}

    async def report(self, run, headers=CERTIFIER, **query):
        return await self.http.get(f"/v1/certifications/{run['id']}/report", params=query, headers=headers)

    async def ask(self):
        return await self.http.post("/v1/answers", json=ASKED, headers=CLINICIAN)

    async def state(self):
        """As an answer carries it."""
        return (await self.ask()).json()["certification"]["state"]


@dataclass(frozen=True)
class Rig:
    """Parts that are slow to start, shared by a module's tests."""

    assembly: object
    model: object
    flags: dict

    @asynccontextmanager
    async def service(self, parts=None, access=KEYS, works=True, demo=False, **flags):
        clock, settings = Clock(), load_settings(**{"rate_limit": 0} | self.flags | flags)
        async with (
            deploy(settings, replace(self.assembly, **parts or {}), demo=demo, now=clock) as here,
            working(here) if works else nullcontext(),
        ):
            transport = httpx.ASGITransport(create_app(here, access))
            yield Service(here, httpx.AsyncClient(transport=transport, base_url="http://localhost"), clock)


def failures(run):
    return {name for name, outcome in run["checks"].items() if outcome == "failed"}


async def until(look, done=bool):
    async with asyncio.timeout(180):
        while not done(seen := await look()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return seen


class _Dropping(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        reply = server.upstream.get(self.path.lstrip("/"))
        body = reply.json()
        if server.dropping and self.path.startswith("/Observation?"):
            if "entry" in body:
                body["entry"] = [entry for place, entry in enumerate(body["entry"]) if place % 10 != 5]
            if "total" in body and ("entry" in body or server.dropping == "from counts too"):
                body["total"] -= (body["total"] + 4) // 10
        content = json.dumps(body).encode()
        self.send_response(reply.status_code)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def dropping_server(upstream):
    """Before a FHIR server. While `dropping`, it loses a tenth of the Observations, and its pages look whole.

    Its `_summary=count` stays true unless `dropping` is "from counts too".
    """
    with (
        httpx.Client(base_url=upstream, trust_env=False) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), _Dropping) as server,
    ):
        server.upstream, server.dropping = client, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class RedisServer:
    """The real one, on a socket in a folder. What it held is there again after a restart."""

    def __init__(self, folder):
        self.folder, self.socket = folder, folder / "s"
        self.url = f"unix://{self.socket}"
        self.flags = {"store_url": self.url, "store_keys": STORE_KEY}

    def start(self):
        options = ["--port", "0", "--unixsocket", self.socket, "--dir", self.folder, "--save", ""]
        options += ["--appendonly", "yes", "--rdbcompression", "no"]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        while not self.socket.exists():
            assert self.process.poll() is None
            time.sleep(0.01)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def contents(self):
        """All that was ever written to it."""
        self.stop()
        return b"".join(file.read_bytes() for file in self.folder.rglob("*") if file.is_file())
