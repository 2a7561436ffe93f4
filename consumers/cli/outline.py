"""A tree of plain data as indented text, with a table wherever its branches are alike."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .terminal import cell, table

MOST_ROWS = 40
MOST_INLINE = 12
MOST_COLUMNS = 8
LONGEST_TEXT = 60


def outline(tree: dict[str, Any], indent: str = "") -> Iterator[str]:
    items = list(tree.items())[:MOST_ROWS]
    leaves = [(shortened(name), inline(value)) for name, value in items if is_leaf(value)]
    yield from (indent + line for line in table(leaves))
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
    rows = rows_of(branch)
    if rows is None and all(map(is_ranking, branch.values())):
        rows = [[shortened(name), inline(ranking)] for name, ranking in branch.items()]
        yield from (indent + line for line in table(rows[:MOST_ROWS]))
        yield from more(len(rows), indent)
    elif rows is None:
        yield from outline(branch, indent)
    else:
        yield from (indent + line for line in table(rows[: MOST_ROWS + 1]))
        yield from more(len(rows) - 1, indent)


def rows_of(branch: dict[str, Any]) -> list[list[Any]] | None:
    """A heading and a row for each innermost dict, if those all have the same few keys."""
    found = list(innermost(branch, ()))
    path, first = found[0]
    if not path or not isinstance(first, dict) or len(first) > MOST_COLUMNS:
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
    else:
        yield path, value


def is_number(value: Any) -> bool:
    return value is None or isinstance(value, (int, float))


def is_ranking(value: Any) -> bool:
    """Names with a number each, such as a class's most telling tokens."""
    return isinstance(value, dict) and all(map(is_number, value.values()))


def is_leaf(value: Any) -> bool:
    if isinstance(value, dict):
        return not value
    return not isinstance(value, list) or not any(isinstance(item, dict) for item in value)


def inline(value: Any, separator: str = ", ") -> str:
    if not isinstance(value, (list, dict)):
        return shortened(value)
    first = list(value)[:MOST_INLINE]
    if isinstance(value, dict):
        shown = [f"{shortened(name)} ({inline(value[name])})" for name in first]
    else:
        shown = [inline(item, " ") for item in first]
    if len(value) > MOST_INLINE:
        shown.append(f"and {len(value) - MOST_INLINE:,} more")
    return separator.join(shown) or "-"


def shortened(value: Any) -> str:
    text = cell(value)
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."


def more(count: int, indent: str) -> Iterator[str]:
    if count > MOST_ROWS:
        yield f"{indent}and {count - MOST_ROWS:,} more (--json shows all)"
