"""Whether two sides gave the same readings."""

from itertools import takewhile
from typing import Any

import numpy as np

from .table import Check

Reading = dict[str, Any]

# The shares of life also depend on the verdict, which the peer does not copy.
KEYS, UNTIL_AN_ALARM = ["hi", "hi_encoder"], ["rul_hiwsan", "rul_ash"]
# Each key runs from 0 to 1. The peer's spectra are in single precision, and keep any foreign tone.
TOLERANCE = 1e-3


def furthest(key: str, pairs: list[tuple[Reading, Reading]]) -> float:
    ours, theirs = np.array([[a[key], b[key]] for a, b in pairs], dtype=float).T
    # A value that only one side has is as wrong as can be.
    return float(np.where(np.isnan(ours) & np.isnan(theirs), 0, np.nan_to_num(abs(ours - theirs), nan=np.inf)).max())


def compare(name: str, edged: list[Reading], peer: list[Reading]) -> Check:
    if not edged or len(edged) != len(peer):
        return Check(name, False, f"{len(edged)} and {len(peer)} readings")
    pairs = list(zip(edged, peer))
    quiet = list(takewhile(lambda pair: {r["stage"] for r in pair} <= {"learning", "healthy"}, pairs))
    worst = {key: furthest(key, pairs) for key in KEYS} | {key: furthest(key, quiet) for key in UNTIL_AN_ALARM}
    differences = ", ".join(f"{key} {difference:.0e}" for key, difference in worst.items())
    text = f"{len(pairs)} readings, {len(quiet)} before an alarm; most apart: {differences} (limit {TOLERANCE:.0e})"
    return Check(name, max(worst.values()) <= TOLERANCE, text)
