"""What the readers are told about the files, and what they tell in return."""

from __future__ import annotations

import dataclasses
import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from streamnb.engine import Settings
from streamnb.errors import StreamnbError, show

from ...label_source import LabelSource

FORMATS = ("jsonl", "json", "kcat", "csv", "tsv", "parquet", "arrow", "xlsx")


class Unreadable(StreamnbError):
    """A fault of a whole file, which stops the replay."""


@dataclasses.dataclass
class ReadContext:
    settings: Settings = dataclasses.field(default_factory=Settings)
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_line: int | None = None
    columns: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    missing: tuple[str, ...] | None = None
    text_columns: tuple[str, ...] = ()
    numbers_only: bool = False  # the model takes nothing else
    knows_category: Callable[[str, str], bool] = lambda field, text: False
    needs_label: bool = False
    is_labels: bool = False
    label_source: LabelSource = dataclasses.field(default_factory=LabelSource)
    text_field: str | None = None  # for a dump of messages that are plain text

    # The readers add to these, so that one file is read like the one before.
    known_fields: list[str] = dataclasses.field(default_factory=list)
    known_text: set[str] = dataclasses.field(default_factory=set)
    seen_columns: set[str] = dataclasses.field(default_factory=set)  # the ignored ones too
    is_json: bool = False  # whether any file so far was
    notices: list[str] = dataclasses.field(default_factory=list)
    # Lines that hold no record, by their kind; values and labels, by their spelling.
    passed_over: Counter[str] = dataclasses.field(default_factory=Counter)
    read_as_missing: Counter[str] = dataclasses.field(default_factory=Counter)
    labels_read_as_missing: Counter[str] = dataclasses.field(default_factory=Counter)

    def spell(self, names: Iterable[str]) -> list[str]:
        """A table's column names, respelled where an option or the model knows them otherwise."""
        names = list(names)
        settings = self.settings
        roles = [settings.label, settings.id, settings.time, settings.weight, *settings.ignore]
        known = [name for name in (*roles, *self.text_columns, *self.known_fields) if name]
        absent = {loosely(name): name for name in reversed(known) if name not in names}
        exact = set(known)
        spelled = [name if name in exact else absent.pop(loosely(name), name) for name in names]
        self.known_fields += [name for name in spelled if name not in exact]
        self.seen_columns.update(spelled)
        return spelled

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)


def loosely(name: str) -> str:
    """The same for `Order Date`, `order_date` and `order-date`."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).strip()).casefold()


def no_such_field(option: str, wanted: str, names: Sequence[str], place: str) -> str:
    names = [name for name in names if name]
    listed = ", ".join(map(show, names[:60])) + (" and more" if len(names) > 60 else "")
    by_spelling = {loosely(name): name for name in names}
    close = difflib.get_close_matches(loosely(wanted), by_spelling, 1, 0.75)
    fix = f"--{option} {show(by_spelling[close[0]])}" if close else f"one of them as --{option}"
    return f"{place} has no field {show(wanted)}, only {listed or 'empty records'}: give {fix}"
