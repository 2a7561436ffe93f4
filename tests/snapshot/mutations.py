"""Feeds the snapshot and entry parsers mutated input. Any outcome but a value or our error raises.

Run as `python -m tests.snapshot.mutations ROUNDS SEED`, in a process of its own with capped memory.
"""

import collections
import copy
import io
import json
import random
import sys

import msgspec
import numpy as np

from streamnb import BadInput, Engine
from streamnb.engine import decode_entry, encode_entry, encode_prediction
from streamnb.engine.packing import ARRAY, PAIRS, TUPLE, pack, unpack
from streamnb.models import MODELS
from streamnb.snapshot import SnapshotError, from_bytes, to_bytes
from streamnb.snapshot.frames import read_frames, write_frames
from tests.engine.streams import messy, messy_engine

NUMBERS = [0, 1, -1, 2, 255, 2**31 - 1, 2**62, 2**70, 0.5, -0.5, 1e-300, 1e99, 1e300]
ODD = [*NUMBERS, float("nan"), float("inf"), None, True, "", "a", "\ud800", b"", [], [[]], {}, ()]
# MessagePack headers that claim four billion items or bytes.
CLAIMS = [bytes([code]) + b"\xff" * 4 for code in (0xC6, 0xC9, 0xDB, 0xDD, 0xDF)]


def mutated_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(data) + 1)
        new = rng.choice([rng.randbytes(1), rng.randbytes(1), b"", b"\xff", rng.choice(CLAIMS)])
        data[at : at + rng.choice([len(new), len(new), 1])] = new
    return bytes(data)


def places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], (dict, list)):
            yield from places(tree[key])


def mutated_tree(data, rng):
    """Still well formed, with one value odd, repeated or missing."""
    tree = unpack(data)
    parent, key = rng.choice(list(places(tree)))
    value = parent[key]
    if isinstance(value, np.ndarray) and value.size and rng.random() < 0.8:
        with np.errstate(all="ignore"):
            odd = np.array(float(rng.choice([*NUMBERS, np.nan, rng.choice(value.flat)])))
            value.flat[rng.randrange(value.size)] = odd.astype(value.dtype)
    elif isinstance(value, bytes):
        parent[key] = mutated_bytes(value, rng)
    elif rng.random() < 0.8:
        parent[key] = rng.choice(ODD)
    elif isinstance(parent, list) and rng.random() < 0.5:
        parent.append(copy.deepcopy(value))
    else:
        del parent[key]
    return pack(tree)


def mutated(data, rng):
    return rng.choice([mutated_bytes, mutated_tree, mutated_tree])(data, rng)


def sealed(frames):
    file = io.BytesIO()
    write_frames(file, frames)
    return file.getvalue()


def exercise(subject, records):
    """What was accepted must then work."""
    engine = subject if isinstance(subject, Engine) else Engine(subject)
    for record in records:
        outcome = engine.process(record)
        assert all(0 <= score <= 1 for score in outcome.scores), outcome
        encode_prediction(outcome, None)
    engine.stats()
    engine.model.describe()
    engine.digest()
    to_bytes(engine)


def try_snapshot(data, records):
    try:
        subject = from_bytes(data).subject
    except SnapshotError:
        return "snapshots refused"
    exercise(subject, records)
    return "snapshots read"


def try_entry(data, engine, records):
    try:
        entry = decode_entry(data)
    except BadInput:
        return "entries refused"
    engine = from_bytes(engine).subject
    engine.apply(entry)
    exercise(from_bytes(to_bytes(engine)).subject, records)
    return "entries read"


def bombs():
    """Small inputs that ask for deep recursion or much memory."""
    yield from (claim * 2000 for claim in CLAIMS)
    yield b"\x91" * 1_000_000
    yield b"\xdd\x00\x07\xa1\x20" * 200_000
    for code in (TUPLE, PAIRS):
        data = b"\x90"
        for _ in range(5000):
            data = b"\x91" + msgspec.msgpack.encode(msgspec.msgpack.Ext(code, data))
        yield data
    for array in (["<f8", [2**40], b""], ["|O", [1], b"8 bytes!"], ["<f8", [0, 2**40], b""]):
        yield msgspec.msgpack.encode(msgspec.msgpack.Ext(ARRAY, msgspec.msgpack.encode(array)))


def run(rounds, seed):
    results = collections.Counter()
    for kind in MODELS:
        rng = random.Random(f"{kind} {seed}")
        engine, records = (
            messy_engine(kind, 30, max_waiting=12, label_wait=20),
            list(messy(kind, 90)),
        )
        entries = [engine.process(record).entry for record in records[:60]]
        entries = [encode_entry(entry) for entry in entries if entry]
        whole = to_bytes(engine)
        frames = list(read_frames(io.BytesIO(whole), kind)[1])
        for _ in range(rounds):
            changed, at = list(frames), rng.choice([0, 0, 1])
            changed[at] = mutated(frames[at], rng)
            results[try_snapshot(sealed(changed), records[60:])] += 1
            results[try_entry(mutated(rng.choice(entries), rng), whole, records[60:])] += 1
    for bomb in bombs():
        assert try_snapshot(sealed([bomb]), []) == "snapshots refused"
        assert try_entry(b"\x98\xc0\xc0\xc0\x01" + bomb, whole, []) == "entries refused"
    return results


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as sizes:
            cap = int(sizes.read().split()[0]) * resource.getpagesize() + (500 << 20)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    print(json.dumps(run(int(sys.argv[1]), sys.argv[2])))
