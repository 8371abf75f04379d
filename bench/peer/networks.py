"""Both networks, for training."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from .inputs import AGE_AT, DAMAGE_WIDTH, WIDTH, WINDOW

HIDDEN, ENCODING, BLOCKS = 64, 320, 7
ASH_WIDTH, HEADS, PATCH = 32, 4, 10
TOKENS = WINDOW // PATCH

# Lays a layer's input at three moments, a dilation apart, side by side.
Tapper = Callable[[Tensor, int], Tensor]


def causal_taps(x: Tensor, dilation: int) -> Tensor:
    steps, padded = x.shape[-2], functional.pad(x, (0, 0, 2 * dilation, 0))
    return torch.cat([padded[..., :steps, :], padded[..., dilation : dilation + steps, :], x], -1)


class HIWSAN(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.widths = [HIDDEN] * (2 * BLOCKS - 1) + [ENCODING]
        self.convolutions = [nn.Linear(3 * width, out) for width, out in zip(self.widths, self.widths[1:] + [ENCODING])]
        for number, convolution in enumerate(self.convolutions, 1):
            self.add_module(f"convolution{number}", convolution)
        self.embed, self.projection = nn.Linear(AGE_AT, HIDDEN), nn.Linear(HIDDEN, ENCODING)
        self.hidden, self.output = nn.Linear(ENCODING + WIDTH - AGE_AT, 128), nn.Linear(128, 1)
        self.register_buffer("centre", torch.zeros(ENCODING + WIDTH - AGE_AT))
        self.register_buffer("scale", torch.zeros(ENCODING + WIDTH - AGE_AT))

    def encode(self, steps: Tensor, tap: Tapper = causal_taps) -> Tensor:
        """Return each step's encoding, followed by its age and the evidence."""
        x = self.embed(steps[..., :AGE_AT])
        for block in range(BLOCKS):
            residual = x if block < BLOCKS - 1 else self.projection(x)
            for convolution in self.convolutions[2 * block : 2 * block + 2]:
                x = convolution(tap(functional.gelu(x, approximate="tanh"), 2**block))
            x = x + residual
        return torch.cat([x, steps[..., AGE_AT:]], -1)

    def predict(self, encoding: Tensor) -> Tensor:
        return torch.sigmoid(self.output(self.hidden((encoding - self.centre) * self.scale).relu()))

    def forward(self, step: Tensor, past: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The streaming form, which is exported."""
        pasts, present = iter(past.split([2 * width for width in self.widths], 1)), []

        def tap(x: Tensor, _: int) -> Tensor:
            present.append(x)
            return torch.cat([next(pasts), x], 1)

        encoding = self.encode(step, tap)
        return self.predict(encoding), torch.cat(present, 1), encoding[:, :ENCODING]


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (nn.Linear(ASH_WIDTH, ASH_WIDTH) for _ in range(4))

    def forward(self, x: Tensor, memory: Tensor) -> Tensor:
        projected = self.query(x), self.key(memory), self.value(memory)
        query, key, value = (p.view(-1, TOKENS, HEADS, ASH_WIDTH // HEADS).transpose(1, 2) for p in projected)
        mixed = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        return functional.layer_norm(x + self.output(mixed), [ASH_WIDTH])


class FeedForward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.widen, self.narrow = nn.Linear(ASH_WIDTH, 2 * ASH_WIDTH), nn.Linear(2 * ASH_WIDTH, ASH_WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x + self.narrow(self.widen(x).relu()), [ASH_WIDTH])


def ash_half(views: int, *attentions: str) -> nn.ModuleDict:
    lstm = nn.LSTM(PATCH * views, ASH_WIDTH, batch_first=True)
    return nn.ModuleDict({"lstm": lstm, "feed": FeedForward(), **{name: Attention() for name in attentions}})


class ASH(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.decoder = ash_half(3, "self"), ash_half(4, "self", "cross")
        self.system = nn.Linear(ASH_WIDTH, 2 * PATCH)
        self.hidden, self.output = nn.Linear(ASH_WIDTH + 2 + DAMAGE_WIDTH, ASH_WIDTH), nn.Linear(ASH_WIDTH, 1)

    def forward(self, hi: Tensor, system: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Return the share of the life after the onset that is left, and the predicted system HI."""
        points = hi.view(-1, WINDOW, 3)
        x, _ = self.encoder["lstm"]((points - points[:, :1]).view(-1, TOKENS, 3 * PATCH))
        memory = self.encoder["feed"](self.encoder["self"](x, x))
        predicted = self.system(memory).flatten(1)
        both = torch.cat([predicted.view(-1, WINDOW, 2), system.view(-1, WINDOW, 2)], 2)
        x, _ = self.decoder["lstm"](both.view(-1, TOKENS, 4 * PATCH))
        x = self.decoder["feed"](self.decoder["cross"](self.decoder["self"](x, x), memory))
        features = torch.cat([x.mean(1), 2 * context[:, :2], 6 * context[:, 2:]], 1)
        return torch.sigmoid(self.output(self.hidden(features).relu())), predicted
