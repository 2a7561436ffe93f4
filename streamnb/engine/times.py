"""One spelling for the times that frames, databases and Parquet each write their way."""

from __future__ import annotations

from typing import Any

from ..dates import in_iso, moment_in


def respell_times(fields: dict[Any, Any]) -> None:
    for name, value in fields.items():
        if type(value) is str and looks_like_time(value):
            fields[name] = respelled_time(value)


def looks_like_time(text: str) -> bool:
    """RFC 3339's own spelling, with a T and a Z, is left as it is."""
    return 16 <= len(text) <= 35 and text[13] == ":" and text[4] == "-" and not text.endswith("Z")


def has_zone(text: str) -> bool:
    for position in range(max(len(text) - 6, 11), len(text)):  # noqa: SIM110
        if text[position] in "+-":
            return True
    return False


def respelled_time(text: str) -> str:
    if len(text) == 19 and text[16] == ":" and not text.endswith("00:00:00"):
        return text.replace(" ", "T", 1) if text[10] == " " else text  # Whole seconds need no more.
    moment = moment_in(text)
    return text if moment is None else in_iso(moment)
