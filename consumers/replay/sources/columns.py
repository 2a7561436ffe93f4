"""Decides from a table's first rows what each column holds."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from .cells import Column, not_plain
from .context import ReadContext
from .dates import date_reader
from .numbers import Numbers, is_number, mark_shown_by, may_be_lists


def cased(words: str) -> list[str]:
    return [form for word in words.split() for form in (word, word.lower(), word.upper())]


# What databases and data frames write for a missing value, in any column.
NULLS = ["", "\\N", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "#N/A"]
# What people write. In a column of sentences these are text.
UNKNOWNS = ["?", "NA", "na", *cased("N/A n.a. Null NaN")]
# Among words these are words too.
NO_NUMBERS = [
    *cased("None Nil Missing Unknown - -- . \u2013 \u2014"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"),
]
BOOLEANS = {
    **dict.fromkeys(cased("True Wahr Vrai Verdadero Vero Verdadeiro Waar"), True),
    **dict.fromkeys(cased("False Falsch Faux Falso Onwaar"), False),
}
# Categories to a model that has them, and 1 and 0 to one that takes only numbers.
ANSWERS = {"yes": True, "y": True, "t": True, "no": False, "n": False, "f": False}
# Beside any of these, NA is North America.
REGIONS = frozenset(cased("EMEA APAC APJ LATAM LAC MENA MEA ANZ DACH EU Europe Asia Oceania"))
is_code = re.compile(r"0\d+").fullmatch
is_list = re.compile(r"\d+(,\d+){2,}").fullmatch


def plan_columns(
    names: list[str], rows: list[list[str]], delimiter: str, reading: ReadContext
) -> list[Column | None]:
    samples = [list(map(str.strip, cells)) for cells in zip(*rows, strict=True)] or [[]] * len(
        names
    )
    columns = [plan(name, cells, reading) for name, cells in zip(names, samples, strict=True)]
    shown = [
        (column, mark_shown_by(cells), cells)
        for column, cells in zip(columns, samples, strict=True)
        if column is not None and column.is_number
    ]
    marks = {mark for _, mark, _ in shown if mark}
    # Where the comma is the decimal mark, spreadsheets separate with something else.
    usual = marks.pop() if len(marks) == 1 else "." if delimiter == "," else None
    others = ANSWERS if reading.numbers_only else {}
    for column, own, cells in shown:
        # A workbook has no separator, and its numbers were spelled here, with a point.
        mark = (reading.decimal or own or usual) if delimiter else "."
        is_settled = reading.decimal or reading.numbers_only
        column.mark = mark or (" " if delimiter == ";" else ".")
        column.padded = reading.numbers_only
        column.convert = Numbers(column, mark, others, not is_settled and may_be_lists(cells))
    for column in filter(None, columns):
        is_label = column.name == reading.settings.label
        column.missing = reading.labels_read_as_missing if is_label else reading.read_as_missing
    return columns


def plan(name: str, cells: list[str], reading: ReadContext) -> Column | None:
    settings = reading.settings
    if not name or name in settings.ignore:
        return None
    if name == settings.id:
        return Column(name, missing(reading, NULLS))
    if name == settings.label:
        spellings = missing_among_words(cells, reading)
        spellings |= {word: str(BOOLEANS[word]).lower() for word in cased("True False")}
        for declared in settings.classes or ():
            spellings.pop(declared, None)
        return Column(name, spellings)

    # These rows alone may not show that NA is a region, where the model's records did.
    learned = {word for word in UNKNOWNS + NO_NUMBERS if reading.knows_category(name, word)}
    absent = missing(reading, NULLS + UNKNOWNS + NO_NUMBERS, learned)
    values = [cell for cell in cells if cell not in absent]
    if name not in reading.text_columns:
        is_time = name == settings.time
        dates = date_reader(name, list(dict.fromkeys(values)), reading.date_format, is_time)
        if dates or is_time:
            return Column(name, absent, dates)
        if not values and not reading.numbers_only:
            # Nothing shows yet that "unknown" stands among numbers, and not among words.
            absent = missing(reading, NULLS + UNKNOWNS, learned)
        if values and all(value in BOOLEANS for value in values):
            return Column(name, absent | BOOLEANS)
        if reading.numbers_only or (name not in reading.known_text and holds_numbers(values)):
            return Column(name, absent | BOOLEANS, is_number=True)
    reading.known_text.add(name)
    return Column(name, missing_among_words(cells, reading, learned))


def holds_numbers(values: list[str]) -> bool:
    """True despite a few slips, but not for codes such as 07919, whose zero is part of them."""
    slips = 0
    for value in not_plain(values):
        if is_code(value) or (is_list(value) and not is_number(value)):
            return False
        slips += not is_number(value)
        if slips > max(1, len(values) // 20):
            return False
    return slips == 0 or 2 * slips < len(values)


def missing(reading: ReadContext, usual: list[str], but: Collection[str] = ()) -> dict[str, Any]:
    usual = [word for word in usual if word not in but]
    return dict.fromkeys(usual if reading.missing is None else ["", *reading.missing])


def missing_among_words(
    cells: list[str], reading: ReadContext, learned: Collection[str] = ()
) -> dict[str, Any]:
    words = set(cells) - {*NULLS, *UNKNOWNS}
    if 2 * sum(word.count(" ") > 2 for word in words) > len(words):
        return missing(reading, NULLS)
    # Beside EU and US, NA is North America or Namibia.
    codes = sum(len(word) == 2 and word.isalpha() and word.isupper() for word in words)
    is_place = 2 * codes > len(words) or not REGIONS.isdisjoint(words)
    return missing(reading, NULLS + UNKNOWNS, [*learned, "NA"] if is_place else learned)
