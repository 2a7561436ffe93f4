"""Finds options that name a field which the events do not have, before they do harm."""

import logging
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, suppress
from difflib import SequenceMatcher
from typing import Any

from streamnb.engine import Settings
from streamnb.engine.records import ABSENT, find
from streamnb.errors import BadInput, show

from ...decoding import Decoder
from ..app import Stopped
from ..port import STABLE_END, START, Client, KafkaFailure, Polled
from ..ranges import read_range
from .layout import partitions_of

log = logging.getLogger(__name__)

ENOUGH = 1000  # events without a field, to say that none has it
MOST_NAMES = 500
KEY = ""  # stands for the message's key, among the fields

Named = dict[str, str]  # each field, with the option that names it


def fields_named(settings: Settings, joins: bool, keep: Collection[str] = ()) -> Named:
    """`joins` says that labels come apart from their events."""
    named = dict.fromkeys(keep, "--keep") | dict.fromkeys(settings.ignore, "--ignore")
    roles = {"--time": settings.time, "--weight": settings.weight}
    if joins or settings.id != Settings().id:
        roles["--id"] = KEY if settings.id_from_key else settings.id
    if not joins:
        roles["--label"] = settings.label
    return named | {field: option for option, field in roles.items() if field is not None}


class FieldCheck:
    """A field may be rare, so a lack stops only with a near spelling, or where all need it."""

    def __init__(
        self,
        client: Client,
        topics: Collection[str],
        decoders: Callable[[str], Decoder],
        settings: Settings,
        named: Named,
        needed: Collection[str],
        way_on: str,
        enough: int = ENOUGH,
    ) -> None:
        """`needed` has the options whose field nearly every event should have.

        It takes `enough` events that lack one to stop.
        """
        self._enough = enough
        self._client, self._settings = client, settings
        self._decoders = {topic: decoders(topic) for topic in topics}
        self._named, self._needed, self._way_on = named, needed, way_on
        self._lacking = dict(named)
        self._seen: set[tuple[str, int, int]] = set()
        self._names: dict[str, None] = {}
        self._has_sampled = False

    def see(self, polled: Polled) -> None:
        """Raises Stopped, but only once the newest events bear it out."""
        if self._lacking:
            self._note(polled)
            if self._problem():
                self.sample()
            self._give_up_on_the_rare()

    def sample(self) -> None:
        """Look at the newest events, and raise Stopped if an option cannot be right."""
        if self._lacking and not self._has_sampled:
            self._has_sampled = True
            with suppress(KafkaFailure), closing(self._client.reader(headers=True)) as reader:
                partitions = partitions_of(self._client.topics(self._decoders))
                firsts, ends = (self._client.offsets(partitions, at) for at in (START, STABLE_END))
                share = ENOUGH // max(1, len(partitions)) + 1
                starts = {p: max(firsts[p], ends[p] - share) for p in partitions}
                for partition, messages in read_range(reader, starts, ends):
                    self._note({partition: messages})
        if problem := self._problem():
            is_stored = "which --keep" not in problem
            raise Stopped(f"{problem}: {self._way_on if is_stored else 'correct the option'}")

    def _note(self, polled: Polled) -> None:
        for partition, messages in polled.items():
            decoder = self._decoders.get(partition[0])
            for message in messages[:ENOUGH]:
                if decoder and message.value is not None and self._lacking:
                    with suppress(BadInput, KafkaFailure):
                        record = decoder.value(message.value, message.headers)
                        if isinstance(record, Mapping):
                            self._seen.add((*partition, message.offset))
                            self._note_record(record, message.key)

    def _note_record(self, record: Mapping[Any, Any], key: bytes | None) -> None:
        for field, option in list(self._lacking.items()):
            value = find(record, field) if field != KEY else key or self._id_in(record)
            if value is not ABSENT and (value is not None or option not in self._needed):
                del self._lacking[field]
        if len(self._names) < MOST_NAMES:
            self._names.update(dict.fromkeys(_names_in(record)))

    def _id_in(self, record: Mapping[Any, Any]) -> Any:
        return self._settings.id and find(record, self._settings.id)

    def _problem(self) -> str | None:
        others = [name for name in self._names if name not in self._named]
        for field, option in self._lacking.items():
            lack = self._lack(field)
            if option in self._needed and len(self._seen) >= self._enough:
                return f"{lack}, which {option} needs. They have {show(others)}"
            # An option that was left out may find a feature by a like name, and no slip.
            is_default = field in (Settings().label, Settings().id)
            for name in others:
                if _bare(name) == _bare(field) if is_default else _is_slip(field, name):
                    return f"{lack}, which {option} names, but they have {show(name)}"
        return None

    def _lack(self, field: str) -> str:
        what = "a key" if field == KEY else f"the field {show(field)}"
        return f"none of {len(self._seen):,} events in {', '.join(self._decoders)} has {what}"

    def _give_up_on_the_rare(self) -> None:
        if len(self._seen) >= ENOUGH:
            for field, option in self._lacking.items():
                if option != "--label":  # the reporter says so, if nothing is learned
                    log.warning("%s, which %s names", self._lack(field), option)
            self._lacking, self._seen = {}, set()


def _names_in(record: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    for name, value in record.items():
        yield f"{prefix}{name}"
        if isinstance(value, Mapping) and prefix.count(".") < 3:
            yield from _names_in(value, f"{prefix}{name}.")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _is_slip(field: str, name: str) -> bool:
    """Another case, separator or parent, or a letter or two amiss. Numbered fields are siblings."""
    one, other = _bare(field), _bare(name)
    if field and (one == other or name.endswith(f".{field}") or field.endswith(f".{name}")):
        return True
    if abs(len(one) - len(other)) > 1 or re.sub(r"\d", "", one) == re.sub(r"\d", "", other):
        return False
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    longest = max(len(one), len(other))
    return longest >= 4 and longest - sum(block.size for block in blocks) <= 1 + longest // 12
