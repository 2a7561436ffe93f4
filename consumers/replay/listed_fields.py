"""Notices a field that an option lists and no record has, since the option then does nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from .batch import Batch
from .sources.context import ReadContext, no_such_field
from .survey import Survey


def checking(
    batches: Iterable[Batch],
    lists: Mapping[str, Iterable[str]],
    reading: ReadContext,
    survey: Survey,
) -> Iterator[Batch]:
    """`lists` has each option's fields. The notices go to `reading`, after the last batch."""
    unseen = {field: option for option, fields in lists.items() for field in fields}
    for batch in batches:
        for field in list(unseen):
            if field in reading.seen_columns or batch.any_has(field):
                del unseen[field]
        yield batch
    names = list(dict.fromkeys([*survey.names, *sorted(reading.seen_columns)]))
    for field, option in unseen.items():
        # A kind also holds for the columns under an object's name.
        is_object = option == "field" and any(name.startswith(f"{field}.") for name in names)
        if names and not is_object:
            reading.notice(no_such_field(option, field, names, "the input"))
