"""The errors that streamnb raises on purpose."""

import reprlib

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 60


class StreamnbError(Exception):
    """A failure whose message names the cause and the fix."""


class BadInput(StreamnbError, ValueError):
    """A record, label or setting was refused, and nothing changed."""


class StoreError(StreamnbError):
    """The folder for waiting events cannot be used, or is full. Nothing was lost."""


class StoreDamaged(StoreError):
    """Waiting events on disk were altered or lost, so their engine cannot go on."""


def show(value: object) -> str:
    """A short, one-line spelling of a user's value, for a message."""
    try:
        text = _short.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge integer"
    return text if text.isprintable() else repr(text)[1:-1]
