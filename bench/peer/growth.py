"""How far the damage has grown: the evidence that both networks' last layers are given."""

import math

import numpy as np

from .arrays import Floats
from .inputs import EVIDENCE_WIDTH
from .spectra import KURTOSIS, Features
from .tracker import Observation, Stage, Tracker

QUIET_LEVEL = 0.1


class Growth:
    def __init__(self) -> None:
        self.age = self.growing = self.alarmed = self.critical = 0.0
        self.stage = self.quiet_count = 0
        self.recent = [0.0, 0.0]
        self.level = self.peak = self.trend = 0.0
        self.kurtosis = self.kurtosis_peak = self.usual_kurtosis = 0.0

    def add(self, tracker: Tracker, f: Features, observation: Observation | None) -> None:
        age, stage = tracker.seconds / 3600, tracker.stage
        step, self.age, self.stage = age - self.age, age, stage
        self.growing += step
        self.alarmed = self.alarmed + step if stage >= Stage.DEGRADING else 0
        self.critical += step * (stage == Stage.CRITICAL)
        if observation and step > 0:
            self.measure(observation.level, float(f.loudness[:, KURTOSIS].max()), min(100 * step / self.growing, 1 / 3))
        if stage < Stage.DEGRADING and self.level < QUIET_LEVEL:
            self.growing, self.peak, self.kurtosis_peak = 0, max(self.level, 0), max(self.kurtosis, 0)

    def measure(self, level: float, log_kurtosis: float, weight: float) -> None:
        median = sorted([*self.recent, level])[1]
        self.recent = [self.recent[1], level]
        self.level += weight * (median - self.level)
        self.peak = max(self.peak, self.level)
        self.trend += weight / 10 * (median - self.trend)
        if not self.quiet_count or (self.stage < Stage.DEGRADING and self.level < QUIET_LEVEL):
            self.quiet_count += 1
            self.usual_kurtosis += (log_kurtosis - self.usual_kurtosis) / self.quiet_count
        self.kurtosis += weight / 2 * (log_kurtosis - self.usual_kurtosis - self.kurtosis)
        self.kurtosis_peak = max(self.kurtosis_peak, self.kurtosis)

    def evidence(self) -> Floats:
        """Return it with no expected life."""
        values = [
            self.stage >= Stage.DEGRADING,
            self.stage == Stage.CRITICAL,
            self.alarmed / self.age,
            self.critical / self.alarmed if self.alarmed else 0,
            self.peak / 2,
            max(self.level - self.trend, 0),
            math.log1p(self.kurtosis_peak),
        ]
        return np.array(values + [0] * (EVIDENCE_WIDTH - len(values)), np.float32)
