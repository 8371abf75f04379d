"""Stretched and mixed variants of the lives, which both models are trained on."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Integers
from .inputs import (
    AGE_AT,
    ALARMED_SHARE_AT,
    ALONG_WINDOW,
    DAMAGE_WIDTH,
    EVIDENCE_AT,
    HI_AT,
    LEVELS_AT,
    PEAK_AT,
    WIDTH,
    WINDOW,
    ash_input,
    clock,
    spread,
    step_length,
)
from .lives import Course, Life

SHORTEST, LONGEST = 200, 2_000_000
BASELINE_SNAPSHOTS = 30

rng = np.random.default_rng(1)


def gains(limit: float, count: int) -> Floats:
    return np.exp(rng.uniform(-limit, limit, count))


def long_lives(count: int) -> Floats:
    return np.floor(SHORTEST * (LONGEST / SHORTEST) ** rng.random(count))


def step_ends() -> Integers:
    ages = [1]
    while ages[-1] < LONGEST:
        ages.append(ages[-1] + step_length(ages[-1]))
    return np.array(ages)


STEP_ENDS = step_ends()


class Sequence(NamedTuple):
    steps: Floats
    passed: Floats


def draw_sequence(lives: list[Life]) -> Sequence:
    *sources, timing = (lives[i] for i in rng.integers(len(lives), size=5))
    length, quiet, quiet_root, slow = int(len(timing.full.steps) * gains(0.7, 1)[0]), 0, 0.0, rng.random() < 0.5
    if rng.random() < 0.6:
        length = int(long_lives(1)[0])
        if rng.random() < 0.4:
            quiet, quiet_root = int(rng.uniform(0, 0.8) * length), rng.uniform(0, 0.2)
    ages = np.append(STEP_ENDS[STEP_ENDS < length], length)
    steps, wearing = np.zeros((len(ages), WIDTH), np.float32), ages > quiet
    groups = slice(0, LEVELS_AT), slice(LEVELS_AT, HI_AT), slice(HI_AT, AGE_AT), slice(EVIDENCE_AT, WIDTH)
    for life, group, gain in zip(sources, groups, [*gains(1, 2), *gains(0.5, 1), 1]):
        course = (life.slow if slow else life.full).steps
        steps[wearing, group] = gain * course[(ages[wearing] - quiet) * (len(course) - 1) // (length - quiet), group]
    steps[:, HI_AT], steps[:, AGE_AT] = np.maximum(steps[:, HI_AT], quiet_root), clock(ages)
    evidence = steps[:, EVIDENCE_AT:]
    evidence[:, PEAK_AT:] *= gains(0.5, 1)
    evidence[:, ALARMED_SHARE_AT] *= (ages - quiet) / ages
    if rng.random() < 0.5:
        used = np.log((ages + BASELINE_SNAPSHOTS) / (length + BASELINE_SNAPSHOTS)) - rng.normal(0, 0.7)
        evidence[:, DAMAGE_WIDTH], evidence[:, DAMAGE_WIDTH + 1] = 1, used.clip(-5, 2) / 2
    return Sequence(steps, (ages + BASELINE_SNAPSHOTS) / (length + BASELINE_SNAPSHOTS))


def has_onset(course: Course) -> bool:
    return course.onset < len(course.roots) - 1


class Curves:
    """The lives with an onset, and then their slow copies, end to end so that a batch is drawn at once."""

    def __init__(self, lives: list[Life]) -> None:
        lives = [life for life in lives if has_onset(life.full)]
        courses = [life.full for life in lives] + [life.slow if has_onset(life.slow) else life.full for life in lives]
        self.count = len(lives)
        self.initial = np.array([spread(c.roots[:WINDOW]) for c in courses])
        self.to_onset = np.array([spread(c.roots[: c.onset + 1]) for c in courses])
        self.roots = np.concatenate([c.roots[c.onset :] for c in courses])
        self.rises = np.concatenate([c.rises[c.onset :] for c in courses])
        self.evidence = np.concatenate([c.steps[c.onset :, EVIDENCE_AT:] for c in courses])
        self.lengths = np.array([len(c.roots) - c.onset for c in courses])
        self.onsets = self.lengths.cumsum() - self.lengths

    def growth(self, curves: Integers, passed: Floats) -> Floats:
        at = self.onsets[curves, None] + np.outer(np.floor(passed * self.lengths[curves]), ALONG_WINDOW)
        windows = np.interp(at, np.arange(len(self.roots)), self.roots)
        return np.asarray(windows - windows[:, :1])

    def draw(self, size: int) -> tuple[dict[str, Floats], Floats]:
        """Return the ASH model's inputs and labels."""
        picks = rng.integers(self.count, size=(5, size))
        picks[:3] += self.count * (rng.random(size) < 0.5)
        (start, wear, level, timing, other), passed, blend = picks, rng.random(size), rng.random((size, 1))
        passed = np.where(rng.random(size) < 0.2, 1 - 0.1 * (1 - passed) ** 2 - 1e-9, passed)
        lengths = np.where(rng.random(size) < 0.5, long_lives(size), self.lengths[timing] * gains(0.7, size))
        start_gains = gains(1, size)[:, None]
        initial, to_onset = self.initial[start] * start_gains, self.to_onset[start] * start_gains
        growth = (1 - blend) * self.growth(wear, passed) + blend * self.growth(other, passed)
        current = to_onset[:, -1:] + gains(1.4, size)[:, None] * growth
        at, level_gains = self.onsets[level] + (passed * self.lengths[level]).astype(int), gains(0.5, size)
        evidence = self.evidence[at]
        evidence[:, PEAK_AT:] *= level_gains[:, None]
        inputs = ash_input(initial, to_onset, current, 1 + passed * lengths, self.rises[at] * level_gains, evidence)
        return inputs, (1 - passed[:, None]).astype(np.float32)
