"""The measures of a daemon on the pipe source. They share their sessions."""

from functools import cache, partial

import numpy as np

from . import session, targets
from .agreement import compare
from .daemons import edged_in, peer_in
from .session import Session
from .setup import Setup
from .table import Results, Row

FEWEST_TIMED = 10


@cache
def edged_session(setup: Setup, bearings: int) -> Session:
    timed = max(setup.timed_snapshots // bearings, FEWEST_TIMED)
    return session.run(partial(edged_in, bearings=bearings), bearings, timed)


@cache
def peer_session(setup: Setup) -> Session:
    return session.run(peer_in, 1, setup.timed_snapshots)


def latency(setup: Setup) -> Results:
    ours, theirs = edged_session(setup, 1), peer_session(setup)
    yield compare("pipe", ours.readings, theirs.readings)
    for name, our_ms, their_ms, rank, target in [
        ("Latency, median", ours.own_ms, theirs.own_ms, 50, targets.LATENCY),
        ("Latency, p99", ours.own_ms, theirs.own_ms, 99, targets.LATENCY),
        ("From outside, median", ours.outside_ms, theirs.outside_ms, 50, targets.OUTSIDE_MEDIAN),
        ("From outside, p99", ours.outside_ms, theirs.outside_ms, 99, targets.OUTSIDE_P99),
    ]:
        yield Row(f"{name}, ms", float(np.percentile(our_ms, rank)), float(np.percentile(their_ms, rank)), target)
    yield Row("CPU a snapshot, flat out, ms", ours.cpu_ms, theirs.cpu_ms)


def memory(setup: Setup) -> Results:
    yield Row("Peak memory, MB", edged_session(setup, 1).peak_mb, peer_session(setup).peak_mb, limit=targets.MEMORY_MB)


def bearings(setup: Setup) -> Results:
    one, sixteen = edged_session(setup, 1), edged_session(setup, 16)
    latency_ms = float(np.median(sixteen.own_ms))
    multiple = latency_ms / float(np.median(one.own_ms))
    yield Row("16 bearings: the last's latency, ms", latency_ms)
    yield Row("16 bearings: against one's", multiple, limit=targets.SIXTEEN_AGAINST_ONE)
    yield Row("16 bearings: peak memory, MB", sixteen.peak_mb)
