"""An app's start: its topics, its first state, and the options that could never work."""

from contextlib import closing

from streamnb.engine import Engine, Settings
from streamnb.errors import show
from streamnb.snapshot import to_bytes

from .app import Stopped, check_topics, create_missing
from .config import Config
from .fold import Fold
from .journal import Start
from .port import END, STABLE_END, Client, Partition, Topic
from .positions import check_same_journal
from .restore import restore
from .scoring import Results
from .transactions import commit_state

FIRST_EVENTS = 1000


def partitions_of(topics: dict[str, Topic]) -> list[Partition]:
    return [(name, number) for name, topic in topics.items() for number in range(topic.partitions)]


def prepare_topics(client: Client, config: Config) -> None:
    app = config.app
    found = client.topics([*config.sources, config.output, app.journal[0]])
    # Later, a missing output is a mistyped one, and predictions would go where nobody reads.
    for name in [*config.sources, *([config.output] if app.journal[0] in found else [])]:
        if name not in found:
            raise Stopped(f"there is no topic {name}: create it, or check its spelling")
    own = {name: (1, settings) for name, settings in app.topics.items()}
    create_missing(client, {config.output: (found[config.input].partitions, {}), **own})
    check_topics(client, app)


def restore_or_start(client: Client, config: Config, transactional_id: str) -> Fold:
    fold = restore(client, config.app, STABLE_END)
    if fold.engine is None:
        with closing(client.member(config.app.name, [])) as onlooker:
            committed = onlooker.committed(partitions_of(client.topics(config.sources)))
        check_same_journal(config.app, fold.journal_id, committed)
        start = Start(config.blueprint.origin(), to_bytes(config.blueprint.build()))
        commit_state(client, config.app, start, transactional_id)
        fold = restore(client, config.app, END)
    return fold


def check_origin(config: Config, fold: Fold) -> None:
    """A restart with the same --load goes on from the live state. Another file is refused."""
    origin = config.blueprint.origin()
    if origin and origin not in fold.origins:
        raise Stopped(
            f"app {config.app.name} has a live state that did not come from this --load file, and "
            "--load never overwrites one: leave it out, or replace the model with "
            "`streamnb rollback`"
        )


def check_can_be_labelled(config: Config, engine: Engine) -> None:
    default = engine.settings.default_label
    if default is not None and config.learn and not config.labels:
        raise Stopped(
            f"every event would be learned as the default label {show(default)}: give --labels "
            "the topic that reports the other outcomes (it may be the input), or give --no-learn"
        )


class IdCheck:
    """Stops a new app whose events have no ids, since its labels could never find them."""

    def __init__(self, config: Config, is_new_app: bool) -> None:
        self._is_open = is_new_app and config.labels is not None
        self._events = 0

    def see(self, results: Results, settings: Settings) -> None:
        # Only an event with an id or a label leaves an entry.
        self._is_open = self._is_open and len(results.entries) <= results.labels
        self._events += len(results.predictions)
        if self._is_open and self._events >= FIRST_EVENTS:
            place = "message key" if settings.id_from_key else f"field {show(settings.id)}"
            raise Stopped(
                f"none of the first {self._events:,} events has an id in the {place}, so no label "
                "could be joined to them: start a new --app with the right --id or --id-from-key"
            )
