"""A made-up, seeded signal of a bearing that starts to wear as soon as it has been learned."""

from collections.abc import Iterator

import numpy as np
from scipy import signal

RATE_HZ, FRAMES, BLOCK_FRAMES = 2000, 100_000, 200
HEALTHY_SNAPSHOTS = 240
# By then the onset has passed.
UNTIMED_SNAPSHOTS = 280


def snapshots(bearings: int) -> Iterator[memoryview]:
    """Yield frames of f32le, in g. Every bearing has the same two channels."""
    rng = np.random.default_rng(1)
    seconds = np.arange(4 * FRAMES)[:, None] / RATE_HZ
    drive = sum(0.01 * np.sin(2 * np.pi * hz * seconds) for hz in (17, 34, 39, 78))
    resonance = signal.butter(2, [450, 750], "bandpass", fs=RATE_HZ, output="sos")
    noise, impacts = rng.normal(scale=0.03, size=(2, len(seconds), 2))
    ringing = signal.sosfilt(resonance, impacts, axis=0)
    healthy, damage = (np.tile(x, bearings).astype("<f4", order="C") for x in (drive + noise, ringing))
    for number, (a, b) in enumerate(rng.integers(3 * FRAMES, size=(10_000, 2))):
        gain = 0 if number < HEALTHY_SNAPSHOTS else 1.5 + (number - HEALTHY_SNAPSHOTS) / 100
        yield (healthy[a : a + FRAMES] + gain * damage[b : b + FRAMES]).data.cast("B")
