"""Times whole processes."""

import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .setup import SCRATCH, Command
from .table import ranked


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
    return runs[0]._replace(seconds=median(r.seconds for r in runs), cpu_seconds=median(r.cpu_seconds for r in runs))


def cache_files(data: Path) -> None:
    """Spare the first side the disk."""
    for file in data.rglob("*"):
        if file.is_file():
            file.read_bytes()


@contextmanager
def race(edged: Command, peers: dict[str, Command], data: Path, runs: int) -> Iterator[tuple[Finish, dict[str, Finish]]]:
    """Give each side's median time. They take turns, each in a new folder, and only the fastest peer runs again."""
    cache_files(data)
    commands = {"edged": edged} | peers
    finishes: dict[str, list[Finish]] = {label: [] for label in commands}
    with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        labels = list(commands)
        for _ in range(runs):
            for label in labels:
                finishes[label].append(timed(commands[label], Path(tempfile.mkdtemp(dir=scratch))))
            labels = ["edged", ranked({label: finishes[label][0].seconds for label in peers})[0]]
        medians = {label: median_of(each) for label, each in finishes.items()}
        yield medians.pop("edged"), medians
