"""Text for a terminal, in which users' text can neither move the cursor nor fake a line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click


def inert(value: object) -> str:
    """The value as text, with control and direction characters spelled out as escapes."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def warn(message: str) -> None:
    click.echo(f"Warning: {inert(message)}", err=True)


def cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) or (isinstance(value, float) and 1e3 <= abs(value) < 1e15):
        return f"{value:,.0f}" if abs(value) < 1e15 else str(value)
    if isinstance(value, float):
        return f"{value:.4g}"
    return inert(value)


def table(rows: Sequence[Sequence[Any]]) -> list[str]:
    """Lines of aligned columns. Numbers go to the right, and so do the headings above them."""
    columns = []
    for values in zip(*rows, strict=True):
        cells = [cell(value) for value in values]
        width = max(map(len, cells))
        body = [value for value in values[1:] if value is not None]
        is_number = bool(body) and all(type(value) in (int, float) for value in body)
        columns.append([text.rjust(width) if is_number else text.ljust(width) for text in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
