"""Checks on the settings that models share. Each returns the value in its stored form."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from ..errors import BadInput, show
from ..stats.keys import plain

Priors = str | Mapping[Any, float]


def number(name: str, value: Any, lowest: float, highest: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not lowest <= value <= highest:  # type: ignore[operator]
        raise BadInput(f"{name} is {show(value)}: give a number from {lowest:g} to {highest:g}")
    return float(value)


def checked_half_life(half_life: float | None) -> float | None:
    return None if half_life is None else number("half_life", half_life, 1, 1e15)


def whole_age(age: int) -> int:
    return age if type(age) is int and 0 <= age < 10**18 else round(number("age", age, 0, 1e18))


def checked_priors(priors: Priors) -> str | dict[Any, float]:
    if isinstance(priors, str) and priors in ("learned", "uniform"):
        return priors
    if not isinstance(priors, Mapping):
        raise BadInput(
            f"priors is {show(priors)}: give 'learned', 'uniform', "
            "or a dict of each class's probability"
        )
    given = {
        plain(label): number(f"the prior of {show(label)}", share, 1e-100, 1)
        for label, share in priors.items()
    }
    total = math.fsum(given.values())
    if abs(total - 1) > 1e-6:
        raise BadInput(f"the priors add up to {total:g}: make them add up to 1")
    return given
