"""The names of derived fields. Each holds the words that users see, and tells them from theirs."""

from __future__ import annotations

from typing import Any

DERIVED = "(derived)"
LATEST, LEADING = "the latest", "the leading"  # The two that hold a label, and not a number.


def derived(words: str, detail: str = "") -> tuple[str, str, str]:
    """An explanation adds up the fields that have the same words."""
    return DERIVED, words, detail


def is_derived(name: Any) -> bool:
    return type(name) is tuple and len(name) == 3 and name[0] == DERIVED


def holds_label(name: Any) -> bool:
    return is_derived(name) and name[2] in (LATEST, LEADING)


def in_words(name: Any) -> Any:
    return name[1] if is_derived(name) else name


def in_full(name: Any) -> Any:
    return f"{name[1]} ({name[2]})" if is_derived(name) and name[2] else in_words(name)


def shares_in_words(shares: dict[Any, float]) -> dict[Any, float]:
    for name in [name for name in shares if type(name) is tuple and name[0] == DERIVED]:
        shares[name[1]] = shares.get(name[1], 0.0) + shares.pop(name)
    return shares
