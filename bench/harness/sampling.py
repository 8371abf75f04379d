"""The way from a converter's bus to the spectra, from the Go benchmarks."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from . import targets
from .race import output_of
from .session import CORES
from .setup import ROOT, Setup
from .table import Results, Row

# Go rounds down to whole allocations for each block, so those at a snapshot's end do not show.
BLOCKS = 1000


def benchmark(package: str, name: str, *flags: str) -> str:
    return output_of(["go", "test", package, "-run=^$", f"-bench=^{name}$", *flags], ROOT)


def figures(output: str, unit: str) -> list[float]:
    found = re.findall(rf"([\d.]+) {unit}\b", output)
    if not found:
        raise SystemExit(f"The benchmark gave no {unit}:\n{output}")
    return [float(figure) for figure in found]


def allocations(_: Setup) -> Results:
    output = benchmark("./internal/monitor", "BenchmarkConverters", "-benchmem", f"-benchtime={BLOCKS}x", "-cpu=1")
    yield Row("Allocations a block, any converter", max(figures(output, "allocs/op")), limit=targets.ALLOCATIONS)


@contextmanager
def every_core_busy() -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in CORES]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def wakeups(setup: Setup) -> Results:
    with every_core_busy():
        output = benchmark("./internal/gateway", "BenchmarkMissedSamples", "-benchtime=1x", f"-count={setup.runs}")
    rows = {"Late wake-ups in a reload, %": "reload", "The same, outside stalls, %": "unstalled-reload"}
    for name, metric in rows.items():
        late = sum(figures(output, f"{metric}-missed")) / sum(figures(output, f"{metric}-samples"))
        yield Row(name, 100 * late, limit=targets.LATE_PERCENT)
