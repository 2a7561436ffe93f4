"""An engine's own state, from earlier formats."""

from __future__ import annotations

from ...stats.arrays import State

# Format 1 stored its default as if it had been chosen.
DEFAULT_MAX_WAITING = 1_000_000


def engine_from_format_1(ledger: State) -> State:
    settings = ledger["settings"]
    if settings["max_waiting"] == DEFAULT_MAX_WAITING:
        settings = settings | {"max_waiting": None}
    return ledger | {
        "settings": settings,
        "rule": 1,
        "trains_from": ledger["clock"][0],
        "watch": {},
    }
