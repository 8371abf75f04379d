"""The default recipe of each model. Each returns its part of the manifest."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .inputs import WIDTH
from .lives import Life
from .networks import ASH, ENCODING, HIWSAN, causal_taps
from .variants import Curves, Sequence, draw_sequence, rng

VARIANTS, ENCODER_STEPS, PREDICTOR_STEPS, ASH_STEPS = 384, 40, 600, 250
PAIRS, REACH, OVERLAPS = 2, 128, [16, 32, 64]
PREDICTOR_BATCH, ASH_BATCH = 384, 32


def optimise(network: nn.Module, steps: int, next_loss: Callable[[], Tensor], rate: float = 1e-3) -> list[float]:
    adam, losses = torch.optim.Adam(network.parameters(), fused=True), []
    for step in range(steps):
        adam.param_groups[0]["lr"] = rate * (1 + math.cos(math.pi * step / steps)) / 2
        loss = next_loss()
        loss.backward()
        adam.step()
        adam.zero_grad()
        losses.append(loss.item())
    return losses


def hierarchical_contrast(views: Tensor) -> Tensor:
    """views is by view, pair, step and feature."""
    levels = []
    while (steps := views.shape[2]) > 1:
        both = torch.cat(views.unbind(), 1)
        similarity = both @ both.mT - 1e9 * torch.eye(2 * steps)
        levels.append(similarity.logsumexp(2).mean() - similarity.diagonal(steps, 1, 2).mean())
        views = views.unflatten(2, (-1, 2)).amax(3)
    return torch.stack(levels).sum() / (len(levels) + 1)


def crop_loss(network: HIWSAN, sequences: list[Sequence]) -> Tensor:
    overlap = int(rng.choice(OVERLAPS))
    views, mask = torch.zeros(2, PAIRS, REACH, WIDTH), torch.zeros(2, PAIRS, REACH, 1)
    for pair in range(PAIRS):
        steps, passed = sequences[rng.integers(len(sequences))]
        end = max(int(passed.searchsorted(rng.random())) + 1, overlap)
        for view, length in enumerate([overlap + 1 + int(rng.integers(REACH - overlap)), overlap]):
            crop = torch.from_numpy(steps[max(end - length, 0) : end])
            views[view, pair, -len(crop) :], mask[view, pair, -len(crop) :] = crop, 1
    encodings = network.encode(views, lambda x, dilation: causal_taps(x * mask, dilation))
    return hierarchical_contrast(encodings[:, :, -overlap:, :ENCODING])


def export(network: nn.Module, path: Path, inputs: dict[str, Tensor], outputs: list[str]) -> int:
    """Return the count of the values in its variables. The tracing exporter is the faster one."""
    values = tuple(inputs.values())
    torch.onnx.export(network.eval(), values, path, input_names=list(inputs), output_names=outputs, dynamo=False)
    return sum(tensor.numel() for tensor in network.state_dict().values())


def train_hiwsan(lives: list[Life], out: Path) -> dict[str, Any]:
    network, sequences = HIWSAN(), [draw_sequence(lives) for _ in range(VARIANTS)]
    losses = {"encoder": optimise(network, ENCODER_STEPS, lambda: crop_loss(network, sequences))}
    with torch.no_grad():
        encoded = [network.encode(torch.from_numpy(s.steps)) for s in sequences]
    ends = torch.stack([e[[0, -1], :ENCODING] for e in encoded]).sort().values
    encodings = torch.cat(encoded)
    left = torch.from_numpy(1 - np.concatenate([s.passed for s in sequences])).float()[:, None]
    timeline = np.concatenate([number + s.passed for number, s in enumerate(sequences)])

    def draw_moments(count: int) -> Tensor:
        return torch.from_numpy(timeline.searchsorted(rng.uniform(0, VARIANTS, count)))

    def predictor_loss() -> Tensor:
        moments = draw_moments(PREDICTOR_BATCH)
        return functional.l1_loss(network.predict(encodings.index_select(0, moments)), left[moments])

    sample = encodings[draw_moments(4096), :ENCODING]
    network.centre[:ENCODING] = sample.mean(0)
    network.scale[:ENCODING], network.scale[ENCODING:] = 0.1 / sample.var(0).mean().sqrt(), 3
    losses["predictor"] = optimise(network, PREDICTOR_STEPS, predictor_loss)
    inputs = {"input": torch.zeros(1, WIDTH), "past": torch.zeros(1, 2 * sum(network.widths))}
    parameters = export(network, out / "hiwsan.onnx", inputs, ["rul", "present", "encoding"])
    distance_scale = ends.diff(dim=1).abs().mean(2).median().item()
    return {"losses": losses, "parameters": parameters, "distance_scale": distance_scale}


def train_ash(lives: list[Life], out: Path) -> dict[str, Any]:
    network, curves = ASH(), Curves(lives)

    def draw(size: int) -> tuple[dict[str, Tensor], Tensor]:
        inputs, labels = curves.draw(size)
        return {name: torch.from_numpy(values) for name, values in inputs.items()}, torch.from_numpy(labels)

    def loss() -> Tensor:
        inputs, labels = draw(ASH_BATCH)
        left, system = network(**inputs)
        return functional.l1_loss(left, labels) + functional.mse_loss(system, inputs["system"])

    losses = {"ASH model": optimise(network, ASH_STEPS, loss, 3e-3)}
    return {"losses": losses, "parameters": export(network, out / "ash.onnx", draw(1)[0], ["rul", "predicted"])}


def train(model: str, lives: list[Life], out: Path) -> dict[str, Any]:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    return {"hiwsan": train_hiwsan, "ash": train_ash}[model](lives, out)
