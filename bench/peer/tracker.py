"""One bearing's baseline, HI and onset."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .indicator import Distances, Indicator
from .inputs import BANDS
from .onset import Onset, persistence_after

MIN_BASELINE, MAX_BASELINE = 20, 40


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
        self.shares, self.power = Mean(), Mean()
        self.indicators: list[Indicator] = []
        self.held: Floats = np.zeros(0)
        self.onset = Onset()
        self.worn = False
        self.seconds = 0.0
        self.hi: float | None = None

    def add(self, psd: Floats) -> Observation | None:
        """Take a PSD for each channel."""
        self.seconds += self.span
        if self.indicators:
            return self.measure(psd)
        self.learn_baseline(psd)
        return None

    def learn_baseline(self, psd: Floats) -> None:
        previous, power = self.shares.value, psd.sum(1)
        self.shares.add(psd / power[:, None])
        self.power.add(power)
        count, shares = self.shares.count, self.shares.value
        settled = count >= MIN_BASELINE and np.vecdot(previous, np.log(previous / shares)).max() < 1e-4
        if settled or count >= MAX_BASELINE:
            self.indicators = [Indicator(*channel, self.mask_lines) for channel in zip(shares, self.power.value)]
            self.held = np.zeros(len(self.indicators))

    def measure(self, psd: Floats) -> Observation | None:
        persistence = persistence_after(self.seconds)
        weight = 1 / max(32, 0 if self.worn else 0.2 * persistence / self.span)
        segments = [indicator.segmenter @ channel for indicator, channel in zip(self.indicators, psd)]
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
        self.worn |= self.onset.add(mean, self.span, persistence)
        self.hi = math.tanh(mean.held**2)
