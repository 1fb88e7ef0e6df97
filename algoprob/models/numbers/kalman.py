"""Many small Kalman filters, run side by side.

Each filter explains a value y as z·x plus white noise. The state x is a level, a damped slope, a steady
drift, a deviation that decays, and then the coefficients of further regressors, such as a season's waves:

    level += slope + drift,    slope *= damping,    deviation *= memory,    and noise is added to each.

All variances are multiples of one unit σ², which the filter's means do not depend on. It is estimated from
the errors so far. A season that is too long for waves is learnt from the errors too: the filter keeps the
mean error at each phase, and adds it to its forecast.

The last axis of every array runs over the filters, so that the compiler can do several in one instruction.
"""

from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.compiling import kernel

LEVEL, SLOPE, DRIFT, DEVIATION, REGRESSORS = range(5)  # places in the state

FIRST_ERROR = 0.3  # of the first value: the guess at σ until there is an error to go by
LEAST_GAIN = 0.04  # σ² is a mean of the squared errors that forgets at this rate
OUTLIER = 4.0  # an error of more standard deviations counts as one of so many, unless the last was as large
EARLY = 100.0  # the limit is wider by 1 + EARLY / seen², while σ is hardly known

PEEK, LEARN, IMAGINE = range(3)  # forecast one value; take values in; and take in the forecast if one is NaN


class Filters(NamedTuple):
    """What the filters assume, and what they have learnt. The state is that expected at the next value."""

    damping: Floats
    memory: Floats
    white: Floats  # variance of the noise on the value itself
    noise: Floats  # variance that each part of the state gains at each step
    phase_noise: Floats  # and that a phase's mean error gains in each season
    state: Floats
    covariance: Floats  # only where the first index is at most the second
    phase_error: Floats
    phase_variance: Floats
    unit: Floats  # σ²
    seen: Floats  # how many values were taken in
    excess: Floats  # by how many times the last error was too large to count in full; else 1


@kernel
def run(
    own: Filters,
    values: Floats,
    floors: Floats,
    design: Floats,
    phases: Counts,
    mode: int,
    work: Floats,
    means: Floats,
    variances: Floats,
) -> None:
    """Fill in the forecast of each row of `values` from those before it. NaN is a missing value.

    `design` has z for each row, and `floors` the least σ². `work` has three more rows than the state.
    """
    state, covariance = own.state, own.covariance
    size, width = state.shape
    total, step, shrink = work[size], work[size + 1], work[size + 2]
    for t in range(len(values)):
        mean, variance = means[t], variances[t]
        phase_error, phase_variance = own.phase_error[phases[t]], own.phase_variance[phases[t]]

        # The first rows of `work` get P z, and `total` the variance z P z + white of the error.
        for i in range(size):
            for k in range(width):
                work[i, k] = covariance[i, i, k] * design[t, i]
        for k in range(width):
            mean[k], total[k] = 0.0, own.white[k]
        for i in range(size):
            z, row = design[t, i], work[i]
            for j in range(i + 1, size):
                other_z, other_row, entry = design[t, j], work[j], covariance[i, j]
                for k in range(width):
                    row[k] += entry[k] * other_z
                    other_row[k] += entry[k] * z
            for k in range(width):
                mean[k] += state[i, k] * z
                total[k] += row[k] * z
        for k in range(width):
            mean[k] += phase_error[k]
            variance[k] = own.unit[k] * total[k] * (1 + phase_variance[k])
        if mode == PEEK:
            return

        for k in range(width):
            error = values[t, k] - mean[k]
            step[k], shrink[k] = phase_error[k] / total[k], 1 / total[k]
            if error != error:
                if mode != IMAGINE:
                    shrink[k] = 0.0
                continue
            if own.seen[k] == 0:
                state[LEVEL, k] = values[t, k]
                own.unit[k] = max((FIRST_ERROR * values[t, k]) ** 2, floors[t, k])
            else:
                limit = OUTLIER * own.excess[k] * (1 + EARLY / own.seen[k] ** 2) * np.sqrt(variance[k])
                if phase_variance[k] > 1 + own.phase_noise[k]:  # at a new phase, no error is an outlier
                    limit = np.inf
                own.excess[k] = max(abs(error) / limit, 1.0) * (own.excess[k] if abs(error) > limit else 1.0)
                error = min(max(error, -limit), limit)
                square = error**2 / (total[k] * (1 + phase_variance[k]))
                gain = max(1 / own.seen[k], LEAST_GAIN)
                own.unit[k] = max(own.unit[k] + gain * (square - own.unit[k]), floors[t, k])
                step[k] += error / total[k]
                phase_gain = phase_variance[k] / (1 + phase_variance[k])
                phase_error[k] += phase_gain * error
                phase_variance[k] = phase_gain + own.phase_noise[k]
            own.seen[k] += 1

        for i in range(size):
            row = work[i]
            for k in range(width):
                state[i, k] += row[k] * step[k]
                total[k] = row[k] * shrink[k]
            for j in range(i, size):
                other_row, entry = work[j], covariance[i, j]
                for k in range(width):
                    entry[k] -= total[k] * other_row[k]

        # One step in time: x = T x, and P = T P T' + noise.
        for k in range(width):
            state[LEVEL, k] += state[SLOPE, k] + state[DRIFT, k]
            state[SLOPE, k] *= own.damping[k]
            state[DEVIATION, k] *= own.memory[k]
            with_slope = (
                covariance[LEVEL, SLOPE, k] + covariance[SLOPE, SLOPE, k] + covariance[SLOPE, DRIFT, k]
            )
            with_drift = (
                covariance[LEVEL, DRIFT, k] + covariance[SLOPE, DRIFT, k] + covariance[DRIFT, DRIFT, k]
            )
            covariance[LEVEL, LEVEL, k] += (
                covariance[LEVEL, SLOPE, k] + covariance[LEVEL, DRIFT, k] + with_slope + with_drift
            )
            covariance[LEVEL, SLOPE, k] = with_slope * own.damping[k]
            covariance[LEVEL, DRIFT, k] = with_drift
            covariance[SLOPE, SLOPE, k] *= own.damping[k] ** 2
            covariance[SLOPE, DRIFT, k] *= own.damping[k]
        for j in range(DEVIATION, size):
            for k in range(width):
                covariance[LEVEL, j, k] += covariance[SLOPE, j, k] + covariance[DRIFT, j, k]
                covariance[SLOPE, j, k] *= own.damping[k]
                covariance[DEVIATION, j, k] *= own.memory[k]
        for i in range(REGRESSORS):
            for k in range(width):
                covariance[i, DEVIATION, k] *= own.memory[k]
        for i in range(size):
            for k in range(width):
                covariance[i, i, k] += own.noise[i, k]
