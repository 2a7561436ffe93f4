"""A tree of plain data as indented text, with a table wherever its branches are alike."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import Any

from .terminal import cell, table

WIDTH = 100
MOST_ROWS = 40
MOST_INLINE = 10
MOST_COLUMNS = 8
LONGEST_TEXT = 60

Found = list[tuple[tuple[str, ...], Any]]  # branches, each after the names that lead to it


def outline(tree: dict[str, Any], indent: str = "") -> Iterator[str]:
    items = list(tree.items())[:MOST_ROWS]
    yield from lines(
        [[shortened(n), inline(value)] for n, value in items if is_leaf(value)], indent
    )
    for name, branch in items:
        if not is_leaf(branch):
            if not indent:
                yield ""
            yield indent + shortened(name)
            yield from section(branch, indent + "  ")
    yield from more(len(tree), indent)


def section(branch: Any, indent: str) -> Iterator[str]:
    if isinstance(branch, list):
        branch = {str(number): item for number, item in enumerate(branch, 1)}
    children: Found = [((name,), child) for name, child in branch.items()]
    if rows := rows_of(list(innermost(branch, ()))) or rows_of(children):
        yield from lines(rows[: MOST_ROWS + 1], indent)
        yield from more(len(rows) - 1, indent)
    elif all(isinstance(child, dict) for child in branch.values()):
        rows = [[shortened(name), inline(child)] for name, child in branch.items()]
        yield from lines(rows[:MOST_ROWS], indent)
        yield from more(len(rows), indent)
    else:
        yield from outline(branch, indent)


def rows_of(found: Found) -> list[list[Any]] | None:
    """A heading and a row for each branch, if they all have the same few keys."""
    path, first = found[0] if found else ((), None)
    if not path or not isinstance(first, dict) or not 0 < len(first) <= MOST_COLUMNS:
        return None
    rows: list[list[Any]] = [[""] * len(path) + [shortened(name) for name in first]]
    for names, values in found:
        if len(names) != len(path) or not isinstance(values, dict) or values.keys() != first.keys():
            return None
        cells = [values[name] for name in first]
        rows.append([*map(shortened, names), *(c if is_number(c) else inline(c) for c in cells)])
    return rows


def innermost(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and not all(map(is_leaf, value.values())):
        for name, item in value.items():
            yield from innermost(item, (*path, name))
    elif value != {}:
        yield path, value


def is_number(value: Any) -> bool:
    return value is None or isinstance(value, (int, float))


def is_leaf(value: Any) -> bool:
    if isinstance(value, dict):
        return not value
    return not isinstance(value, list) or not any(isinstance(item, dict) for item in value)


def inline(value: Any) -> str:
    if not isinstance(value, (list, dict)):
        return shortened(value)
    first = list(value)[:MOST_INLINE]
    if isinstance(value, dict):
        shown = [f"{shortened(name)} ({inline(value[name])})" for name in first]
    else:
        shown = [inline(item) for item in first]
    if len(value) > MOST_INLINE:
        shown.append(f"and {len(value) - MOST_INLINE:,} more")
    return ", ".join(shown) or "-"


def shortened(value: Any) -> str:
    text = cell(value)
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."


def lines(rows: list[list[Any]], indent: str) -> Iterator[str]:
    """A table whose last column, if it is text, wraps under itself."""
    for row, line in zip(rows, table(rows), strict=True):
        start = indent + line.removesuffix(cell(row[-1]).rstrip())
        width = max(WIDTH - len(start), 40)
        for part in textwrap.wrap(cell(row[-1]), width, break_on_hyphens=False) or [""]:
            yield start + part
            start = " " * len(start)


def more(count: int, indent: str) -> Iterator[str]:
    if count > MOST_ROWS:
        yield f"{indent}and {count - MOST_ROWS:,} more (--json shows all)"
