"""Where to read a partition from, given what the group and the journal say."""

import logging
from collections.abc import Mapping

from ..app import App, Stopped
from ..config import Config
from ..port import END, START, Client, Committed, Interrupted, Member, Partition, Topic, same_topic
from ..state.fold import Fold
from ..state.journal import Progress
from ..state.restore import restore
from .layout import Layout

log = logging.getLogger(__name__)

NOTE = "streamnb journal "  # with the journal topic's id, beside each offset that is committed


def check_journal(
    client: Client, app: App, fold: Fold, committed: Mapping[Partition, Committed]
) -> None:
    """Offsets outlive a journal and its disk, and going on from them would lose what it held."""
    for _, note in committed.values():
        if note.startswith(NOTE) and not same_topic(note.removeprefix(NOTE), fold.journal_id):
            raise Stopped(
                f"group {app.name} has read input into a journal that has since been deleted: "
                f"{app.rebuilding}"
            )
    if _beyond(fold, committed):
        if problem := _beyond(restore(client, app), committed):
            raise Stopped(
                f"{app.journal[0]} is shorter than it was, so Kafka has lost a part of it: "
                f"{problem}. Bring back the broker that holds it, or save what is left with "
                f"`export --last-snapshot`; {app.rebuilding}"
            )
        raise Interrupted("another worker has committed meanwhile")


def _beyond(fold: Fold, committed: Mapping[Partition, Committed]) -> str | None:
    """Each offset is committed together with a batch that repeats it."""
    for (topic, number), (offset, note) in committed.items():
        known = fold.progress.get((topic, number))
        if note.startswith(NOTE) and (known is None or known.offset < offset):
            held = "nothing" if known is None else f"only what came before {known.offset}"
            return f"the group has read {topic}[{number}] up to offset {offset}, and it has {held}"
    return None


def starting_points(
    client: Client,
    config: Config,
    member: Member,
    fold: Fold,
    layout: Layout,
    owned: list[Partition],
) -> tuple[dict[Partition, Progress], dict[Partition, str]]:
    """Also gives the partitions of labels that must wait, each with what would stop an input."""
    committed = member.committed(owned)
    check_journal(client, config.app, fold, committed)
    firsts, lasts = client.offsets(owned, START), client.offsets(owned, END)
    starts, blocked = {}, {}
    for p in owned:
        held, journalled = range(firsts[p], lasts[p]), fold.progress.get(p)
        try:
            topic = layout.topics[p[0]]
            starts[p] = starting_point(config, p, topic, held, committed.get(p), journalled)
        except Stopped as reason:
            if p[0] in config.inputs:
                raise
            blocked[p] = str(reason)
    return starts, blocked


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
    if journalled and not same_topic(journalled.topic_id, topic.id):
        cause = f"topic {partition[0]} was deleted and created again"
        if partition[0] in config.inputs:
            _lost(config, cause)
        else:
            log.warning("%s: reading its labels from the start", cause)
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
