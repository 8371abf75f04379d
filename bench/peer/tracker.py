"""One bearing's HI. A plain rule stands in for edged's verdict, so that the models have a stage to run with."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .indicator import Distances, Indicator
from .inputs import BANDS
from .onset import Onset, persistence_after
from .spectra import IN_BAND, KURTOSIS, WHOLE_BAND, Features

STOPPED_BELOW_G = 0.005
KNOWN_AFTER = 5
MIN_BASELINE, MAX_BASELINE = 20, 40


class Stage(IntEnum):
    LEARNING = 0
    HEALTHY = 1
    DEGRADING = 2
    CRITICAL = 3


class Observation(NamedTuple):
    bands: Floats
    level: float
    hi: float


class Mean:
    def __init__(self) -> None:
        self.count = 0
        self.value: Floats = np.zeros(())

    def add(self, value: Floats) -> None:
        self.count += 1
        self.value = self.value + (value - self.value) / self.count


class Tracker:
    def __init__(self, bin_hz: float, span: float) -> None:
        self.mask_lines, self.span = bin_hz <= 10, span
        self.loudness, self.shares, self.power = Mean(), Mean(), Mean()
        self.indicators: list[Indicator] = []
        self.held: Floats = np.zeros(0)
        self.onset = Onset()
        self.stage, self.running = Stage.LEARNING, False
        self.unsteady = self.outliers = self.loud = 0
        self.seconds = 0.0
        self.hi: float | None = None

    @property
    def worn(self) -> bool:
        return self.stage >= Stage.DEGRADING

    def add(self, f: Features) -> Observation | None:
        stopped = bool(f.steady.max() < STOPPED_BELOW_G)
        self.unsteady = self.unsteady + 1 if not stopped and self.is_unsteady(f) else 0
        self.running = not stopped and not 0 < self.unsteady <= 3
        if not self.running:
            return None
        self.seconds += self.span
        if self.loudness.count >= KNOWN_AFTER:
            self.loud = self.loud + 1 if (f.loudness - self.loudness.value)[:, IN_BAND].max() > math.log(3) else 0
        ordinary = self.learn_loudness(f.loudness)
        observation = self.measure(f) if self.indicators else None
        if ordinary and not self.indicators:
            self.learn_baseline(f)
        if self.loud >= 3:
            self.stage = Stage.CRITICAL
        return observation

    def is_unsteady(self, f: Features) -> bool:
        loudest = f.steady.argmax()
        usual = math.exp(self.loudness.value[:, WHOLE_BAND].max()) if self.loudness.count >= KNOWN_AFTER else 0
        return bool(f.quietest[loudest] < min(max(STOPPED_BELOW_G, usual / 5), f.steady[loudest] / 3))

    def learn_loudness(self, loudness: Floats) -> bool:
        """Report whether the snapshot is ordinary enough to learn from."""
        if self.onset.threshold:
            return False
        change = loudness - self.loudness.value
        outlier = self.loudness.count and max(abs(change[:, WHOLE_BAND]).max(), change[:, KURTOSIS].max()) > math.log(2)
        self.outliers = self.outliers + 1 if outlier else 0
        if ordinary := not 0 < self.outliers <= 3:
            self.loudness.add(loudness)
        return ordinary

    def learn_baseline(self, f: Features) -> None:
        previous, power = self.shares.value, f.psd.sum(1)
        self.shares.add(f.psd / power[:, None])
        self.power.add(power)
        count, shares = self.shares.count, self.shares.value
        if count >= MAX_BASELINE or (count >= MIN_BASELINE and np.vecdot(previous, np.log(previous / shares)).max() < 1e-4):
            self.indicators = [Indicator(*channel, self.mask_lines) for channel in zip(shares, self.power.value)]
            self.held = np.zeros(len(self.indicators))

    def measure(self, f: Features) -> Observation | None:
        persistence = persistence_after(self.seconds)
        weight = 1 / max(32, 0 if self.worn else 0.2 * persistence / self.span)
        segments = [indicator.segmenter @ psd for indicator, psd in zip(self.indicators, f.psd)]
        measured = {c: i.add(segments[c], weight) for c, i in enumerate(self.indicators) if not i.skips(segments[c])}
        if measured:
            self.follow(measured, persistence)
        heard = [(i, s) for i, s in zip(self.indicators, segments) if not 0 < i.skipped < 3]
        if not heard:
            return None
        bands = [np.log(s / (i.healthy * i.healthy_power))[np.arange(BANDS) * len(s) // BANDS] for i, s in heard]
        level = math.log(sum(s.sum() for _, s in heard) / sum(i.healthy_power for i, _ in heard)) / 2
        return Observation(np.mean(bands, axis=0), level, self.hi or 0)

    def follow(self, measured: dict[int, Distances], persistence: float) -> None:
        """Move the HI and the onset on. A channel that was skipped rises with the others."""
        channels = list(measured)
        held, now, jitter, growth = zip(*measured.values())
        own = np.maximum(held, self.held[channels])
        self.held += (own - self.held[channels]).mean()
        self.held[channels] = own
        mean = Distances(float(self.held.mean()), sum(now) / len(now), sum(jitter) / len(now), max(growth))
        if self.onset.add(mean, self.span, persistence):
            self.stage = max(self.stage, Stage.DEGRADING)
        elif self.onset.threshold:
            self.stage = max(self.stage, Stage.HEALTHY)
        self.hi = math.tanh(mean.held**2)
