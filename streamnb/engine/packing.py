"""Trees of plain data as MessagePack, with every type coming back as it went in.

Equal trees give equal bytes, and unpacking builds only data, never an object of a named class.
"""

from __future__ import annotations

from enum import Enum
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from ..errors import BadInput, show

# MessagePack extension codes, for what the format has no type of its own.
TUPLE, ARRAY, BIG_INT, PAIRS, LONE_SURROGATES = range(5)
ARRAY_KINDS = "biuf"
ARRAY_TYPES = {"|b1", "|i1", "|u1", *[f"<{kind}{size}" for kind in "iuf" for size in (2, 4, 8)]}

# What decoding, and then using, bytes that we did not write can raise.
UNREADABLE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
    msgspec.DecodeError,
)


def pack(tree: Any) -> bytes:
    return msgspec.msgpack.encode(tagged(tree))


def unpack(data: Any) -> Any:
    return DECODER.decode(data)


def tagged(value: Any) -> Any:
    """The tree with an extension value wherever MessagePack would lose a type or fail."""
    kind = type(value)
    if kind is float or kind is bool or kind is bytes or value is None:
        return value
    if kind is str:
        if value.isascii() or is_unicode(value):
            return value
        return Ext(LONE_SURROGATES, value.encode("utf-8", "surrogatepass"))
    if kind is int:
        if value.bit_length() < 64:
            return value
        return Ext(BIG_INT, value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True))
    if kind is list:
        return [tagged(item) for item in value]
    if kind is tuple:
        return Ext(TUPLE, pack(list(value)))
    if kind is dict:
        if set(map(type, value)) <= {str} and all(map(str.isascii, value)):
            return {key: tagged(item) for key, item in value.items()}
        return Ext(PAIRS, pack([list(value), list(value.values())]))
    if kind is np.ndarray and value.dtype.kind in ARRAY_KINDS:
        array = value.astype(value.dtype.newbyteorder("<"), order="C", copy=False)
        return Ext(
            ARRAY, msgspec.msgpack.encode([array.dtype.str, array.shape, array.reshape(-1).data])
        )
    if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):
        return tagged(value.item())
    if isinstance(value, Enum) and value == value.value:  # It finds the same class again.
        return tagged(value.value)
    raise BadInput(
        f"cannot store {show(value)}, of type {kind.__name__}: labels, field names and "
        "categories must be text, numbers, booleans, bytes or tuples of those"
    )


def untagged(code: int, data: Any) -> Any:
    if code == TUPLE:
        return tuple(unpack(data))
    if code == BIG_INT:
        return int.from_bytes(data, "little", signed=True)
    if code == LONE_SURROGATES:
        return str(data, "utf-8", "surrogatepass")
    if code == PAIRS:
        keys, values = unpack(data)
        return dict(zip(keys, values, strict=True))
    if code == ARRAY:
        name, shape, content = ARRAY_DECODER.decode(data)
        if name in ARRAY_TYPES:
            dtype = np.dtype(name)
            return np.frombuffer(content, dtype).reshape(shape).astype(dtype.newbyteorder("="))
    raise ValueError(f"unknown kind of value, code {code}")


def is_unicode(text: Any) -> bool:
    """False for a string that holds half of a surrogate pair, which UTF-8 cannot carry."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


DECODER = msgspec.msgpack.Decoder(ext_hook=untagged)
ARRAY_DECODER = msgspec.msgpack.Decoder(tuple[str, list[int], memoryview])
