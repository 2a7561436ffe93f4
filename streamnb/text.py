"""The one tokeniser. Words are runs of letters, digits and their marks, in any script.

`!`, `?`, currency signs, emoji and each Chinese character are tokens of their own.

>>> tokenize("WIN £5!! Café")
['win', '£', '5', '!', '!', 'café']
"""

from __future__ import annotations

import unicodedata

import numpy as np

from .stats.arrays import grown, integers

MAX_CHARACTERS = 1_000_000
# Normalising takes time that grows with the square of a run of marks. No script needs more.
MAX_MARKS = 30

UNSEEN, GAP, LETTER, MARK, SIGN, INVISIBLE = 0, 1, 2, 3, 4, 5
KINDS = integers(0x110000, dtype=np.uint8)  # Filled in as characters are met.


class Tokens:
    """After `split`, token `i` is `text[starts[i]:stops[i]]`."""

    def __init__(self) -> None:
        self.text = ""
        self.count = 0
        self.starts = integers(32)
        self.stops = integers(32)

    def split(self, raw: str) -> None:
        text = raw.lower() if raw.isascii() else normalised(raw)
        self.text = text
        self.count = 0
        start = -1
        for position in range(len(text)):
            kind = kind_of(ord(text[position]))
            if kind == LETTER and start < 0:
                start = position
            elif kind != LETTER and kind != MARK:
                if start >= 0:
                    self.push(start, position)
                if kind == SIGN:
                    self.push(position, position + 1)
                start = -1
        if start >= 0:
            self.push(start, len(text))

    def push(self, start: int, stop: int) -> None:
        if self.count == len(self.starts):
            self.starts = grown(self.starts, 2 * self.count)
            self.stops = grown(self.stops, 2 * self.count)
        self.starts[self.count] = start
        self.stops[self.count] = stop
        self.count += 1

    def word(self, i: int) -> str:
        return self.text[self.starts[i] : self.stops[i]]


def tokenize(text: str) -> list[str]:
    tokens = Tokens()
    tokens.split(text)
    return [tokens.word(i) for i in range(tokens.count)]


def normalised(text: str) -> str:
    composed = unicodedata.normalize("NFKC", visible(text))
    # Folding splits some letters from their marks, and leaves Turkish İ with a second dot.
    return unicodedata.normalize("NFKC", composed.casefold().replace("i\u0307", "i"))


def visible(text: str) -> str:
    pieces = []
    start = marks = 0
    for position in range(len(text)):
        kind = kind_of(ord(text[position]))
        if kind != INVISIBLE:
            marks = marks + 1 if kind == MARK else 0
        if kind == INVISIBLE or marks > MAX_MARKS:
            pieces.append(text[start:position])
            start = position + 1
    return "".join([*pieces, text[start:]]) if pieces else text


def kind_of(code: int) -> int:
    if KINDS[code] == UNSEEN:
        KINDS[code] = looked_up(chr(code))
    return KINDS[code]


def looked_up(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Cf" or "VARIATION SELECTOR" in name or name == "COMBINING GRAPHEME JOINER":
        return INVISIBLE
    if category.startswith("M") or (name.startswith("HALFWIDTH") and "VOICED" in name):
        return MARK
    if character in "!?" or category in ("Sc", "So") or name.startswith("CJK UNIFIED"):
        return SIGN
    if category == "Cn" and "\U0001f000" <= character <= "\U0001faff":  # Newer than this Python.
        return SIGN
    return LETTER if category[0] in "LN" or character == "_" else GAP
