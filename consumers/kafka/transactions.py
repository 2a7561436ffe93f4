"""The order of a commit, on which the promise rests."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from streamnb import snapshot
from streamnb.engine import EngineState

from .app import App
from .config import Config
from .input.positions import NOTE
from .output.scoring import Results
from .port import Client, Committed, Polled, Producer
from .state import journal, parts
from .state.journal import Batch, Change, Piece, WithSnapshot

PIECE_BYTES = 8 << 20
Result = TypeVar("Result")


class Work(NamedTuple):
    """What one transaction will send, and the messages that it answers."""

    id: bytes
    batch: Batch
    results: Results
    taken: Polled


def commit(
    producer: Producer,
    config: Config,
    journal_id: str,
    work: Work,
    membership: object,
    meanwhile: Callable[[], Result],
) -> Result:
    batch_id, batch, results, _ = work
    producer.begin()
    send_to_journal(producer, config.app, batch_id, journal.encode(batch))
    producer.send_many(config.output, results.keys, results.predictions, results.headers)
    for letter in results.dead_letters:
        producer.send(config.app.dead_letters, *letter)
    result = meanwhile()  # while the client delivers all that
    # Before the offsets: once they are accepted the group can no longer fence this transaction,
    # so by then a new owner must be able to see its journal entries pending, and wait for them.
    producer.flush()
    if offsets := {at.partition: Committed(at.offset, NOTE + journal_id) for at in batch.progress}:
        producer.send_offsets(offsets, membership)
    producer.commit()
    return result


def commit_state(client: Client, app: App, change: Change, transactional_id: str) -> None:
    """Journal a change that is no batch, in a transaction of its own."""
    data = journal.encode(change)
    with closing(client.producer(transactional_id, len(data))) as producer:
        producer.begin()
        send_to_journal(producer, app, os.urandom(16), data)
        producer.flush()
        producer.commit()


def commit_snapshot(
    client: Client, app: App, change: WithSnapshot, state: EngineState, transactional_id: str
) -> None:
    """As `commit_state`, with `state` for the change's snapshot. A large one goes in pieces."""
    with state.store.spool() as file:
        with state.store.explaining():
            snapshot.write(state, file)
            size = file.tell()
            file.seek(0)
        with closing(client.producer(transactional_id, size)) as producer:
            producer.begin()
            id = os.urandom(16)
            while size - file.tell() > PIECE_BYTES:
                piece = Piece(id, file.read(PIECE_BYTES))
                send_to_journal(producer, app, os.urandom(16), journal.encode(piece))
                producer.flush()
            last = replace(change, snapshot=file.read())
            send_to_journal(producer, app, id, journal.encode(last))
            producer.flush()
            producer.commit()


def send_to_journal(producer: Producer, app: App, id: bytes, data: bytes) -> None:
    for count, part in enumerate(parts.split(id, data), 1):
        producer.send(app.journal[0], None, part, partition=0)
        if count % 32 == 0:  # so that no size makes a flush time out
            producer.flush()
