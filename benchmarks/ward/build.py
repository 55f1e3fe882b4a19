"""Writes the ward set's questions files, and the demo hospital that half of them are about."""

import argparse
import gzip
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from benchmarks.ward.golds import GoldBuilder
from benchmarks.ward.raw_chart import Json, RawChart
from benchmarks.ward.recipes import read_question_lines
from chartside_agent.errors import BadInput
from chartside_evals.dataset import Case, write_cases
from chartside_service.demo.hospital import write_hospital

DEMO_MOMENT = datetime(2025, 5, 15, 10, 30, tzinfo=UTC)
"""The demo hospital's present. It is in UTC, so that "overnight" needs no site profile."""


def build_demo_cases(folder: Path) -> list[Case]:
    """Write the demo hospital to `folder`, and return the cases about it."""
    write_hospital(folder, DEMO_MOMENT)
    lines = (line for file in sorted(folder.glob("*.ndjson")) for line in file.read_bytes().splitlines())
    resources = {
        f"{resource['resourceType']}/{resource['id']}": resource for resource in map(json.loads, lines)
    }
    return list(_read_cases("demo", lambda name, now: RawChart(resources[f"Patient/{name}"], resources, now)))


def build_synthea_cases(folder: Path) -> list[Case]:
    """Return the cases about the Synthea bundles in `folder`."""
    return list(_read_cases("synthea", partial(open_synthea_chart, folder)))


def open_synthea_chart(folder: Path, name: str, now: str) -> RawChart:
    files = list(folder.glob(f"{name}_*.json.gz"))
    if len(files) != 1:
        raise BadInput(
            f"{folder} should hold one bundle named {name}_*.json.gz. Name the Synthea sample's folder."
        )
    entries = json.loads(gzip.decompress(files[0].read_bytes()))["entry"]
    resources: dict[str, Json] = {entry["fullUrl"]: entry["resource"] for entry in entries}
    return RawChart(
        next(resource for resource in resources.values() if resource["resourceType"] == "Patient"),
        resources,
        now,
    )


def _read_cases(half: str, open_chart: Callable[[str, str], RawChart]) -> Iterator[Case]:
    """Yield the cases in `demo.txt` or `synthea.txt`."""
    open_once = cache(open_chart)
    for number, line in enumerate(read_question_lines(Path(__file__).with_name(f"{half}.txt")), start=1):
        chart = open_once(line.patient, line.moment)
        golds = GoldBuilder(chart.now, chart.patient)
        yield line.to_case(f"ward-{half}-{number:03}", f"{chart.now}:00+00:00", chart, golds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ward.build", description=__doc__)
    parser.add_argument("synthea", type=Path, help="the folder of Synthea bundles")
    parser.add_argument("out", type=Path, help="gets demo.jsonl, synthea.jsonl and demo-data/")
    arguments = parser.parse_args()
    try:
        halves = {
            "synthea": build_synthea_cases(arguments.synthea),
            "demo": build_demo_cases(arguments.out / "demo-data"),
        }
        for half, cases in halves.items():
            write_cases(cases, arguments.out / f"{half}.jsonl")
            print(f"{arguments.out / half}.jsonl: {len(cases)} cases")
    except (BadInput, OSError) as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
