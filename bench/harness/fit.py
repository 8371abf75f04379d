"""`train fit` of each model, as a whole process from files to bundle."""

import json
import math
from pathlib import Path
from statistics import fmean
from typing import Any

import onnx

from . import targets
from .race import race
from .setup import TRAIN, Command, Setup, peer
from .table import Check, Results, Row

BUNDLE = "bundle"
# The sides' random draws differ, so their losses agree only within a factor.
LOSS_FACTORS = {"encoder": 1.25, "predictor": 1.15, "ASH model": 1.3}
# edged's verdict keeps unsteady snapshots from the HI, and the peer takes them all.
ONSET_TOLERANCE = 0.1


def read_manifest(folder: Path) -> Any:
    return json.loads((folder / BUNDLE / "manifest.json").read_text())


def count_parameters(folder: Path, model: dict[str, Any]) -> int:
    """Sum the sizes of the tensors that lie at the manifest's offsets."""
    data = (folder / BUNDLE / model["file"]).read_bytes()
    tensors = [t for t in onnx.load_from_string(data).graph.initializer if t.data_type == onnx.TensorProto.FLOAT]
    count = count_parameters(folder, model["recall"]) if "recall" in model else 0
    for offset in model["weights"].values():
        count += max(math.prod(t.dims) for t in tensors if data.startswith(t.raw_data, offset))
    return count


def final(losses: list[float]) -> float:
    return fmean(losses[len(losses) // 2 :])


def compare(name: str, record: dict[str, Any], parameters: int, theirs: dict[str, Any]) -> Check:
    onsets = {life["name"].split()[-1]: life["onset_hours"] for life in record["labelled"]}
    pairs = [(hours or 0, theirs["onset_hours"][life] or 0) for life, hours in onsets.items()]
    alike = sum(math.isclose(*pair, rel_tol=ONSET_TOLERANCE) for pair in pairs)
    agrees = alike == len(onsets) and parameters == theirs["parameters"]
    details = [
        f"onsets within {ONSET_TOLERANCE:.0%} in {alike} of {len(onsets)} lives",
        f"{parameters} and {theirs['parameters']} parameters",
    ]
    for part, losses in theirs["losses"].items():
        pair = final(record["losses"][part]), final(losses)
        agrees &= max(pair) <= LOSS_FACTORS[part] * min(pair) and math.isfinite(sum(pair))
        details.append(f"final loss of the {part} {pair[0]:.3f} and {pair[1]:.3f} (limit {LOSS_FACTORS[part]}x)")
    return Check(name, agrees, "; ".join(details))


def fit(setup: Setup, name: str, skip_other: str) -> Results:
    lives, model = setup.data / "pronostia/Learning_set", name.lower()
    command: Command = [TRAIN, "fit", lives, "--folds=0", skip_other, "--out", BUNDLE]
    with race(command, peer("fit", model, lives, BUNDLE), lives, setup.runs) as (ours, theirs):
        manifest = read_manifest(ours.folder)
        parameters = count_parameters(ours.folder, manifest[model])
        yield compare(f"fit {name}", manifest["training"], parameters, read_manifest(theirs.folder))
        yield Row(f"`train fit` {name}, s", ours.seconds, theirs.seconds, targets.FIT)


def hiwsan(setup: Setup) -> Results:
    return fit(setup, "HIWSAN", "--ash-steps=0")


def ash(setup: Setup) -> Results:
    return fit(setup, "ASH", "--predictor-steps=0")
