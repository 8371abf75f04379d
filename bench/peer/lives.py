"""Recordings as the monitor sees them, at their own rate and at a gateway's."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .inputs import Pool, root
from .recordings import Layout

GATEWAY_HZ = 2000


class Course(NamedTuple):
    """Each array has a row for each observation. Without an onset, that lies past the last."""

    steps: Floats
    roots: Floats
    rises: Floats
    onset: int
    onset_hours: float | None


class Life(NamedTuple):
    full: Course
    slow: Course


class Watcher:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.tracker, self.pool = layout, layout.tracker(), Pool()
        self.rows: list[tuple[Floats, float, float]] = []
        self.onset = 0
        self.onset_hours: float | None = None

    def add(self, samples: Floats) -> None:
        for psd in self.layout.spectra(samples):
            if observation := self.tracker.add(psd):
                step, _ = self.pool.add(*observation, self.tracker.worn)
                self.rows.append((step, root(observation.hi), self.pool.rise))
                self.onset += not self.tracker.worn
            if self.tracker.worn and self.onset_hours is None:
                self.onset_hours = self.tracker.seconds / 3600

    def course(self) -> Course:
        steps, roots, rises = map(np.array, zip(*self.rows))
        return Course(steps, roots, rises, self.onset, self.onset_hours)


@cache
def resampler(frames: int, rate_hz: int) -> Floats:
    """Return edged's polyphase filter, with the mirrored start, as a matrix. That beats scipy.signal.upfirdn."""
    common = math.gcd(rate_hz, GATEWAY_HZ)
    up, down = GATEWAY_HZ // common, rate_hz // common
    length = math.ceil(5.5 / 0.15 * down / up)
    taps = np.blackman(length * up) * np.sinc((np.arange(length * up) - (length * up - 1) / 2) / down)
    outputs, lags = np.ogrid[: frames * up // down, :length]
    newest, phase = np.divmod((outputs + 1) * down - 1, up)
    matrix, inputs = np.zeros((frames, len(outputs))), newest - lags
    np.add.at(matrix, (np.where(inputs < 0, -1 - inputs, inputs), outputs), taps[lags * up + phase])
    return np.asarray(matrix / matrix.sum(0), np.float32)


def read_life(layout: Layout, folder: Path) -> Life:
    matrix = resampler(layout.frames, layout.rate_hz)
    full, slow = Watcher(layout), Watcher(layout._replace(frames=matrix.shape[1], rate_hz=GATEWAY_HZ))
    for files in layout.batches(folder):
        samples = layout.read(files)
        full.add(samples)
        slow.add(np.tensordot(samples, matrix, 1))
    return Life(full.course(), slow.course())
