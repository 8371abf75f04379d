"""Reads PRONOSTIA's folders, and the first column of IMS's."""

from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .spectra import Welch
from .tracker import Tracker

# A reader takes several files at once, which saves calls between the processes.
ROWS_AT_ONCE = 100_000


class Layout(NamedTuple):
    pattern: str
    separator: str
    columns: list[int]
    frames: int
    rate_hz: int
    span: float

    def batches(self, folder: Path) -> list[tuple[Path, ...]]:
        return list(batched(sorted(folder.glob(self.pattern)), ROWS_AT_ONCE // self.frames))

    def read(self, files: tuple[Path, ...]) -> Floats:
        """Return samples by snapshot, channel and frame."""
        table = np.array([np.loadtxt(f, np.float32, delimiter=self.separator, usecols=self.columns) for f in files])
        return np.ascontiguousarray(table.reshape(len(files), self.frames, -1).transpose(0, 2, 1))

    def spectra(self, samples: Floats) -> Floats:
        return Welch(self.frames, self.rate_hz).finish(samples)

    def read_spectra(self, files: tuple[Path, ...]) -> Floats:
        return self.spectra(self.read(files))

    def tracker(self) -> Tracker:
        return Tracker(Welch(self.frames, self.rate_hz).bin_hz, self.span)


PRONOSTIA = Layout("acc_*.csv", ",", [4, 5], frames=2560, rate_hz=25600, span=10)
IMS = Layout("????.??.??.??.??.??", "\t", [0], frames=20480, rate_hz=20480, span=600)


def layout_of(folder: Path) -> Layout:
    return PRONOSTIA if any(folder.glob(PRONOSTIA.pattern)) else IMS
