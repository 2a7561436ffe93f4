"""Numbers as spreadsheets show them: 1,234.5 or 1.234,5 or $12 or 15%."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from streamnb.errors import show

from .cells import Column, plain_number
from .context import Unreadable

UNIT = r"(?:[A-Z]{0,2}\$|[%\xa2-\xa5\u20a0-\u20c0])"
DRESSED = re.compile(rf"([-+]?) ?{UNIT}? ?([-+]?[\d.,](?:[\d.,' eE+-]*[\d.,])?) ?{UNIT}?")
INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
THREES = re.compile(r"[1-9]\d\d(?:[, ][1-9]\d\d)*")
LOOKALIKES = str.maketrans("\u2212\u2019", "-'")


def grammar(mark: str, group: str) -> re.Pattern[str]:
    thousands = (
        rf"[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d\d(?P=group))*\d{{3}}(?:(?P=group)\d{{3}})*"
    )
    whole = rf"{thousands}|0|[1-9]\d{{0,400}}"
    fraction = rf"[{mark}]\d+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][-+]?\d+)?", re.ASCII)


GRAMMARS = {".": grammar(".", ","), ",": grammar(",", ".")}


def readings(text: str) -> dict[str, int | float]:
    """What the text means under each decimal mark that makes a number of it."""
    text = unicodedata.normalize("NFKC", text).translate(LOOKALIKES)
    if INFINITE.fullmatch(text):
        return dict.fromkeys(GRAMMARS, float(text))
    if text.startswith("(") and text.endswith(")"):  # An accountant's minus.
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):  # As SAP and mainframes write it.
        text = f"-{text[:-1]}"
    dressed = DRESSED.fullmatch(text) if len(text) < 500 else None
    bare = dressed[1] + dressed[2] if dressed else ""
    found: dict[str, int | float] = {}
    for mark, pattern in GRAMMARS.items():
        if match := pattern.fullmatch(bare):
            digits = bare.replace(match["group"] or " ", "").replace(",", ".")
            found[mark] = int(digits) if digits.lstrip("+-").isdigit() else float(digits)
    return found


def is_number(text: str) -> bool:
    return plain_number(text, ".", True) is not None or bool(readings(text))


def mark_shown_by(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that only one mark explains."""
    for cell in cells:
        if ("." in cell or "," in cell) and len(found := readings(cell)) == 1:
            return next(iter(found))
    return None


def may_be_lists(cells: Iterable[str]) -> bool:
    """Whether `787,939` may be two codes. Among amounts, `12,500` or `250,000` soon shows."""
    return all(THREES.fullmatch(cell) for cell in cells if any(map(str.isdigit, cell)))


class Numbers:
    """Reads the cells of a column of numbers that are not plainly written."""

    def __init__(
        self, column: Column, mark: str | None, others: dict[str, Any], may_list: bool
    ) -> None:
        self.column = column
        self.mark = mark
        self.others = others
        self.may_list = may_list

    def __call__(self, text: str) -> Any:
        number = plain_number(text, self.column.mark, self.column.padded)
        if number is not None:
            return number
        found = readings(text)
        if not found:
            return self.others.get(text.casefold(), text)
        is_fraction = self.mark == "," and text.count(",") == 1
        if self.may_list and THREES.fullmatch(text) and not is_fraction:
            name = show(self.column.name)
            raise Unreadable(
                f"{show(text)} in column {name} can be a list of codes or one number: give "
                f"--text-columns {name}, or else --decimal point or --decimal comma"
            )
        if len(found) == 1 and self.mark is None:
            self.mark = self.column.mark = next(iter(found))
        if self.mark in found:
            return found[self.mark]
        if len(set(found.values())) > 1:
            raise Unreadable(
                f"{show(text)} in column {show(self.column.name)} can be {found['.']} or "
                f"{found[',']}: give --decimal point or --decimal comma"
            )
        return next(iter(found.values()))
