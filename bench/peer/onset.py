"""The HI's first predicting time."""

from statistics import fmean, pstdev

from .indicator import ONSET_WINDOW, Distances

FIRST_SHIFT, LONGEST_PERSISTENCE = 8 * 3600, 24 * 3600
LEAST_RISE, MOST_RISE = 0.05, 0.10


def persistence_after(seconds: float) -> float:
    return min(max((seconds - FIRST_SHIFT) / 2, 0), LONGEST_PERSISTENCE)


class Onset:
    def __init__(self) -> None:
        self.first: list[float] = []
        self.jitter = self.threshold = self.grown = 0.0
        self.streak = 0

    def add(self, d: Distances, span: float, persistence: float) -> bool:
        if not self.threshold:
            self.learn(d)
            return False
        if d.growth > 2:
            self.grown += span * d.growth**2 / 4
        elif d.growth < 1.5 and persistence:
            self.threshold, self.grown = max(self.threshold, d.held + LEAST_RISE / 2), 0
        moved = d.held > self.threshold and d.now > max(self.jitter, LEAST_RISE / 2)
        self.streak = self.streak + 1 if moved else 0
        return self.streak >= 10 and self.grown >= persistence

    def learn(self, d: Distances) -> None:
        self.first.append(d.held)
        self.jitter += d.jitter / ONSET_WINDOW
        if len(self.first) == ONSET_WINDOW:
            three_sigma = fmean(self.first) + 3 * pstdev(self.first)
            self.threshold = max(min(three_sigma, d.held + MOST_RISE), d.held + LEAST_RISE, 2 * self.jitter)
