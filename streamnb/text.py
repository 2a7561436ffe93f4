"""The one tokeniser. Words are runs of letters, digits and their marks, in any script.

`!`, `?`, currency signs, emoji and each Chinese character are tokens of their own. Thai, kana and
the like put no space between words, so there each three letters in a row are a token.

>>> tokenize("WIN £5!! Café")
['win', '£', '5', '!', '!', 'café']
"""

from __future__ import annotations

import html
import html.entities
import re
import unicodedata

import numpy as np

from .stats.arrays import grown, integers

MAX_CHARACTERS = 1_000_000
# Normalising takes time that grows with the square of a run of marks. No script needs more.
MAX_MARKS = 30

UNSPACED_SCRIPTS = ("THAI ", "LAO ", "KHMER ", "MYANMAR ", "HIRAGANA", "KATAKANA")
# The semicolon is required, or "&copy=1" in an address would be read as a sign.
# The commonest references are to punctuation, which `referenced` would only hand back.
REFERENCE = re.compile(r"&(?!lt;|gt;|amp;)(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z0-9]{2,32});")

UNSEEN, GAP, LETTER, MARK, SIGN, INVISIBLE, UNSPACED = 0, 1, 2, 3, 4, 5, 6
KINDS = integers(0x110000, dtype=np.uint8)  # Filled in as characters are met.


class Tokens:
    """After `split`, token `i` is `text[starts[i]:stops[i]]`.

    `whole_runs` leaves unspaced scripts uncut, for a model that counts letter triples itself.
    """

    def __init__(self, whole_runs: bool = False) -> None:
        self.whole_runs = whole_runs
        self.text = ""
        self.count = 0
        self.starts = integers(32)
        self.stops = integers(32)

    def split(self, raw: str) -> None:
        if "&" in raw and ";" in raw:
            raw = REFERENCE.sub(referenced, raw)
        text = raw.lower() if raw.isascii() else normalised(raw)
        self.text = text
        self.count = 0
        start, run = 0, GAP
        for position, character in enumerate(text):
            code = ord(character)
            kind = KINDS[code]
            if kind == run:
                continue
            kind = kind_of(code)
            if kind == UNSPACED and self.whole_runs:
                kind = LETTER
            if kind != run and kind != MARK:
                self.push_run(run, start, position)
                start, run = position, kind
                if kind == SIGN:
                    self.push(position, position + 1)
                    run = GAP
        self.push_run(run, start, len(text))

    def push_run(self, kind: int, start: int, stop: int) -> None:
        if kind == LETTER:
            self.push(start, stop)
        elif kind == UNSPACED:
            self.push_triples(start, stop)

    def push_triples(self, start: int, stop: int) -> None:
        """Each three letters in a row, with their marks. A shorter run is one token."""
        second = self.next_letter(start, stop)
        third = self.next_letter(second, stop)
        end = self.next_letter(third, stop)
        self.push(start, end)
        while end < stop:
            start, second, third, end = second, third, end, self.next_letter(end, stop)
            self.push(start, end)

    def next_letter(self, position: int, stop: int) -> int:
        position += 1
        while position < stop and kind_of(ord(self.text[position])) == MARK:
            position += 1
        return min(position, stop)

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
    """The tokens that the count models read in a text.

    Parameters
    ----------
    text
        Raw text, in any script.

    Examples
    --------
    >>> tokenize("Caf&eacute; ありがとう")
    ['café', 'ありが', 'りがと', 'がとう']
    """
    tokens = Tokens()
    tokens.split(text)
    return [tokens.word(i) for i in range(tokens.count)]


def referenced(match: re.Match[str]) -> str:
    """What an HTML reference stands for, unless that is in no token: "&lt;" at least says HTML."""
    reference = match[0]
    is_known = reference[1] == "#" or reference[1:] in html.entities.html5
    meant = html.unescape(reference) if is_known else ""
    return meant if meant and kind_of(ord(meant[0])) != GAP else reference


def normalised(text: str) -> str:
    composed = unicodedata.normalize("NFKC", visible(text))
    # Folding splits some letters from their marks, and leaves Turkish İ with a second dot.
    # I is the capital of both i and Turkish dotless i, so those two are one letter here.
    folded = composed.casefold().replace("\u0131", "i").replace("i\u0307", "i")
    return composed if folded == composed else unicodedata.normalize("NFKC", folded)


def visible(text: str) -> str:
    pieces = []
    start = marks = 0
    for position, character in enumerate(text):
        code = ord(character)
        kind = KINDS[code] or kind_of(code)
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
    if category.startswith("L") and name.startswith(UNSPACED_SCRIPTS):
        return UNSPACED
    return LETTER if category[0] in "LN" or character == "_" else GAP
