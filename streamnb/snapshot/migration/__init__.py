"""The one place that knows old formats. It turns what they stored into today's state.

A migration rearranges plain data that was just read, before any model is built from it, so one
that fails leaves nothing behind. No old way of learning is kept: an old state learns as a new one.
"""

from __future__ import annotations

from ...stats.arrays import State
from .engine import engine_from_format_1


def migrated(head: State, version: int) -> State:
    """A snapshot's first frame, stored in this format, as the current format would hold it."""
    for step in STEPS[version - 1 :]:
        head = step(head)
    return head


def from_format_1(head: State) -> State:
    model = head["model"]
    if model["kind"] == "auto":
        from .auto import auto_from_format_1

        model["learned"] = auto_from_format_1(model["learned"], model["settings"])
    if head["engine"] is not None:
        head["engine"] = engine_from_format_1(head["engine"])
    return head


STEPS = [from_format_1]
