"""A record's values as flat arrays of numbers and of keys. Kinds go by value."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

import cython
import numpy as np

from ...stats.arrays import grown, integers
from ..row import Row
from .markup import visible_text
from .terms import Terms

if not cython.compiled:
    from math import fabs

    from ...stats.hashing import fits_float, is_whole, mixed
    from .terms import GROUPS, OF_CATEGORIES, OF_TRIPLES

    BY_VALUE, AS_CATEGORY, AS_TEXT, AS_COUNT, AS_GAUSSIAN, IGNORED = range(6)

KINDS = {
    "category": AS_CATEGORY,
    "entity": AS_CATEGORY,
    "text": AS_TEXT,
    "count": AS_COUNT,
    "gaussian": AS_GAUSSIAN,
    "ignored": IGNORED,
}
MAX_CATEGORY_CHARACTERS = 64
MAX_TEXT_CHARACTERS = 20_000
EXPONENT, SIGNED_EXPONENT = re.compile("[eE][-+]?[0-9]{1,2}"), re.compile("[eE][-+][0-9]{1,2}")


class Parsed:
    """`numbers` and `counts` list the fields that hold one, and `terms` has the keys of all
    categories, tags and text.

    `textual` marks the fields that have held text: there, a single word is text too.
    `has_codes` says that the whole numbers which may be codes are among the terms.
    """

    def __init__(self) -> None:
        self.numbers = Row(True)
        self.counts = Row(False)
        self.terms = Terms()
        self.kinds = integers(1, dtype=np.uint8)
        self.textual = integers(1, dtype=np.uint8)
        self.is_derived = integers(1, dtype=np.uint8)
        self.clear()

    def reserve(self, fields: int) -> None:
        self.kinds = grown(self.kinds, fields)
        self.textual = grown(self.textual, fields)
        self.is_derived = grown(self.is_derived, fields)
        self.terms.reserve(fields)

    def clear(self) -> None:
        self.numbers.clear()
        self.counts.clear()
        self.terms.clear()
        self.unusable = self.cut = 0
        self.has_codes = False

    def fingerprint(self) -> int:
        """The same whenever these values are read, whatever the model has learned since."""
        key = 0
        for i in range(self.numbers.size):
            if not self.is_derived[self.numbers.slots[i]]:
                key = mixed(key, hash(self.numbers.values[i]) & 0xFFFFFFFFFFFF)
        for i in range(self.counts.size):
            key = mixed(key, hash(self.counts.values[i]) & 0xFFFFFFFFFFFF)
        terms = self.terms
        for run in range(terms.runs):
            f, source = terms.groups[run] // GROUPS, terms.sources[run]
            is_code = self.is_derived[f] or (source is None and self.kinds[f] == BY_VALUE)
            if type(source) is list or (
                terms.groups[run] % GROUPS == OF_CATEGORIES and not is_code
            ):
                for t in range(terms.firsts[run], terms.firsts[run + 1]):
                    key = mixed(key, terms.keys[t])
        return key

    def note_text(self) -> None:
        """The record is being learned."""
        for run in range(self.terms.runs):
            if self.terms.groups[run] % GROUPS == OF_TRIPLES:
                self.textual[self.terms.groups[run] // GROUPS] = True

    def take(self, f: int, value: Any) -> bool:
        """False for a value that is missing or of no use."""
        if type(value) is float:
            return self.take_number(f, value)
        if type(value) is str:
            return self.take_string(f, value.strip())
        if type(value) is bool and self.kinds[f] != AS_COUNT and self.kinds[f] != AS_GAUSSIAN:
            self.terms.add_category(f, "true" if value else "false")
            return True
        if isinstance(value, int):
            if fits_float(value):
                return self.take_number(f, value)
            return self.take_long_integer(f, value)
        if type(value) is list and (self.kinds[f] <= AS_TEXT):
            return self.take_list(f, value)
        self.unusable += value is not None
        return False

    def take_number(self, f: int, number: float) -> bool:
        kind = self.kinds[f]
        if number != number:
            return False
        if fabs(number) > 1e100 or (kind == AS_COUNT and number < 0):
            self.unusable += 1
            return False
        if kind == AS_COUNT:
            self.counts.push(f, number)
        elif kind != AS_CATEGORY and kind != AS_TEXT:
            self.numbers.push(f, number)
        elif is_whole(number):
            self.terms.add_whole_number(f, number)
        else:
            self.terms.add_category(f, repr(number))
        return True

    def take_long_integer(self, f: int, value: int) -> bool:
        """Past a float's precision, an integer is most likely an id."""
        if abs(value) > 10**100:
            self.unusable += 1
            return False
        if self.kinds[f] > AS_TEXT:
            return self.take_number(f, float(value))
        self.terms.add_category(f, str(value))
        return True

    def take_string(self, f: int, text: str) -> bool:
        kind = self.kinds[f]
        if kind <= AS_TEXT and kind != AS_CATEGORY and "<" in text:
            text = visible_text(text)
        if not text:
            return False
        if len(text) > MAX_TEXT_CHARACTERS:
            text = text[:MAX_TEXT_CHARACTERS]
            self.cut += 1
        if kind != AS_TEXT and is_decimal(text):
            if "." not in text and text.lstrip("-").isdigit():
                return self.take(f, int(text))
            if kind != AS_CATEGORY or repr(float(text)) == text:  # The code 1.10 is not 1.1.
                return self.take_number(f, float(text))
        if kind > AS_TEXT:
            self.unusable += 1
            return False
        if kind == AS_CATEGORY or (kind == BY_VALUE and len(text) <= MAX_CATEGORY_CHARACTERS):
            self.terms.add_category(
                f, text if text.isascii() else unicodedata.normalize("NFC", text)
            )
        else:
            self.terms.add_whole_text(f, text)
        if kind == AS_TEXT or (kind == BY_VALUE and (self.textual[f] or is_prose(text))):
            self.terms.add_text(f, text)
        return True

    def take_list(self, f: int, items: list[Any]) -> bool:
        """Short strings are tags. A list that holds longer ones is the lines of a text."""
        if self.kinds[f] == AS_TEXT or max(map(len, items), default=0) > MAX_CATEGORY_CHARACTERS:
            return self.take_string(f, "\n".join(items))
        self.cut += len(items) > MAX_TEXT_CHARACTERS
        self.terms.add_tags(f, items[:MAX_TEXT_CHARACTERS])
        return len(items) > 0


def given_kind(name: Any, kinds: dict[Any, Any]) -> Any:
    """A kind that is given for an object holds for all the fields inside it."""
    while name not in kinds and isinstance(name, str) and "." in name:
        name = name.rpartition(".")[0]
    return kinds.get(name)


def is_decimal(text: str) -> bool:
    """Such as -12, 3.50, .5 or 1e-05, as JSON often carries amounts. Not a code: 007, or 12E3."""
    if len(text) > 40:
        return False
    digits = points = 0
    for position in range(len(text)):
        character = text[position]
        if "0" <= character <= "9":
            if digits == 1 and points == 0 and text[position - 1] == "0":
                return False
            digits += 1
        elif character == "." and points == 0 and position + 1 < len(text):
            points = 1
        elif character in "eE" and digits > 0:
            return bool((EXPONENT if points else SIGNED_EXPONENT).fullmatch(text, position))
        elif character != "-" or position > 0:
            return False
    return digits > 0


def is_prose(text: str) -> bool:
    """Several words, a list, an address, or a run of a script that is written without spaces."""
    if len(text) > MAX_CATEGORY_CHARACTERS:
        return True
    unspaced = 0
    for character in text:
        if character.isspace() or character in "@/,;|":
            return True
        unspaced += ord(character) >= 0x0E00
    return unspaced > 3
