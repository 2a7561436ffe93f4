"""An engine's own state, from earlier formats."""

from __future__ import annotations

from ...stats.arrays import State


def engine_from_format_1(ledger: State) -> State:
    return ledger | {"rule": 1, "watch": {}}
