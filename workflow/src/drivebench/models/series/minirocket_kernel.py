"""MiniRocket's features. The loops are plain, so that the compiler vectorises them."""

import numpy as np

from drivebench.models.fast.compiling import helper, kernel


@helper
def _sum_taps(line: np.ndarray, dilation: int, sums: np.ndarray) -> None:
    sums[:] = 0
    for tap in range(9):
        shifted = line[tap * dilation :]
        for at in range(len(sums)):
            sums[at] += shifted[at]


@helper
def _add_output(
    line: np.ndarray, sums: np.ndarray, peaks: np.ndarray, dilation: int, output: np.ndarray
) -> None:
    """Weights of 2 and -1 are three times the peaks less all nine taps, which kernels share."""
    a, b, c = line[peaks[0] * dilation :], line[peaks[1] * dilation :], line[peaks[2] * dilation :]
    for at in range(len(output)):
        output[at] += np.float32(3) * (a[at] + b[at] + c[at]) - sums[at]


@helper
def _share_above(values: np.ndarray, bias: float) -> float:
    count = np.int32(0)
    for at in range(len(values)):
        count = np.int32(count + (values[at] > bias))
    return count / len(values)


@kernel
def shares_above(
    X: np.ndarray,
    peaks: np.ndarray,
    dilations: np.ndarray,
    counts: np.ndarray,
    used: np.ndarray,
    biases: np.ndarray,
) -> np.ndarray:
    """For each case and bias, the share of its kernel's output that lies above the bias."""
    cases, channels, length = X.shape
    shares = np.empty((cases, len(biases)), np.float32)
    margin = 4 * dilations[-1]
    lines = np.zeros((channels, length + 2 * margin), np.float32)
    sums, output = np.empty((channels, length), np.float32), np.empty(length, np.float32)
    for case in range(cases):
        for channel in range(channels):
            for at in range(length):
                lines[channel, margin + at] = X[case, channel, at]
        feature = 0
        for level, dilation in enumerate(dilations):
            reach = 4 * dilation
            for channel in range(channels):
                _sum_taps(lines[channel][margin - reach :], dilation, sums[channel])
            for number in range(len(peaks)):
                output[:] = 0
                for channel in range(channels):
                    if used[level, number, channel]:
                        line = lines[channel][margin - reach :]
                        _add_output(line, sums[channel], peaks[number], dilation, output)
                # Every other kernel leaves out the ends, where it reaches into the padding.
                edge = reach * ((level + number) % 2)
                for _ in range(counts[level]):
                    shares[case, feature] = _share_above(
                        output[edge : length - edge], biases[feature]
                    )
                    feature += 1
    return shares
