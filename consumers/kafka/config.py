"""What a worker is told to do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from streamnb.engine import Engine, Settings, Store
from streamnb.errors import BadInput

from ..decoding import Decoder
from ..label_source import LabelSource
from .app import App, check_name
from .port import START
from .state.journal import Progress


class Blueprint(Protocol):
    """The user's choice of model and settings."""

    def origin(self) -> str:
        """The SHA-256 of the file that `build` starts from, or "" if there is none."""

    def build(self, store: Store) -> Engine:
        """The first state of an app that has none."""

    def read_until(self) -> list[Progress]:
        """How far the model in that file has read Kafka's topics, if the file says."""

    def adopt(self, engine: Engine) -> None:
        """Make a stored engine decide as was asked."""

    def difference(self, engine: Engine, former: list[Settings]) -> str | None:
        """Name a setting that differs from the stored one, and that the app never had."""


@dataclass(frozen=True, kw_only=True)
class Config:
    app: App
    inputs: tuple[str, ...]
    output: str
    blueprint: Blueprint
    labels: tuple[str, ...] = ()  # may name an input, to say that labels come among its events
    start: int = START  # of a new app, as `Client.offsets` takes it
    keep: tuple[str, ...] = ()
    label_source: LabelSource = field(default_factory=LabelSource)
    instance: str | None = None
    state_dir: str | None = None
    learn: bool = True
    keep_journal: bool = False
    accept_lost_input: bool = False
    max_dead_letters: int = 200  # by which they may outnumber good records; 0 for no limit
    snapshot_seconds: float = 60
    connect_seconds: float = 30
    decoders: Callable[[str], Decoder] = lambda topic: Decoder()

    def __post_init__(self) -> None:
        if not self.inputs:
            raise BadInput("--input names no topic: give the topic of the events")
        named = {"--input": self.inputs, "--output": [self.output], "--labels": self.label_topics}
        taken = dict.fromkeys([*self.app.topics, self.app.segments[0]], "--app")
        for option, topics in named.items():
            for topic in topics:
                check_name(topic, option)
                if taken.setdefault(topic, option) != option:
                    raise BadInput(f"{option} and {taken[topic]} both use {topic}: choose another")
        if self.instance is not None:
            check_name(self.instance, "--instance")
        if self.labels and not self.learn:
            raise BadInput("--no-learn would throw away what --labels brings: leave one out")

    @property
    def label_topics(self) -> list[str]:
        return topics_of_labels(self.inputs, self.labels)

    @property
    def sources(self) -> list[str]:
        return [*self.inputs, *self.label_topics]


def topics_of_labels(inputs: tuple[str, ...], labels: tuple[str, ...]) -> list[str]:
    """The topics that hold labels and no events."""
    return [topic for topic in labels if topic not in inputs]
