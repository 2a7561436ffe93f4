"""How to read a file or topic of labels that was not written for streamnb."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from streamnb.engine import Settings
from streamnb.engine.records import ABSENT, find
from streamnb.errors import BadInput, show

NO_LABEL = ". If every record there means one class, give --labels-mean CLASS"
OTHER_ID = "if the labels call the event's id otherwise, give --label-id FIELD"


@dataclass(frozen=True)
class LabelSource:
    id: str | None = None  # the field with the event's id
    meaning: str | None = None  # the class that every record stands for

    def restated(self, record: Any, settings: Settings) -> Any:
        """The record, with its id and its label under the names that the engine knows."""
        if type(record) is not dict and not isinstance(record, Mapping):
            is_keyed = self.meaning is not None and settings.id_from_key
            return self.meaning if is_keyed else record
        if self.meaning is not None:
            record = {**record, settings.label: self.meaning}
        elif find(record, settings.label) is ABSENT:
            raise BadInput(
                f"the label's record has no field {show(settings.label)}, "
                f"only {show(list(record))}{NO_LABEL}; {OTHER_ID}"
            )
        if self.id is not None:
            if settings.id is None:
                raise BadInput("--label-id needs an --id, which names the id in the events")
            if (id := find(record, self.id)) is ABSENT:
                raise BadInput(
                    f"the label has no field {show(self.id)}, only {show(list(record))}: "
                    "check --label-id"
                )
            return {**record, settings.id: id}
        if settings.id and not settings.id_from_key and find(record, settings.id) is ABSENT:
            raise BadInput(f"the label has no id in the field {show(settings.id)}: {OTHER_ID}")
        return record
