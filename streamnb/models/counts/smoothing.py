"""Four answers to a count of zero. Each estimates an outcome's probability within one class."""

from __future__ import annotations

from typing import Any, Literal

from ...errors import BadInput, show
from ..settings import number

Method = Literal["laplace", "jelinek-mercer", "dirichlet", "absolute"]
LAPLACE, JELINEK_MERCER, DIRICHLET, ABSOLUTE = 0, 1, 2, 3

# Each method's code, default alpha and largest alpha.
METHODS = {
    "laplace": (LAPLACE, 1.0, 1e30),
    "jelinek-mercer": (JELINEK_MERCER, 0.1, 1.0),
    "dirichlet": (DIRICHLET, 10.0, 1e30),
    "absolute": (ABSOLUTE, 0.75, 1.0),
}


class Smoothing:
    """`pseudocount` is alpha in the unit that counts are stored in."""

    def __init__(self, method: str, alpha: float) -> None:
        self.method = METHODS[method][0]
        self.alpha = self.pseudocount = alpha
        self.discounts = self.method == ABSOLUTE
        self.uses_background = self.method != LAPLACE

    def estimate(
        self, count: float, total: float, outcomes: float, background: float, freed: float
    ) -> float:
        """`background` is the outcome's share over all classes.

        Under absolute discounting, `count` has had its discount, and `freed` is all the discounts.
        """
        count = min(count, max(total, 0.0))  # Removals can leave a total a little short.
        if self.method == LAPLACE and (total > 0 or self.alpha > 0):
            return (count + self.pseudocount) / (total + self.pseudocount * outcomes)
        if total <= 0:
            return background
        if self.method == JELINEK_MERCER:
            return (1 - self.alpha) * count / total + self.alpha * background
        if self.method == DIRICHLET:
            return (count + self.pseudocount * background) / (total + self.pseudocount)
        return (count + freed * background) / total

    def discount(self, count: float) -> float:
        return min(count, self.pseudocount) if self.discounts else 0.0


def smoothing_settings(method: Any, alpha: float | None) -> dict[str, Any]:
    name = method.lower().replace("_", "-") if isinstance(method, str) else None
    if name not in METHODS:
        raise BadInput(f"smoothing is {show(method)}: choose from {', '.join(METHODS)}")
    _, default, highest = METHODS[name]
    alpha = default if alpha is None else number("alpha", alpha, 0, highest)
    return {"alpha": alpha, "smoothing": name}
