"""What a worker is told to do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from streamnb.engine import Engine, decode_record
from streamnb.errors import BadInput

from ..label_source import LabelSource
from .app import App, check_name

SKIP = object()  # what a decoder returns for a message that means nothing, as a tombstone does


class Decoder(NamedTuple):
    """Turns a message's bytes into a record, and its key into an id.

    Each may raise BadInput, which makes a dead letter, or port.Interrupted, which has the same
    message tried again later. They may be called more than once for a message.
    """

    value: Callable[[bytes], Any] = decode_record
    key: Callable[[bytes], Any] | None = None


class Blueprint(Protocol):
    """The user's choice of model and settings."""

    def origin(self) -> str:
        """The SHA-256 of the file that `build` starts from, or "" if there is none."""

    def build(self) -> Engine:
        """The first state of an app that has none."""

    def adopt(self, engine: Engine) -> str | None:
        """Make a stored engine decide as was asked, or name a setting in which it differs."""


@dataclass(frozen=True, kw_only=True)
class Config:
    app: App
    input: str
    output: str
    blueprint: Blueprint
    labels: str | None = None  # may be the input, to say that labels come among the events
    label_source: LabelSource = field(default_factory=LabelSource)
    instance: str | None = None
    learn: bool = True
    keep_journal: bool = False
    accept_lost_input: bool = False
    max_dead_letters: int = 200  # by which they may outnumber good records; 0 for no limit
    snapshot_seconds: float = 60
    connect_seconds: float = 30
    decoders: Callable[[str], Decoder] = lambda topic: Decoder()

    def __post_init__(self) -> None:
        named = {"--input": self.input, "--output": self.output, "--labels": self.label_topic}
        taken = dict.fromkeys(self.app.topics, "--app")
        for option, topic in named.items():
            if topic is not None:
                check_name(topic, option)
                if taken.setdefault(topic, option) != option:
                    raise BadInput(f"{option} and {taken[topic]} both use {topic}: choose another")
        if self.instance is not None:
            check_name(self.instance, "--instance")
        if self.labels and not self.learn:
            raise BadInput("--no-learn would throw away what --labels brings: leave one out")

    @property
    def label_topic(self) -> str | None:
        return topic_of_labels(self.input, self.labels)

    @property
    def sources(self) -> list[str]:
        return [self.input, self.label_topic] if self.label_topic else [self.input]


def topic_of_labels(input: str, labels: str | None) -> str | None:
    """The topic that holds labels and no events."""
    return None if labels == input else labels
