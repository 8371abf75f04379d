"""The bundle's own streaming files, on ONNX Runtime with one thread."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from .arrays import Floats


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class Models:
    def __init__(self, bundle: Path, manifest: dict[str, Any]) -> None:
        self.hiwsan_session = open_session(bundle / manifest["hiwsan"]["file"])
        self.recall_session = open_session(bundle / manifest["hiwsan"]["recall"]["file"])
        self.ash_session = open_session(bundle / manifest["ash"]["file"])
        layers = manifest["hiwsan"]["layers"]
        self.edges = np.cumsum([layer["width"] for layer in layers[:-1]])
        self.rings = [deque(np.zeros((2 * layer["dilation"], layer["width"]), np.float32)) for layer in layers]
        self.past = self.recall()

    def recall(self) -> Floats:
        taps = np.concatenate([ring[at] for ring in self.rings for at in (0, len(ring) // 2)])[None]
        return np.asarray(self.recall_session.run(["past"], {"taps": taps})[0])

    def step(self, step: Floats, keep: bool) -> tuple[float, Floats]:
        """Return HIWSAN's fraction of life left and its encoding. Unless kept, the next step replaces this one."""
        inputs = {"input": step[None], "past": self.past}
        left, present, encoding = self.hiwsan_session.run(["rul", "present", "encoding"], inputs)
        if keep:
            for ring, values in zip(self.rings, np.split(present[0], self.edges)):
                ring.popleft()
                ring.append(values)
            self.past = self.recall()
        return left.item(), encoding[0]

    def ash(self, inputs: dict[str, Floats]) -> float:
        return float(self.ash_session.run(["rul"], inputs)[0].item())
