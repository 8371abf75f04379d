"""`edged analyze` of one file beside the textbook analysis, as whole processes."""

import json
import tempfile
from pathlib import Path

import numpy as np
from scipy import signal
from scipy.io import savemat, wavfile

from peer.analyze import defect_frequencies

from . import targets
from .race import race
from .setup import EDGED, SCRATCH, Command, Setup, peer
from .table import Check, Results, Row

GEOMETRY = {"--rpm": 1797, "--rollers": 9, "--roller-mm": 7.94, "--pitch-mm": 39.04}
# The format, the seconds and the sample rate.
FILES = [("wav", 10, 12_000), ("wav", 600, 48_000), ("mat", 600, 12_000)]
FAULT = "outer_race"


def write_damaged(path: Path, seconds: int, rate_hz: int) -> None:
    """Write noise, and impacts that ring a resonance, as a 16-bit WAV or a compressed MAT file."""
    rng, frames = np.random.default_rng(1), seconds * rate_hz
    hz = defect_frequencies(*GEOMETRY.values())[FAULT]
    passes = np.arange(1, int(seconds * hz) - 1)
    impacts = np.zeros(frames)
    impacts[((passes + rng.normal(0, 0.01, len(passes))) * rate_hz / hz).astype(int)] = 1
    ringing = signal.lfilter(*signal.iirpeak(3000, 10, rate_hz), impacts)
    samples = ringing / ringing.std() + rng.standard_normal(frames)
    if path.suffix == ".mat":
        savemat(path, {"vibration": samples / 10, "fs": rate_hz}, do_compression=True)
    else:
        wavfile.write(path, rate_hz, (1000 * samples).astype(np.int16))


def analyze(setup: Setup) -> Results:
    flags = [f"{flag}={value}" for flag, value in GEOMETRY.items()]
    for suffix, seconds, rate_hz in FILES:
        name = f"`analyze` {suffix.upper()}, {seconds} s at {rate_hz // 1000} kHz"
        with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
            path = Path(scratch, f"damaged.{suffix}")
            write_damaged(path, seconds, rate_hz)
            command: Command = [EDGED, "analyze", path, "--json", "--scale=1", *flags]
            textbook = peer("analyze", path, *map(str, GEOMETRY.values()))
            with race(command, textbook, path.parent, setup.runs) as (ours, theirs):
                faults = [json.loads(side.output)["fault"] for side in (ours, theirs)]
                yield Check(name, faults == [FAULT, FAULT], f"they name {faults[0]} and {faults[1]}")
                yield Row(f"{name}, s", ours.seconds, theirs.seconds, targets.ANALYZE)
