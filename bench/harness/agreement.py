"""Whether two sides gave the same readings."""

from typing import Any

import numpy as np

from .table import Check

Reading = dict[str, Any]

# Both fractions of life also depend on the verdict, which the peer lacks.
KEYS = ["hi", "hi_encoder"]
# Each key runs from 0 to 1. The peer's spectra are in single precision, and keep any foreign tone.
TOLERANCE = 1e-3


def furthest(key: str, pairs: list[tuple[Reading, Reading]]) -> float:
    ours, theirs = np.array([[a[key], b[key]] for a, b in pairs], dtype=float).T
    # A value that only one side has is as wrong as can be.
    apart = np.nan_to_num(abs(ours - theirs), nan=np.inf)
    return float(np.where(np.isnan(ours) & np.isnan(theirs), 0, apart).max())


def ash_runs(readings: list[Reading]) -> int:
    return sum(reading["rul_ash"] not in (None, 1) for reading in readings)


def compare(name: str, edged: list[Reading], peer: list[Reading]) -> Check:
    if not edged or len(edged) != len(peer):
        return Check(name, False, f"{len(edged)} and {len(peer)} readings")
    running = [(ours, theirs) for ours, theirs in zip(edged, peer) if ours["condition"] == "running"]
    worst = {key: furthest(key, running) for key in KEYS}
    differences = ", ".join(f"{key} {difference:.0e}" for key, difference in worst.items())
    ours, theirs = ash_runs(edged), ash_runs(peer)
    text = (
        f"{len(running)} readings while running; most apart: {differences} (limit {TOLERANCE:.0e}); "
        f"the ASH model ran in {ours} and {theirs}"
    )
    # A critical alarm may bring edged's onset forward, which is no burden to the peer.
    return Check(name, max(worst.values()) <= TOLERANCE and ours >= theirs > 0, text)
