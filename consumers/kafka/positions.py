"""Where to read a partition from, given what the group and the journal say."""

import logging
from collections.abc import Mapping

from .app import App, Stopped
from .config import Config
from .journal import Progress
from .port import Committed, Partition, Topic

log = logging.getLogger(__name__)

NOTE = "streamnb journal "  # with the journal topic's id, beside each offset that is committed


def check_same_journal(app: App, journal_id: str, committed: Mapping[Partition, Committed]) -> None:
    """Offsets outlive a journal, and going on from them would serve an empty model."""
    for _, note in committed.values():
        if note.startswith(NOTE) and note != NOTE + journal_id:
            raise Stopped(
                f"group {app.name} has read input into a journal that has since been deleted: "
                f"{app.rebuilding}"
            )


def starting_point(
    config: Config,
    partition: Partition,
    topic: Topic,
    held: range,
    committed: Committed | None,
    journalled: Progress | None,
) -> Progress:
    """`held` is the offsets that the log holds. `journalled` was read before `committed`."""
    name = f"{partition[0]}[{partition[1]}]"
    if journalled and journalled.topic_id != topic.id:
        _lost(config, f"topic {partition[0]} was deleted and created again")
        journalled = None
    offset = committed.offset if committed else journalled.offset if journalled else held.start
    if journalled and offset < journalled.offset <= held.stop:
        raise Stopped(
            f"group {config.app.name} is at offset {offset} of {name}, but all before "
            f"{journalled.offset} has been learned, and would be learned twice: run "
            f"`kafka-consumer-groups.sh --delete --group {config.app.name}` to go on from the "
            "journal's offsets, or use a new --app to read the input again"
        )
    if offset < held.start:
        gone = f"{held.start - offset:,} offsets of {name} ({offset} to {held.start - 1})"
        _lost(config, f"{gone} expired or were deleted unread")
        offset = held.start
    elif offset > held.stop:
        _lost(config, f"{name} ends at offset {held.stop}, though it was read up to {offset}")
        offset = held.stop
    return Progress(*partition, topic.id, offset, journalled.time if journalled else None)


def _lost(config: Config, cause: str) -> None:
    if not config.accept_lost_input:
        raise Stopped(
            f"{cause}: go on with what is there by starting once with --accept-lost-input"
        )
    log.warning("%s: going on with what is there", cause)
