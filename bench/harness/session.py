"""Feeds a daemon through its pipe, and watches it from outside."""

import ctypes
import fcntl
import json
import os
import socket
import sqlite3
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import batched, islice
from pathlib import Path
from typing import NamedTuple

from . import wear
from .agreement import Reading
from .setup import SCRATCH, Command

TIMEOUT_SECONDS = 60
STORE = "edged.db"
CORES = os.sched_getaffinity(0)


class Session(NamedTuple):
    outside_ms: list[float]
    own_ms: list[float]
    cpu_ms: float
    peak_mb: float
    readings: list[Reading]


class Daemon:
    def __init__(self, process: subprocess.Popen[bytes], service: socket.socket) -> None:
        assert process.stdin
        self.pipe, self.service, self.pid = process.stdin, service, process.pid

    def write(self, data: memoryview) -> None:
        self.pipe.write(data)
        self.pipe.flush()

    def await_message(self, prefix: bytes) -> None:
        while not self.service.recv(4096).startswith(prefix):
            pass

    def feed(self, snapshots: Iterable[memoryview]) -> None:
        for snapshot in snapshots:
            self.write(snapshot)
            self.await_message(b"STATUS=")

    def can_run(self) -> bool:
        return any(b") R " in (task / "stat").read_bytes() for task in Path(f"/proc/{self.pid}/task").iterdir())

    def await_idle(self) -> None:
        """Wait until the pipe is empty and no thread can run."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while any(fcntl.ioctl(self.pipe, termios.FIONREAD, bytes(4))) or self.can_run():
            if time.monotonic() > deadline:
                raise TimeoutError("it does not go idle")

    def cpu_ms(self) -> float:
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        return 1000 * time.clock_gettime(clock.value)

    def peak_mb(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def running(command: Command, folder: Path) -> Iterator[Daemon]:
    """Run a daemon on the last core, and move this process to the first."""
    cores = os.sched_getaffinity(0)
    (folder / "notify").unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as service, open(folder / "log", "wb") as log:
        service.bind(f"{folder}/notify")
        service.settimeout(TIMEOUT_SECONDS)
        os.sched_setaffinity(0, {max(CORES)})
        environment = os.environ | {"NOTIFY_SOCKET": service.getsockname()}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, env=environment) as process:
            try:
                os.sched_setaffinity(0, {min(CORES)})
                daemon = Daemon(process, service)
                daemon.await_message(b"READY=1")
                yield daemon
            except OSError as error:
                process.kill()
                raise SystemExit(f"{command} failed: {error}\n{(folder / 'log').read_text()}") from error
            finally:
                os.sched_setaffinity(0, cores)


def worn_readings(folder: Path, bearings: int, snapshots: int) -> list[Reading]:
    """Return every stored reading, if all models stepped in each one after the untimed snapshots."""
    with closing(sqlite3.connect(folder / STORE)) as store:
        readings = [json.loads(text) for (text,) in store.execute("SELECT reading FROM history ORDER BY seq")]
    worn = readings[bearings * wear.UNTIMED_SNAPSHOTS :]
    if len(worn) != bearings * snapshots or not all(r["hi"] and r["rul_hiwsan"] and r["rul_ash"] < 1 for r in worn):
        raise SystemExit(f"{folder.name}: not every model stepped in every timed snapshot")
    return readings


def time_last_block(daemon: Daemon, snapshot: memoryview) -> float:
    block = len(snapshot) * wear.BLOCK_FRAMES // wear.FRAMES
    daemon.write(snapshot[:-block])
    daemon.await_idle()
    start = time.perf_counter()
    daemon.write(snapshot[-block:])
    daemon.await_message(b"STATUS=")
    return 1000 * (time.perf_counter() - start)


def run(command_in: Callable[[Path], Command], bearings: int, timed: int) -> Session:
    """Feed a daemon as fast as it reads, with its state in a new folder."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder, snapshots = Path(name), wear.snapshots(bearings)
        with running(command_in(folder), folder) as daemon:
            daemon.feed(islice(snapshots, wear.UNTIMED_SNAPSHOTS))
            before = daemon.cpu_ms()
            outside_ms = [time_last_block(daemon, snapshot) for snapshot in islice(snapshots, timed)]
            cpu_ms, peak_mb = (daemon.cpu_ms() - before) / timed, daemon.peak_mb()
        readings = worn_readings(folder, bearings, timed)
    latencies = [r["latency_ms"] for r in readings[-timed * bearings :]]
    return Session(outside_ms, [max(each) for each in batched(latencies, bearings)], cpu_ms, peak_mb, readings)
