"""Events and labels as they are kept while they wait: packed, a few hundred bytes each."""

from __future__ import annotations

from typing import Any

import msgspec

from .outcome import Forecast
from .packing import DECODER, pack

# Each cache only saves time and memory, so it is simply emptied when it is full.
CACHE_BYTES = 1 << 20


class Kept(msgspec.Struct, frozen=True, gc=False):
    """Never changed in place, so a snapshot can share it with the running engine."""

    id: str
    since: float
    label: str | None
    names: bytes = b""  # the field names, sorted; one object for all events of this shape
    values: bytes = b""  # their values, then the weight
    classes: bytes = b""  # shared, like the names
    forecast: bytes = b""  # a probability for each class, then the prediction
    learned_at: int = 0  # the model's count of examples once it had learned this one
    scored_at: int = 0  # the same for the running metrics


class Packer:
    def __init__(self) -> None:
        self.encode_into = msgspec.msgpack.Encoder().encode_into
        self.buffer = bytearray()
        self.shapes: dict[tuple[Any, ...], tuple[bytes, list[Any]]] = {}
        self.shared: dict[bytes, tuple[bytes, tuple[Any, ...]]] = {}
        self.cached_bytes = 0
        self.classes: tuple[str, ...] = ()
        self.packed_classes = pack([])

    def pack_features(self, features: Any, weight: float) -> tuple[bytes, bytes]:
        """The names and the values, the same whatever the order of the keys."""
        keys = tuple(features)
        shape = self.shapes.get(keys)
        if shape is None:
            is_text = set(map(type, keys)) <= {str}
            order = sorted(keys) if is_text else sorted(keys, key=pack)
            shape = (self.share(pack(order))[0], order)
            # Other keys can be equal without being the same, as 1 and True are.
            if is_text:
                self.make_room(len(shape[0]))
                self.shapes[keys] = shape
        names: list[Any] = shape[1]
        values = [features[name] for name in names]
        values.append(weight)
        return shape[0], self.pack_scalars(values)

    def pack_forecast(self, forecast: Forecast) -> tuple[bytes, bytes]:
        if forecast.classes != self.classes:
            self.classes = forecast.classes
            self.packed_classes = self.share(pack(list(forecast.classes)))[0]
        return self.packed_classes, self.pack_scalars([*forecast.scores, forecast.prediction])

    def unpack_features(self, kept: Kept) -> tuple[dict[Any, Any], float]:
        names: tuple[Any, ...] = self.share(kept.names)[1]
        values: list[Any] = DECODER.decode(kept.values)
        return {name: values[index] for index, name in enumerate(names)}, values.pop()

    def unpack_forecast(self, kept: Kept) -> Forecast:
        scores: list[Any] = DECODER.decode(kept.forecast)
        forecast = Forecast.__new__(Forecast)
        forecast.adopt(scores.pop(), self.share(kept.classes)[1], scores)
        return forecast

    def pack_scalars(self, values: list[Any]) -> bytes:
        try:
            # Through a buffer, because the encoder's own result holds spare capacity.
            self.encode_into(values, self.buffer)
        except (OverflowError, UnicodeEncodeError):
            return pack(values)
        return bytes(self.buffer)

    def share(self, packed: bytes) -> tuple[bytes, tuple[Any, ...]]:
        """The one copy of a packed list, and its items."""
        found = self.shared.get(packed)
        if found is None:
            self.make_room(len(packed))
            found = self.shared[packed] = (packed, tuple(DECODER.decode(packed)))
        return found

    def make_room(self, size: int) -> None:
        self.cached_bytes += size
        if self.cached_bytes > CACHE_BYTES:
            self.shapes.clear()
            self.shared.clear()
            self.cached_bytes = size
