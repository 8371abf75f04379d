"""`edged analyze` of one WAV beside the textbook analysis, as whole processes."""

import json
import tempfile
from pathlib import Path

import numpy as np
from scipy import signal
from scipy.io import wavfile

from peer.analyze import defect_frequencies

from .race import race
from .setup import EDGED, SCRATCH, Command, Setup, peer
from .table import Check, Results, Row

GEOMETRY = {"--rpm": 1797, "--rollers": 9, "--roller-mm": 7.94, "--pitch-mm": 39.04}
# Seconds, and the sample rate.
FILES = {"10 s at 12 kHz": (10, 12_000), "10 min at 12 kHz": (600, 12_000), "10 min at 48 kHz": (600, 48_000)}
FAULT = "outer_race"


def write_damaged(path: Path, seconds: int, rate_hz: int) -> None:
    """Write noise, and impacts that ring a resonance, as 16 bits."""
    rng, frames = np.random.default_rng(1), seconds * rate_hz
    hz = defect_frequencies(*GEOMETRY.values())[FAULT]
    passes = np.arange(1, int(seconds * hz) - 1)
    impacts = np.zeros(frames)
    impacts[((passes + rng.normal(0, 0.01, len(passes))) * rate_hz / hz).astype(int)] = 1
    ringing = signal.lfilter(*signal.iirpeak(3000, 10, rate_hz), impacts)
    samples = ringing / ringing.std() + rng.standard_normal(frames)
    wavfile.write(path, rate_hz, (1000 * samples).astype(np.int16))


def analyze(setup: Setup) -> Results:
    flags = [f"{flag}={value}" for flag, value in GEOMETRY.items()]
    for name, (seconds, rate_hz) in FILES.items():
        with tempfile.TemporaryDirectory(dir=SCRATCH) as scratch:
            path = Path(scratch, "damaged.wav")
            write_damaged(path, seconds, rate_hz)
            ours: Command = [EDGED, "analyze", path, "--json", "--scale=1", *flags]
            peers = {"SciPy": peer("analyze", path, *map(str, GEOMETRY.values()))}
            with race(ours, peers, path.parent, setup.runs) as (edged, finishes):
                textbook = finishes["SciPy"]
                faults = [json.loads(side.output)["fault"] for side in (edged, textbook)]
                yield Check(f"analyze {name}", faults == [FAULT, FAULT], f"they name {faults[0]} and {faults[1]}")
                yield Row(f"analyze {name}, s", edged.seconds, textbook.seconds, 2, 10)
                yield Row("  CPU, s", edged.cpu_seconds, textbook.cpu_seconds)
