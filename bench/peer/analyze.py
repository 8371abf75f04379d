"""The textbook envelope analysis of one file: python -m peer.analyze FILE RPM ROLLERS ROLLER_MM PITCH_MM

A band-pass from an eighth of the rate, and the squared envelope spectrum of the whole file. A part
is named when two of its first three harmonics stand five times over the local median.
"""

import json
import sys

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal
from scipy.io import loadmat, wavfile

SLIP, LEAST_MULTIPLE, NEIGHBOURHOOD = 0.02, 5, 0.2

Floats = NDArray[np.float64]


def defect_frequencies(rpm: float, rollers: float, roller_mm: float, pitch_mm: float) -> dict[str, float]:
    rotation, ratio = rpm / 60, roller_mm / pitch_mm
    return {
        "outer_race": rollers * rotation / 2 * (1 - ratio),
        "inner_race": rollers * rotation / 2 * (1 + ratio),
        "roller": rotation / ratio * (1 - ratio**2),
    }


def envelope_spectrum(samples: Floats, rate_hz: float) -> tuple[Floats, float]:
    """Return the amplitudes, and the width of a bin in Hz."""
    band = signal.butter(4, [rate_hz / 8, 0.475 * rate_hz], "bandpass", fs=rate_hz, output="sos")
    length = fft.next_fast_len(len(samples), real=True)
    analytic = signal.hilbert(signal.sosfilt(band, samples), length)
    envelope = analytic.real**2 + analytic.imag**2
    return np.abs(fft.rfft(envelope - envelope.mean())), rate_hz / length


def multiple_of_median(spectrum: Floats, line_bin: float) -> float:
    def within(share: float) -> Floats:
        return spectrum[int(line_bin * (1 - share)) : int(line_bin * (1 + share)) + 1]

    return float(within(SLIP).max() / np.median(within(NEIGHBOURHOOD)))


def read(path: str) -> tuple[Floats, float]:
    """Return the samples of a WAV or a MAT file, and their rate in Hz."""
    if path.endswith(".mat"):
        variables = loadmat(path, squeeze_me=True)
        return variables["vibration"], variables["fs"]
    rate_hz, samples = wavfile.read(path)
    return samples.astype(np.float64), rate_hz


def analyze(path: str, lines: dict[str, float]) -> str | None:
    spectrum, bin_hz = envelope_spectrum(*read(path))
    # The middle one of three passes if any two do.
    scores = {
        part: sorted(multiple_of_median(spectrum, harmonic * hz / bin_hz) for harmonic in (1, 2, 3))[1]
        for part, hz in lines.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= LEAST_MULTIPLE else None


if __name__ == "__main__":
    print(json.dumps({"fault": analyze(sys.argv[1], defect_frequencies(*map(float, sys.argv[2:])))}))
