"""From a snapshot's spectrum to its reading."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Floats
from .inputs import EVIDENCE_AT, Pool, Trace
from .tracker import Observation, Tracker


class Monitor:
    def __init__(self, tracker: Tracker, bundle: Path) -> None:
        from .onnx_models import Models  # the runtime loads while a replay's files are read

        manifest = json.loads((bundle / "manifest.json").read_text())
        self.models = Models(bundle, manifest)
        self.distance_scale = manifest["hiwsan"]["distance_scale"]
        self.tracker, self.pool, self.trace = tracker, Pool(), Trace()
        self.first_encoding: Floats = np.zeros(0)
        self.forecast: dict[str, float | None] = dict.fromkeys(["hi_encoder", "rul_hiwsan", "rul_ash"])
        self.seq = 0

    def assess(self, psd: Floats) -> dict[str, Any]:
        if observation := self.tracker.add(psd):
            self.run_models(observation)
        self.seq += 1
        return {"seq": self.seq, "running_hours": self.tracker.seconds / 3600, "hi": self.tracker.hi, **self.forecast}

    def run_models(self, observation: Observation) -> None:
        step, closes = self.pool.add(*observation, self.tracker.worn)
        left, encoding = self.models.step(step, closes)
        encoding = np.sort(encoding)
        if self.pool.count == 1:
            self.first_encoding = encoding
        wasserstein = float(np.abs(encoding - self.first_encoding).sum()) / len(encoding)
        inputs = self.trace.add(observation.hi, self.tracker.worn, self.pool.rise, step[EVIDENCE_AT:])
        self.forecast = {
            "hi_encoder": -math.expm1(-wasserstein / self.distance_scale),
            "rul_hiwsan": left,
            "rul_ash": self.models.ash(inputs) if inputs else 1,
        }
