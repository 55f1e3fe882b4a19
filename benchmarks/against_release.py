"""Compares the median time of a question with that of another checkout, such as the last release.

    python -m benchmarks.against_release OTHER_CHECKOUT --split valid --sample 60

The other arguments are those of `chartside bench`. Both checkouts are asked the same questions at the same
time, each with its own adapter, so give the machine two idle cores.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

_PACKAGES = ("sandbox", "agent", "evals", "service")
_COMMAND = "from chartside_service.cli import main; main()"


def start_bench(checkout: Path, arguments: list[str], out: Path) -> "subprocess.Popen[bytes]":
    path = os.pathsep.join(str(checkout.resolve() / package) for package in _PACKAGES)
    command = [sys.executable, "-c", _COMMAND, "bench", *arguments, "--out", str(out)]
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path}, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.against_release", description=__doc__)
    parser.add_argument("other", type=Path, help="the root of the other checkout")
    known, arguments = parser.parse_known_args()
    if not (known.other / "agent").is_dir():
        parser.error(f"{known.other} is not a checkout of Chartside")
    with TemporaryDirectory() as folder:
        outs = {Path(__file__).parents[1]: Path(folder, "this"), known.other: Path(folder, "other")}
        runs = [start_bench(checkout, arguments, out) for checkout, out in outs.items()]
        if {run.wait() for run in runs} != {0}:
            parser.exit(2, "A run failed.\n")
        this, other = (
            median(json.loads(line)["seconds"] for line in out.read_bytes().splitlines())
            for out in outs.values()
        )
    print(f"Median: {this:.2f} s here, and {other:.2f} s there. The ratio is {this / other:.2f}.")


if __name__ == "__main__":
    main()
