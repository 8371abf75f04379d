"""CPU time at a converter's own pace, where waking up is much of the work."""

import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from . import wear
from .daemons import edged_in, peer_in
from .session import STORE, Daemon, running, worn_readings
from .setup import SCRATCH, Setup
from .table import Results, Row

# By then edged has confirmed the pipe's rate, and each side is past the first snapshot after its start.
LEAD_IN_BLOCKS = 620


def worn_edged(folder: Path, stack: ExitStack) -> Daemon:
    """Wear a bearing out from a recorded pipe, and go on from its state with a live one."""
    with running(edged_in(folder), folder) as daemon:
        daemon.feed(islice(wear.snapshots(1), wear.UNTIMED_SNAPSHOTS))
    with closing(sqlite3.connect(folder / STORE)) as store, store:
        store.execute("UPDATE store SET origin = 'the machine'")
    return stack.enter_context(running(edged_in(folder, live=True), folder))


def worn_peer(folder: Path, stack: ExitStack) -> Daemon:
    daemon = stack.enter_context(running(peer_in(folder), folder))
    daemon.feed(islice(wear.snapshots(1), wear.UNTIMED_SNAPSHOTS))
    return daemon


def pace(daemons: list[Daemon], snapshots: int) -> list[float]:
    """Write to each in turn, 0.1 s at a time, and return its CPU time for a snapshot."""
    fed = snapshots + 2
    signal = memoryview(b"".join(islice(wear.snapshots(1), wear.UNTIMED_SNAPSHOTS, wear.UNTIMED_SNAPSHOTS + fed)))
    blocks_each = wear.FRAMES // wear.BLOCK_FRAMES
    size = len(signal) // fed // blocks_each
    due, before = time.monotonic(), []
    for block in range(LEAD_IN_BLOCKS + snapshots * blocks_each):
        if block == LEAD_IN_BLOCKS:
            before = [daemon.cpu_ms() for daemon in daemons]
        for daemon in daemons:
            due += wear.BLOCK_FRAMES / wear.RATE_HZ / len(daemons)
            time.sleep(max(due - time.monotonic(), 0))
            daemon.write(signal[block * size : (block + 1) * size])
    return [(daemon.cpu_ms() - start) / snapshots for daemon, start in zip(daemons, before)]


def cpu(setup: Setup) -> Results:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
        ours, theirs = (Path(tempfile.mkdtemp(dir=scratch, prefix=side)) for side in ("edged", "peer"))
        with ExitStack() as stack:
            peer = worn_peer(theirs, stack)
            edged = worn_edged(ours, stack)
            our_ms, their_ms = pace([edged, peer], setup.paced_snapshots)
        for folder in (ours, theirs):
            worn_readings(folder, 1, 1 + setup.paced_snapshots)
    yield Row("CPU a snapshot, in real time, ms", our_ms, their_ms)
