"""Notes what fields a stream has, from its first records and a few later ones, for messages."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from streamnb.dates import moment_in
from streamnb.engine.block import as_record
from streamnb.engine.records import ABSENT, find
from streamnb.errors import show
from streamnb.models import Model

from .batch import Batch
from .evaluation.notices import MOST_OF_A_KIND, is_plain
from .sources.context import no_such_field

MOST_NAMES = 200
FIRST, THEN_EVERY, MOST_AT_ONCE = 100, 251, 2500


class Survey:
    def __init__(
        self, model: Model, named: Mapping[str, str | None], sought: Collection[str] = ()
    ) -> None:
        """`named` gives each option's field. Those `sought` are looked for in every record."""
        self.sought = sought
        self.model = model
        self.names: dict[str, None] = {}
        # Each field that an option names, until a record is seen to have it.
        self.unseen = {field: option for option, field in named.items() if field}
        self.headed: set[str] = set()  # those of them that a table has a column for
        # An example from each of the model's fields of numbers that has held only text.
        self.texts: dict[Any, str] = {}

    def noted(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        count = 0
        for batch in batches:
            step = 1 if count < FIRST else THEN_EVERY
            records = list(map(as_record, batch.items[-count % step :: step][:MOST_AT_ONCE]))
            if count == 0:
                self.texts = text_for_numbers(self.model, records)
            count += len(batch.items)
            for record in records:
                self.note(record)
            for field in [field for field, option in self.unseen.items() if option in self.sought]:
                if batch.any_has(field):
                    del self.unseen[field]
            self.headed.update(self.unseen.keys() & batch.columns.keys())
            yield batch

    def note(self, record: Any) -> None:
        for field in [field for field in self.unseen if find(record, field) is not ABSENT]:
            del self.unseen[field]
        for field in [field for field in self.texts if is_number(find(record, field))]:
            del self.texts[field]
        if isinstance(record, Mapping) and not record.keys() <= self.names.keys():
            for name in dotted_names(record) if len(self.names) < MOST_NAMES else ():
                if len(self.names) < MOST_NAMES:
                    self.names[name] = None

    def lacks(self, option: str, field: str, place: str = "the input") -> str:
        """Why a field gave no value."""
        if field in self.unseen and field not in self.headed:
            return no_such_field(option, field, list(self.names), place)
        fix = "--label, or a file of --labels" if option == "label" else f"--{option}"
        return f"the field {show(field)} is empty throughout {place}: give another {fix}"

    def text_notices(self) -> Iterator[str]:
        for field, text in list(self.texts.items())[:MOST_OF_A_KIND]:
            yield (
                f"the model learned the field {show(field)} as numbers, but here it holds text, "
                f"such as {show(text)}, which tells it nothing: write plain numbers"
            )


def text_for_numbers(model: Model, records: list[Any]) -> dict[Any, str]:
    """Of the default model, since the others reject such a record."""
    texts: dict[Any, str] = {}
    for name in model.field_names if model.kind == "auto" else ():
        values = (find(record, name) for record in records if isinstance(name, str))
        value = next((each for each in values if each not in (ABSENT, None, "")), None)
        if type(value) is str and not is_plain(value) and moment_in(value) is None:
            texts[name] = value
    fields = model.describe()["fields"] if texts else {}
    kinds = {name: fields.get(name, {}).get("kinds", []) for name in texts}
    return {name: text for name, text in texts.items() if is_misfit(text, kinds[name])}


def is_misfit(text: str, kinds: list[str]) -> bool:
    """Whole numbers count as categories too, so there only a digit shows that one was meant."""
    if kinds == ["number", "category"]:
        return any(map(str.isdigit, text))
    return kinds == ["number"]


def is_number(value: Any) -> bool:
    if type(value) is str:
        return bool(value) and is_plain(value)
    return isinstance(value, (int, float)) and value == value


def dotted_names(record: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    for name, value in record.items():
        if isinstance(value, dict) and value and prefix.count(".") < 3:
            yield from dotted_names(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}"
