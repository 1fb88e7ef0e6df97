"""Odds β beyond the range of floats, which a step can multiply without a logarithm."""

import math

from algoprob.core.compiling import inline

# β = odds × HUGE ** scale. While scale is not 0, odds is beyond HUGE or 1 / HUGE, and can stand for β.
HUGE_BITS = 200
HUGE = 2.0**HUGE_BITS


@inline
def rescaled(odds: float, scale: int) -> tuple[float, int]:
    """The same β, after a step has multiplied `odds`."""
    if odds > HUGE * HUGE or (scale < 0 and odds > 1 / HUGE):
        return odds / HUGE, scale + 1
    if odds < 1 / (HUGE * HUGE) or (scale > 0 and odds < HUGE):
        return odds * HUGE, scale - 1
    return odds, scale


@inline
def scaled(log_odds: float) -> tuple[float, int]:
    """`odds` and `scale`, for log2 β."""
    scale = 0
    if abs(log_odds) > 2 * HUGE_BITS:
        scale = int((log_odds - math.copysign(HUGE_BITS, log_odds)) / HUGE_BITS)
    return 2.0 ** (log_odds - HUGE_BITS * scale), scale


@inline
def log_one_plus(odds: float, scale: int) -> float:
    """log2(1 + β)."""
    return math.log2(1 + odds) + HUGE_BITS * max(scale, 0)
