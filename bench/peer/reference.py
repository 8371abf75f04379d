"""A channel's healthy spectrum, and the segments that later spectra are cut into."""

import numpy as np
from scipy import sparse

from .arrays import Floats, band_means, moving_average

MASKED_LINES = 24
FLOOR_BINS = 32
MIN_SEGMENTS, MAX_SEGMENTS = 16, 64


def lines(psd: Floats) -> Floats:
    """Return the bins of the most prominent peaks, strongest first."""
    floors = np.sort(psd.reshape(-1, FLOOR_BINS))[:, FLOOR_BINS // 2].repeat(FLOOR_BINS)
    before, at, after = psd[:-2], psd[1:-1], psd[2:]
    peaks = 1 + np.flatnonzero((at > 4 * floors[1:-1]) & (at > before) & (at >= after))
    peaks = peaks[np.argsort(-psd[peaks] / floors[peaks], kind="stable")[:MASKED_LINES]]
    rise, fall = np.log(psd[peaks] / psd[peaks - 1]), np.log(psd[peaks] / psd[peaks + 1])
    return np.asarray(peaks + 1 + (rise - fall) / (2 * (rise + fall)))


def skewness(values: Floats, count: int = 1) -> float:
    """Return the sum of the sample skewness of each of count bands."""
    means = band_means(count, len(values))
    n = np.diff(means.indptr)
    centred = values - np.repeat(means @ values, n)
    second, third = means @ centred**2, means @ (centred**2 * centred)
    return float((np.sqrt(n * (n - 1)) / (n - 2) * third / second**1.5).sum())


def choose_smoothing(spectrum: Floats) -> int:
    widest, previous = max(len(spectrum) // MAX_SEGMENTS, 1), skewness(spectrum)
    for width in range(2, widest):
        current = skewness(moving_average(width, len(spectrum)) @ spectrum)
        if abs(current - previous) < 1e-3:
            return width
        previous = current
    return widest


def segmenter(healthy: Floats, mask_lines: bool) -> sparse.csr_array:
    """Return the mask, the smoothing and the segments' means as one matrix."""
    kept = np.ones(len(healthy), dtype=bool)
    for line in lines(healthy) if mask_lines else []:
        reach, fewer = 3 + 0.03 * line, kept.copy()
        fewer[max(round(line - reach) - 1, 0) : round(line + reach)] = False
        if fewer.sum() < len(healthy) // 2:
            break
        kept = fewer
    length = int(kept.sum())
    mask = sparse.eye_array(len(healthy), format="csr")[kept]
    smooth = moving_average(choose_smoothing(healthy[kept]), length) @ mask
    smoothed, most = smooth @ healthy, min(MAX_SEGMENTS, length // 4)
    count = max(range(min(MIN_SEGMENTS, most), most + 1), key=lambda count: skewness(smoothed, count))
    return band_means(count, length) @ smooth
