"""Defect orders, as given or from a bearing's geometry. It imports only the standard library."""

import math
from collections.abc import Mapping
from typing import Any

GEOMETRY = ("balls", "ball", "pitch", "angle")
DEFECTS = ("outer", "inner", "ball", "cage")
EXAMPLE = "balls=9,ball=7.94,pitch=39.04"


def bearing_orders(geometry: Mapping[str, float]) -> dict[str, float]:
    """How often each defect strikes in one turn. A ball's strikes both races in each spin.

    It raises ValueError for a bearing that cannot exist.
    """
    balls, ball, pitch = geometry["balls"], geometry["ball"], geometry["pitch"]
    angle = geometry.get("angle", 0)
    if not (balls >= 3 and float(balls).is_integer()):
        raise ValueError(f"balls={balls:g} must be the number of balls in one row, 3 or more")
    if not 0 < ball < pitch < math.inf:
        raise ValueError(
            f"the diameter ball={ball:g} must lie between 0 and pitch={pitch:g}, in the same unit"
        )
    if balls * math.asin(ball / pitch) > 1.02 * math.pi:  # data sheets round
        raise ValueError(
            f"{balls:g} balls of diameter {ball:g} do not fit on a pitch diameter of {pitch:g}"
        )
    if not 0 <= angle <= 90:
        raise ValueError(f"angle={angle:g} must be the contact angle in degrees, from 0 to 90")
    ratio = ball / pitch * math.cos(math.radians(angle))
    cage = (1 - ratio) / 2
    orders = balls * cage, balls * (1 - cage), pitch / ball * (1 - ratio**2), cage
    return dict(zip(DEFECTS, orders, strict=True))


def written(values: Mapping[str, float | str]) -> str:
    """As `--orders` takes them."""
    return ",".join(f"{name}={float(value):.5g}" for name, value in values.items())


def comma_list(given: Any) -> Any:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


def _by_name(given: Any, advice: str) -> dict[str, Any]:
    """Each value is a number, or else the name of a column."""
    if isinstance(given, str | list):
        pairs = [str(pair).partition("=") for pair in comma_list(given)]
        given = {name.strip(): value.strip() for name, _, value in pairs}
        if len(given) < len(pairs) or not all(given) or not all(given.values()):
            raise ValueError(advice)
    if not isinstance(given, dict):
        raise ValueError(advice)
    values = {}
    for name, value in given.items():
        try:
            values[name] = float(str(value))
        except ValueError:
            values[name] = value
    return values


def read_orders(given: Any) -> dict[str, Any]:
    orders = _by_name(given, "give each order a name of its own, as in outer=3.58,inner=5.42")
    for name, order in orders.items():
        if isinstance(order, float) and not 0 < order < 1e6:
            raise ValueError(f"{name}={order:g} must be a multiple of the shaft's speed, above 0")
    return orders


def read_bearing(given: Any) -> dict[str, Any]:
    advice = f"give the number of balls and both diameters, as in {EXAMPLE}, and any angle"
    geometry = _by_name(given, advice)
    if geometry and not {*GEOMETRY[:3]} <= geometry.keys() <= {*GEOMETRY}:
        raise ValueError(advice)
    if geometry and all(isinstance(value, float) for value in geometry.values()):
        bearing_orders(geometry)
    return geometry
