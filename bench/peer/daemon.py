"""Watches two channels of f32le on standard input: python -m peer.daemon BUNDLE STORE

Like edged, it commits each reading with its state, and then sends a status to NOTIFY_SOCKET.
It works on the spectrum after each second of signal.
"""

import json
import os
import pickle
import socket
import sqlite3
import sys
import time
from pathlib import Path

import numpy as np

from .monitor import Monitor
from .spectra import Welch
from .tracker import Tracker

RATE_HZ, SPAN, CHANNELS = 2000, 50, 2
FRAMES = RATE_HZ * SPAN


def watch(bundle: Path, store_path: Path) -> None:
    store = sqlite3.connect(store_path)
    store.executescript("""
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
        CREATE TABLE history (seq INTEGER PRIMARY KEY, reading TEXT);
        CREATE TABLE state (id INTEGER PRIMARY KEY, pickled BLOB)""")
    welch = Welch(FRAMES, RATE_HZ)
    monitor = Monitor(Tracker(welch.bin_hz, SPAN), bundle)
    service = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    service.connect(os.environ["NOTIFY_SOCKET"])
    service.send(b"READY=1")

    block = np.empty((RATE_HZ, CHANNELS), np.float32)
    samples, filled = np.empty((CHANNELS, FRAMES), np.float32), 0
    with open(sys.stdin.fileno(), "rb") as pipe:
        while pipe.readinto(block.data) == block.nbytes:
            arrived = time.perf_counter()
            samples[:, filled : filled + len(block)] = block.T
            if filled := (filled + len(block)) % FRAMES:
                welch.advance(samples[:, :filled])
                continue
            reading = monitor.assess(welch.finish(samples))
            reading["latency_ms"] = 1000 * (time.perf_counter() - arrived)
            state = pickle.dumps((monitor.tracker, monitor.pool, monitor.trace))
            with store:
                store.execute("INSERT INTO history VALUES (?, ?)", (reading["seq"], json.dumps(reading)))
                store.execute("REPLACE INTO state VALUES (1, ?)", (state,))
            service.send(f"STATUS={reading['running_hours']:.1f} running hours".encode())


if __name__ == "__main__":
    watch(Path(sys.argv[1]), Path(sys.argv[2]))
