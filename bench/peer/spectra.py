"""A snapshot's Welch spectrum."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from .arrays import Floats


class Welch:
    """Gives scipy.signal.welch's PSD from bin 1, but by one batched FFT, which is faster.

    The samples' last axis is by frame, and the others stay.
    """

    def __init__(self, frames: int, rate_hz: float) -> None:
        self.segment = min(4096, 1 << ((frames // 4).bit_length() - 1))
        self.bin_hz = rate_hz / self.segment
        self.window = np.hanning(self.segment + 1)[:-1]
        self.scale = 2 / (rate_hz * (self.window @ self.window))
        self.powers: list[Floats] = []
        self.segments = 0

    def advance(self, samples: Floats) -> None:
        """Take a snapshot's samples so far, and work on the segments that they complete."""
        hop = self.segment // 2
        fresh = samples[..., self.segments * hop :]
        if fresh.shape[-1] < self.segment:
            return
        segments = sliding_window_view(fresh, self.segment, axis=-1)[..., ::hop, :]
        segments = segments - segments.mean(-1, keepdims=True)
        segments *= self.window.astype(samples.dtype)
        parts = fft.rfft(segments).view(samples.dtype)
        self.powers.append(np.einsum("...sk,...sk->...k", parts, parts))
        self.segments += segments.shape[-2]

    def finish(self, samples: Floats) -> Floats:
        self.advance(samples)
        power = np.sum(self.powers, axis=0, dtype=float)
        psd: Floats = (power[..., 2::2] + power[..., 3::2]) * (self.scale / self.segments)
        psd[..., -1] /= 2
        self.powers, self.segments = [], 0
        return psd
