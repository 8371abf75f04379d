"""One channel's departure from its healthy spectrum."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .reference import segmenter

LEAST_SHARE = 1e-14
MEDIAN_SNAPSHOTS = 5
ONSET_WINDOW = 200


class Distances(NamedTuple):
    held: float
    now: float
    jitter: float
    growth: float


def distance(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.abs(a - b) / (a + b + LEAST_SHARE))


def mean_distance(a: Floats, b: Floats) -> float:
    return float(distance(a, b).sum()) / len(a)


class Indicator:
    def __init__(self, shares: Floats, power: float, mask_lines: bool) -> None:
        self.segmenter = segmenter(shares, mask_lines)
        segments = self.segmenter @ shares
        self.healthy_power, self.healthy = power * segments.sum(), segments / segments.sum()
        self.recent = np.tile(self.healthy, (MEDIAN_SNAPSHOTS, 1))
        self.smoothed, self.correction = self.healthy.copy(), self.healthy.copy()
        self.furthest, self.highest = np.zeros_like(segments), np.zeros_like(segments)
        self.power = self.healthy_power
        self.count = self.skipped = 0

    def skips(self, segments: Floats) -> bool:
        """Report whether a snapshot is a jump that has not yet lasted."""
        jumped = bool((segments > 25 * self.power * self.recent[self.count % MEDIAN_SNAPSHOTS]).any())
        self.skipped = self.skipped + 1 if jumped and self.skipped < 16 else 0
        return self.skipped > 0

    def add(self, segments: Floats, weight: float) -> Distances:
        self.power = segments.sum()
        newest, previous = segments / self.power, self.recent[self.count % MEDIAN_SNAPSHOTS]
        self.count += 1
        self.recent[self.count % MEDIAN_SNAPSHOTS] = newest
        median = np.sort(self.recent, axis=0)[MEDIAN_SNAPSHOTS // 2]
        median /= median.sum()
        self.smoothed += weight * (median - self.smoothed)
        away = distance(self.smoothed, self.healthy)
        np.copyto(self.correction, self.smoothed, where=away > self.furthest)
        np.maximum(self.furthest, away, out=self.furthest)
        np.maximum(self.highest, away + distance(self.smoothed, self.correction), out=self.highest)
        ratios = np.sort((median + LEAST_SHARE) / (self.healthy + LEAST_SHARE))
        growth = float(ratios[-1] * min(self.power / self.healthy_power, 1 / ratios[len(ratios) // 2]))
        held = float(self.highest.sum()) / len(segments)
        return Distances(held, mean_distance(median, self.healthy), mean_distance(newest, previous), growth)
