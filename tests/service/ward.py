"""A synthetic patient, a scripted model server, and the `chartside` command, for the service's tests."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.loopback import Handler, loopback

LAST_POTASSIUM = 'answer(labs("potassium").last())'
PATIENT = {
    "resourceType": "Patient",
    "id": "p1",
    "identifier": [{"system": "http://example.org/mrn", "value": "20417733"}],
    "name": [{"given": ["Ada"], "family": "Okafor"}],
}


def lab(id, name, time, value, unit, patient="p1"):
    category = {"system": "http://terminology.hl7.org/CodeSystem/observation-category", "code": "laboratory"}
    return {
        "resourceType": "Observation",
        "id": id,
        "status": "final",
        "category": [{"coding": [category]}],
        "code": {"text": name},
        "subject": {"reference": f"Patient/{patient}"},
        "effectiveDateTime": time,
        "valueQuantity": {"value": value, "unit": unit},
    }


def write_resources(folder, resources):
    (folder / "chart.ndjson").write_text("".join(json.dumps(resource) + "\n" for resource in resources))
    return folder


def write_chart(folder):
    """Two potassiums, and 250 glucoses a minute apart."""
    resources = [
        PATIENT,
        lab("k1", "Potassium", "2024-03-11T06:40:00Z", 3.2, "mEq/L"),
        lab("k2", "Potassium", "2024-03-12T06:40:00Z", 4.1, "mEq/L"),
        *(
            lab(f"g{n}", "Glucose", f"2024-03-10T{n // 60:02}:{n % 60:02}:00Z", 100, "mg/dL")
            for n in range(250)
        ),
    ]
    return write_resources(folder, resources)


class _Completions(Handler):
    def do_GET(self):
        self._reply({"data": [{"id": "scripted", "root": self.server.root}]})

    def do_POST(self):
        request = json.loads(self.body())
        self.server.requests.append(request)
        if self.server.whole:
            self._reply(self.server.whole(request))
            return
        program = self.server.program
        content = program(request["messages"][-1]["content"]) if callable(program) else program
        message = {"role": "assistant"} | (content if isinstance(content, dict) else {"content": content})
        usage = {"prompt_tokens": 9, "completion_tokens": 7}
        self._reply({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})

    def _reply(self, body):
        self.server.authorization = self.headers["Authorization"]
        status = self.server.next_statuses.pop(0) if self.server.next_statuses else self.server.status
        self.reply(status, json.dumps(body).encode())


@contextmanager
def scripted_server():
    """An OpenAI-compatible server that replies with its `program` and `status`, and keeps its `requests`.

    `program` may be a function of the last message, and may give a whole message as a dict. In its place,
    `whole` makes a reply's body of a request. Each of `next_statuses` serves one reply, ahead of `status`.
    """
    with loopback(_Completions) as server:
        server.program, server.status, server.requests = LAST_POTASSIUM, 200, []
        server.root, server.whole, server.next_statuses = None, None, []
        yield server


@contextmanager
def dead_address():
    """HOST:PORT of a socket that is held, so that nothing else can take it, but refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def manual(page):
    return (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text(encoding="utf-8")


def variables(flags):
    return {f"CHARTSIDE_{name.upper()}": str(value) for name, value in flags.items()}


def command(*arguments):
    return [Path(sys.executable).with_name("chartside"), *map(str, arguments)]


def chartside(*arguments, **environment):
    return subprocess.run(
        command(*arguments), env=os.environ | environment, capture_output=True, text=True, timeout=300
    )


@contextmanager
def running(*arguments, **environment):
    """A command that serves, once it has printed its `address`; `printed` is its output until then."""
    with subprocess.Popen(
        command(*arguments),
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            process.printed = ""
            while not (line := process.stdout.readline()).startswith(("Serving at", "Working for")):
                assert line, process.stderr.read()
                process.printed += line
            process.address = line.split()[2]
            yield process
        finally:
            process.terminate()
