"""Names a table's columns, and checks that the label is among them."""

from __future__ import annotations

import re
from collections import Counter

from streamnb.errors import show

from ...label_source import NO_LABEL, OTHER_ID
from .context import ReadContext, Unreadable, no_such_field
from .header import Header

NO_HEADER = ". If the file has no header, name its columns with --columns"


def column_names(header: Header, file: str, reading: ReadContext) -> list[str]:
    """A name for each column. An empty name marks a column to leave out."""
    if not header.cells:
        raise Unreadable(f"{file} has no row that can be read: check its quotes and its --format")
    names = reading.spell(header.cells)
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if name and name != reading.settings.label and seen[name] > 1:
            names[index] = f"{name} ({seen[name]})"
        elif not name and index > 0 and not reading.columns:
            # Only the first is left out: that is where pandas and R put the row's number.
            names[index] = f"column {index + 1}"
    check_unique(names, file)
    rival = f". If the header is line {header.rival}, give --header-line {header.rival}"
    check_label(names, file, reading, rival if header.rival else NO_HEADER * (not reading.columns))
    if not header.has_label and any(re.fullmatch(r"-?\d+[.,]\d+", name) for name in names):
        raise Unreadable(f"{file} starts with numbers, and not with names{NO_HEADER}")
    return names


def check_unique(names: list[str], file: str) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise Unreadable(f"{file} has two columns named {show(name)}: rename one of them")


def check_label(names: list[str], file: str, reading: ReadContext, more: str = "") -> None:
    label = reading.settings.label
    if reading.needs_label and not any(label == n or label.startswith(f"{n}.") for n in names):
        if reading.is_labels:
            more = f"{NO_LABEL}; {OTHER_ID}"
        raise Unreadable(no_such_field("label", label, names, file) + more)
