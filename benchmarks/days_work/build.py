"""Writes the day's-work set's questions files: a `diagnose` and a `report` half for each data set."""

import argparse
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from itertools import cycle, groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.days_work.golds import DaysWorkGolds
from benchmarks.days_work.mimic_chart import MimicChart, read_mimic
from benchmarks.ward.build import open_synthea_chart
from benchmarks.ward.raw_chart import RawChart
from benchmarks.ward.recipes import QuestionLine, read_question_lines
from chartside_agent.errors import BadInput
from chartside_evals.dataset import Case, write_cases

HALVES = ("diagnose", "report")


def read_questions(data_set: str) -> list[tuple[str, QuestionLine]]:
    """Return a data set's questions, each after its half. The halves alternate within each patient."""
    lines = read_question_lines(Path(__file__).with_name(f"{data_set}.txt"))
    return [pair for _, own in groupby(lines, lambda line: line.patient) for pair in zip(cycle(HALVES), own)]


def build_mimic_cases(folder: Path) -> list[Case]:
    """Return the cases about the MIMIC-IV demo, whose NDJSON files are in `folder`."""
    patients = {line.patient for _, line in read_questions("mimic")}
    resources = read_mimic(folder, patients)
    if any(f"Patient/{patient}" not in resources for patient in patients):
        raise BadInput(f"{folder} should hold the MIMIC-IV demo's *.ndjson.gz files. Name the data's folder.")

    def open_chart(patient: str, now: str) -> RawChart:
        return MimicChart(resources[f"Patient/{patient}"], resources, now)

    return list(_make_cases("mimic", open_chart, ZoneInfo("America/New_York")))


def build_synthea_cases(folder: Path) -> list[Case]:
    """Return the cases about the Synthea bundles in `folder`."""
    return list(_make_cases("synthea", partial(open_synthea_chart, folder), UTC))


def _make_cases(data_set: str, open_chart: Callable[[str, str], RawChart], zone: tzinfo) -> Iterator[Case]:
    open_once = cache(open_chart)
    for number, (half, line) in enumerate(read_questions(data_set), start=1):
        chart = open_once(line.patient, line.moment)
        as_of = datetime.fromisoformat(line.moment).replace(tzinfo=zone).isoformat()
        golds = DaysWorkGolds(chart.now, chart.patient)
        yield line.to_case(f"days-{data_set}-{number:03}", as_of, chart, golds, half)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.days_work.build", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mimic-iv-fhir-demo/ and synthea/")
    parser.add_argument("out", type=Path, help="gets {mimic,synthea}-{diagnose,report}.jsonl")
    arguments = parser.parse_args()
    try:
        data_sets = {
            "synthea": build_synthea_cases(arguments.data / "synthea"),
            "mimic": build_mimic_cases(arguments.data / "mimic-iv-fhir-demo" / "fhir"),
        }
        arguments.out.mkdir(parents=True, exist_ok=True)
        for data_set, cases in data_sets.items():
            for half in HALVES:
                chosen = [case for case in cases if half in case.annotation.flags]
                path = arguments.out / f"{data_set}-{half}.jsonl"
                write_cases(chosen, path)
                print(f"{path}: {len(chosen)} cases")
    except (BadInput, OSError) as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
