"""Prints the table, and after a whole run marks it for docs/evidence. It fails if outputs disagree."""

import argparse
import os
import sys
import time
from pathlib import Path

from . import fit, pipe, sampling
from .analyze import analyze
from .cpu import cpu
from .replay import replay
from .setup import EDGED, TRAIN, Setup
from .table import Check, Row, render

MEASURES = {
    measure.__name__: measure
    for measure in (
        *(pipe.latency, cpu, pipe.memory, pipe.bearings, sampling.wakeups, sampling.allocations),
        *(replay, fit.hiwsan, fit.ash, analyze),
    )
}
NEED_DATA = {"replay", "hiwsan", "ash"}


def parse_arguments() -> tuple[list[str], Setup]:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--only", metavar="NAME,...", default=",".join(MEASURES), help="of %(default)s")
    parser.add_argument("--quick", action="store_true", help="fewer runs: enough for agreement, not for figures")
    arguments = parser.parse_args()
    names = arguments.only.split(",")
    data = Path(os.environ.get("EDGED_DATA", "")).resolve()
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no measure {unknown[0]!r}: choose from {', '.join(MEASURES)}")
    if NEED_DATA.intersection(names) and not ((data / "pronostia").is_dir() and (data / "ims").is_dir()):
        parser.error("set EDGED_DATA to the folder that holds pronostia/ and ims/")
    if not (EDGED.exists() and TRAIN.exists()):
        parser.error("run `make build` first")
    if arguments.quick:
        return names, Setup(data, runs=1, timed_snapshots=30, paced_snapshots=1)
    return names, Setup(data)


def main() -> None:
    names, setup = parse_arguments()
    results: list[Row | Check] = []
    for name in names:
        start = time.monotonic()
        results += MEASURES[name](setup)
        print(f"Measured {name} in {time.monotonic() - start:.0f} s.", file=sys.stderr)
    checks = [result for result in results if isinstance(result, Check)]
    for check in checks:
        print(f"{'agrees' if check.agrees else 'DISAGREES'}: {check.name}: {check.detail}")
    agree = all(check.agrees for check in checks)
    table = render(result for result in results if isinstance(result, Row))
    if agree and names == list(MEASURES) and setup == Setup(setup.data):
        table = f"<!-- table speed -->\n{table}\n<!-- end -->"
    print(f"\n{table}")
    if not agree:
        sys.exit("The outputs disagree, so the ratios are not of equal work.")


if __name__ == "__main__":
    main()
