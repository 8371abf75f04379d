"""From a snapshot's features to its reading."""

import json
import math
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .arrays import Floats
from .growth import Growth
from .inputs import Pool, Trace
from .spectra import Features
from .tracker import Tracker


class Models(Protocol):
    def step(self, step: Floats, keep: bool) -> tuple[float, Floats]:
        """Return HIWSAN's share of life left and its encoding. Unless kept, the next step replaces this one."""

    def ash(self, inputs: dict[str, Floats]) -> float: ...


def open_models(runtime: str, bundle: Path, manifest: dict[str, Any]) -> Models:
    """Import only the runtime that is used: the other would cost seconds, and hundreds of MB."""
    if runtime == "pytorch":
        from .torch_models import TorchModels

        return TorchModels(bundle, manifest)
    from .onnx_models import OnnxModels

    return OnnxModels(bundle, manifest)


class Monitor:
    def __init__(self, tracker: Tracker, runtime: str, bundle: Path) -> None:
        manifest = json.loads((bundle / "manifest.json").read_text())
        self.models, self.distance_scale = open_models(runtime, bundle, manifest), manifest["hiwsan"]["distance_scale"]
        self.tracker, self.pool, self.trace, self.growth = tracker, Pool(), Trace(), Growth()
        self.first_encoding: Floats = np.zeros(0)
        self.forecast: dict[str, float | None] = dict.fromkeys(["hi_encoder", "rul_hiwsan", "rul_ash"])
        self.seq = 0

    def assess(self, f: Features) -> dict[str, Any]:
        tracker = self.tracker
        observation = tracker.add(f)
        self.growth.add(tracker, f, observation)
        if observation:
            evidence = self.growth.evidence()
            left, encoding = self.models.step(*self.pool.add(*observation, evidence))
            encoding = np.sort(encoding)
            if self.pool.count == 1:
                self.first_encoding = encoding
            wasserstein = float(np.abs(encoding - self.first_encoding).sum()) / len(encoding)
            inputs = self.trace.add(observation.hi, tracker.worn, self.pool.rise, evidence)
            self.forecast = {
                "hi_encoder": -math.expm1(-wasserstein / self.distance_scale),
                "rul_hiwsan": left,
                "rul_ash": self.models.ash(inputs) if inputs else 1,
            }
        self.seq += 1
        reading = {
            "seq": self.seq,
            "running_hours": tracker.seconds / 3600,
            "stage": tracker.stage.name.lower(),
            "rms_g": math.sqrt(f.rms @ f.rms / len(f.rms)),
            "hi": tracker.hi,
            **self.forecast,
        }
        return reading if tracker.running else reading | {"hi": None, "hi_encoder": None}
