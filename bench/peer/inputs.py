"""The recipe of both models' inputs."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

BANDS = 64
LEVELS_AT, HI_AT, AGE_AT, EVIDENCE_AT = BANDS, BANDS + 2, BANDS + 3, BANDS + 4
# The places in the evidence. The ASH model takes the part about damage.
DAMAGED_AT, ALARMED_SHARE_AT, PEAK_AT, DAMAGE_WIDTH, EVIDENCE_WIDTH = 0, 2, 4, 7, 9
WIDTH = EVIDENCE_AT + EVIDENCE_WIDTH
WINDOW = 200
ALONG_WINDOW = np.linspace(0, 1, WINDOW)


def root(hi: float) -> float:
    return math.sqrt(math.atanh(min(hi, 1 - 1e-9)))


def clock(snapshots: ArrayLike) -> Floats:
    return np.asarray(0.7 * np.log(np.divide(snapshots, 500)))


def step_length(age: int) -> int:
    return max(age // 32, 1)


def spread(series: Floats) -> Floats:
    return np.interp(ALONG_WINDOW * (len(series) - 1), np.arange(len(series)), series)


class Pool:
    """Folds observations into HIWSAN's steps, which lengthen with age."""

    def __init__(self) -> None:
        self.count = self.step_start = self.worn_count = 0
        self.bands = np.zeros(BANDS)
        self.recent = [0.0] * 5
        self.level = self.lowest = self.rise = 0.0

    def add(self, bands: Floats, level: float, hi: float, worn: bool) -> tuple[Floats, bool]:
        """Return the input of the step under way, and whether that is now closed."""
        length = step_length(self.step_start)
        weight = 1 / max(length, 4)
        self.bands += weight * (bands - self.bands)
        self.recent[self.count % 5] = level
        median = sorted(self.recent)[2]
        self.level += weight * (median - self.level)
        self.lowest = min(self.lowest, self.level)
        self.rise = max(self.rise, median - self.lowest)
        self.count += 1
        if closes := self.count - self.step_start >= length:
            self.step_start = self.count
        self.worn_count += worn
        step = np.zeros(WIDTH, np.float32)
        step[:BANDS] = 0.075 * np.sort(self.bands).clip(-12, 12)
        # Without a verdict, the onset and the level's rise stand in for the evidence of damage.
        evidence = step[EVIDENCE_AT:]
        evidence[DAMAGED_AT] = worn
        evidence[ALARMED_SHARE_AT] = self.worn_count / self.count
        evidence[PEAK_AT] = self.rise / 2
        step[BANDS:EVIDENCE_AT] = 0.3 * self.lowest, 0.3 * self.rise, 2 * root(hi), clock(self.count)
        return step, closes


def ash_input(
    initial: Floats, to_onset: Floats, current: Floats, since_onset: ArrayLike, rise: ArrayLike, evidence: Floats
) -> dict[str, Floats]:
    """Each window has a row for each example."""
    rows, lowest = len(current), initial.min(1, keepdims=True)
    z_score = (current - initial.mean(1, keepdims=True)) / (initial.std(1, ddof=1, keepdims=True) + 1e-3)
    min_max = (current - lowest) / (initial.max(1, keepdims=True) - lowest + 1e-3)
    views = {
        "hi": [2 * current, 0.3 * np.arcsinh(z_score), 0.3 * np.arcsinh(min_max)],
        "system": [2 * initial, 2 * to_onset],
        "context": [clock(since_onset), np.asarray(rise), *evidence.T[:DAMAGE_WIDTH]],
    }
    return {name: np.stack(parts, axis=-1, dtype=np.float32).reshape(rows, -1) for name, parts in views.items()}


class Trace:
    """The course of the HI, in bounded space."""

    def __init__(self) -> None:
        self.initial: Floats = np.zeros(0)
        self.kept: Floats = np.zeros(0)
        self.to_onset: Floats | None = None
        self.count, self.stride = 0, 1

    def add(self, hi: float, worn: bool, rise: float, evidence: Floats) -> dict[str, Floats] | None:
        """Return the ASH model's input, from the onset on."""
        newest = root(hi)
        if len(self.initial) < WINDOW:
            self.initial = np.append(self.initial, newest)
        if worn and self.to_onset is None:
            self.to_onset = spread(np.append(self.kept, newest))
            self.kept, self.count, self.stride = np.zeros(0), 0, 1
        if self.count % self.stride == 0:
            self.kept = np.append(self.kept, newest)
        self.count += 1
        if len(self.kept) > WINDOW:
            self.kept, self.stride = self.kept[::2], 2 * self.stride
        if self.to_onset is None:
            return None
        current = spread(np.append(self.kept, newest))
        return ash_input(spread(self.initial)[None], self.to_onset[None], current[None], self.count, rise, evidence)
