"""Refuses a file that has none of a model's fields, since it could only be given the prior."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from streamnb.errors import StreamnbError
from streamnb.models import Model

from .batch import Batch
from .predictor import Predictor
from .summary import listed
from .survey import dotted_names

# A file is judged by so many records, which are held back meanwhile.
JUDGED_BY = 1000


def fitting(batches: Iterable[Batch], predictor: Predictor, model: Model) -> Iterator[Batch]:
    filled = (batch for batch in batches if batch.items)
    for file, group in itertools.groupby(filled, lambda batch: batch.file):
        of_file = iter(group)
        held: list[Batch] = []
        names: dict[str, None] = {}
        fits = False
        for batch in of_file:
            held.append(batch)
            fits = has_known_field(batch, predictor, model, names)
            if fits or sum(len(each.items) for each in held) >= JUDGED_BY:
                break
        if names and not fits:
            own = f" ({listed(model.field_names)})" if model.field_names else ""
            raise StreamnbError(
                f"{file} has none of the model's fields{own}, only {listed(names)}: "
                "name its fields as they were named in training"
            )
        yield from held
        yield from of_file


def has_known_field(
    batch: Batch, predictor: Predictor, model: Model, names: dict[str, None]
) -> bool:
    """Adds the names that it meets. To a model that counts tokens, any text is a known field."""
    takes_any_text = not model.field_names
    for index in range(len(batch.items)):
        if type(record := batch.record(index)) is dict:
            names.update(dict.fromkeys(dotted_names(record)))
            fields: dict[Any, Any] = predictor.outcome_of(record, batch, index).features or record
            for name, value in fields.items():
                if model.knows(name) or (takes_any_text and type(value) in (str, list)):
                    return True
    return False
