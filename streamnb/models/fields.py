"""The field names that a model has met, numbered in the order that it met them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..errors import BadInput, show
from ..stats.keys import plain, sort_key

MAX_MODEL_FIELDS = 100_000


class Fields:
    def __init__(self) -> None:
        self.names: list[Any] = []
        self.index: dict[Any, int] = {}
        self.count = 0

    def find(self, name: Any) -> int:
        """The field's index, or -1 for a name that is new."""
        return self.index.get(name, -1)

    def check_room(self, names: Iterable[Any]) -> None:
        new = [name for name in names if name not in self.index]
        if self.count + len(new) > MAX_MODEL_FIELDS:
            raise BadInput(
                f"field {show(new[MAX_MODEL_FIELDS - self.count])} is one more than the limit of "
                f"{MAX_MODEL_FIELDS:,} fields: put ids and words in values, not in field names"
            )

    def extend(self, names: Iterable[Any]) -> None:
        """Number the new names, sorted so that the order of a record's keys leaves no trace."""
        self.append(sorted([name for name in names if name not in self.index], key=sort_key))

    def replace(self, f: int, name: Any) -> None:
        del self.index[self.names[f]]
        self.names[f] = plain(name)
        self.index[self.names[f]] = f

    def append(self, names: list[Any]) -> None:
        for name in names:
            name = plain(name)
            if self.index.setdefault(name, self.count) != self.count:
                raise BadInput(f"field {show(name)} is named twice: rename one of them")
            self.names.append(name)
            self.count += 1
