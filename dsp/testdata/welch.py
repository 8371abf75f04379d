"""Write SciPy's Welch estimates of the test signal: python welch.py > welch.json"""
import json

import numpy as np
import scipy
from scipy.signal import welch


def signal(count: int) -> np.ndarray:
    """A bias, two tones and a sweep; testSignal in welch_test.go is the same."""
    n = np.arange(count)
    return 3 + np.sin(0.0534 * n) + 0.01 * np.cos(2.1 * n) + 0.2 * np.sin(0.00137 * n * n)


def case(count: int, segment: int, rate: float, stride: int) -> dict[str, object]:
    psd = welch(signal(count), fs=rate, nperseg=segment)[1]
    return {"samples": count, "segment": segment, "rate_hz": rate, "stride": stride,
            "psd": [float(f"{value:.10g}") for value in psd[::stride]]}


cases = [case(205, 32, 2000, 1), case(2560, 512, 25600, 4), case(100000, 4096, 2000, 32)]
print(json.dumps({"scipy": scipy.__version__, "cases": cases}))
