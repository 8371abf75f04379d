"""Times whole processes."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .setup import SCRATCH, Command


class Finish(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str
    folder: Path


def output_of(command: Command, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: Command, folder: Path) -> Finish:
    start, cpu_before = time.perf_counter(), children_cpu_seconds()
    output = output_of(command, folder)
    return Finish(time.perf_counter() - start, children_cpu_seconds() - cpu_before, output, folder)


def median_of(runs: list[Finish]) -> Finish:
    seconds = median(run.seconds for run in runs)
    return runs[0]._replace(seconds=seconds, cpu_seconds=median(run.cpu_seconds for run in runs))


def cache_files(data: Path) -> None:
    """Spare the first side the disk."""
    for file in data.rglob("*"):
        if file.is_file():
            file.read_bytes()


@contextmanager
def race(edged: Command, peer: Command, data: Path, runs: int) -> Iterator[tuple[Finish, Finish]]:
    """Give each side's median time. They take turns, each in a new folder."""
    cache_files(data)
    ours, theirs = [], []
    with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        for _ in range(runs):
            ours.append(timed(edged, Path(tempfile.mkdtemp(dir=scratch))))
            theirs.append(timed(peer, Path(tempfile.mkdtemp(dir=scratch))))
        our_median, their_median = median_of(ours), median_of(theirs)
        print(f"CPU seconds: {our_median.cpu_seconds:.2f} and {their_median.cpu_seconds:.2f}", file=sys.stderr)
        yield our_median, their_median
