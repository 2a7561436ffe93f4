"""Events and labels in the form in which they wait: packed, a few hundred bytes each."""

from __future__ import annotations

from typing import Any

import cython
import msgspec

from ...errors import BadInput, show
from ..outcome import Forecast
from ..packing import DECODER, UNREADABLE, pack

if not cython.compiled:
    from ...models.stepwise import row_weight
    from ..entry import check_forecast

# Each cache only saves time and memory, so it is simply emptied when it is full.
CACHE_BYTES = 1 << 20
SLOT_BYTES = 1024

decode = DECODER.decode


class Event:
    """An event, or with no names an early label. Never changed once it is in the table."""

    id: str
    since: float
    label: str | None
    names: bytes  # the field names, sorted; one object for all events of this shape
    values: bytes  # their values, the weight, then any context of the model
    classes: bytes  # shared, like the names
    forecast: bytes  # a probability for each class, then the prediction
    learned_at: int  # the model's clock once it had learned this one
    scored_at: int  # the same for the running metrics
    note: int  # an observer's own, which no snapshot file and no digest holds
    place: int  # its page in memory, or minus its address on disk


def new_event(id: str, since: float, label: str | None, source: Event | None) -> Event:
    """With the contents of `source`, or with none."""
    event = Event.__new__(Event)
    event.id, event.since, event.label = id, since, label
    if source is None:
        event.names = event.values = event.classes = event.forecast = b""
        event.learned_at = event.scored_at = event.note = 0
    else:
        event.names, event.values = source.names, source.values
        event.classes, event.forecast = source.classes, source.forecast
        event.learned_at, event.scored_at = source.learned_at, source.scored_at
        event.note = source.note
    return event


def size_of(event: Event) -> int:
    # Names are mostly shared between events.
    return len(event.id) + len(event.values) + len(event.forecast) + len(event.names) // 4


def slots_of(event: Event) -> int:
    """Large events count as several, so that a table's capacity bounds its bytes too."""
    return 1 + size_of(event) // SLOT_BYTES


def canonical(value: Any) -> Any:
    """12.0 as 12, so that the digest does not depend on how a source spells its numbers."""
    if type(value) is float:
        number = value
        if -9e15 < number < 9e15 and number == cython.cast(cython.longlong, number):
            return cython.cast(cython.longlong, number)
    return value


class Packer:
    def __init__(self) -> None:
        self.encode_into = msgspec.msgpack.Encoder().encode_into
        self.buffer = bytearray()
        self.shapes: dict[tuple[Any, ...], tuple[bytes, list[int]]] = {}
        self.shared: dict[bytes, tuple[bytes, tuple[Any, ...], dict[Any, Any]]] = {}
        self.cached_bytes = 0
        self.keys: tuple[Any, ...] = ()
        self.shape: tuple[bytes, list[int]] = (pack([]), [])
        self.classes: tuple[str, ...] = ()
        self.packed_classes = pack([])

    def pack_features(self, event: Event, features: Any, weight: float, context: Any) -> None:
        """The result is the same whatever the order of the keys."""
        if not self.has_last_shape(features):
            self.keys = tuple(features)
            self.shape = self.shapes.get(self.keys) or self.new_shape(self.keys)
        event.names, places = self.shape
        values: list[Any] = [None] * (len(places) + 1)
        position = 0
        for value in features.values():
            values[places[position]] = canonical(value)
            position += 1
        values[position] = canonical(weight)
        if context is not None:
            values.append(context)
        event.values = self.pack_list(values)

    def has_last_shape(self, features: Any) -> bool:
        if len(features) != len(self.keys):
            return False
        position = 0
        for name in features:
            if name is not self.keys[position]:
                return False
            position += 1  # noqa: SIM113
        return True

    def new_shape(self, keys: tuple[Any, ...]) -> tuple[bytes, list[int]]:
        """The sorted names, packed, and each key's place among them."""
        is_text = set(map(type, keys)) <= {str}
        names = sorted(keys) if is_text else sorted(keys, key=pack)
        places = {name: place for place, name in enumerate(names)}
        shape = (self.share(pack(names))[0], [places[name] for name in keys])
        # Other keys can be equal without being the same, as 1 and True are.
        if is_text:
            self.make_room(len(shape[0]))
            self.shapes[keys] = shape
        return shape

    def pack_forecast(self, event: Event, forecast: Forecast) -> None:
        if forecast.classes is not self.classes and forecast.classes != self.classes:
            self.classes = forecast.classes
            self.packed_classes = self.share(pack(list(forecast.classes)))[0]
        event.classes = self.packed_classes
        event.forecast = self.pack_list([*forecast.scores, forecast.prediction])

    def unpack(self, event: Event, forecast: Forecast) -> tuple[dict[Any, Any], float]:
        """Fills the forecast, and gives the features and the weight."""
        try:
            scores = decode(event.forecast)
            forecast.adopt(scores.pop(), self.share(event.classes)[1], scores)
            check_forecast(forecast.prediction, forecast.classes, scores)
            _, names, blank = self.share(event.names)
            features, values = blank.copy(), decode(event.values)
            for index in range(len(names)):
                features[names[index]] = values[index]
            forecast.context = values.pop() if type(values[len(values) - 1]) is bytes else None
            return features, row_weight(values.pop())
        except UNREADABLE as error:
            raise BadInput(f"the stored event {show(event.id)} is damaged: {error}") from None

    def pack_list(self, values: list[Any]) -> bytes:
        try:
            # Through a buffer, because the encoder's own result holds spare capacity.
            self.encode_into(values, self.buffer)
        except (OverflowError, UnicodeEncodeError):
            return pack(values)
        return bytes(self.buffer)

    def share(self, packed: bytes) -> tuple[bytes, tuple[Any, ...], dict[Any, Any]]:
        """The one copy of a packed list, its items, and a dict of them, which is quick to copy."""
        found = self.shared.get(packed)
        if found is None:
            self.make_room(len(packed))
            items = tuple(decode(packed))
            found = self.shared[packed] = (packed, items, dict.fromkeys(items))
        return found

    def make_room(self, size: int) -> None:
        self.cached_bytes += size
        if self.cached_bytes > CACHE_BYTES:
            self.shapes.clear()
            self.shared.clear()
            self.cached_bytes = size
