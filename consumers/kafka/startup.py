"""An app's start: its topics, its first state, and the options that could never work."""

from collections.abc import Callable
from contextlib import closing

from streamnb.engine import RULE, Engine, Store
from streamnb.errors import show

from .app import Stopped, check_topics, create_missing
from .config import Config
from .input.beginning import beginning_of
from .input.field_check import FieldCheck, fields_named
from .input.layout import partitions_of
from .input.positions import check_journal
from .input.unread import omits_labels
from .port import END, STABLE_END, Client
from .state.fold import Fold
from .state.journal import Start
from .state.restore import restore
from .transactions import commit_snapshot


def prepare_topics(client: Client, config: Config) -> None:
    app = config.app
    found = client.topics([*config.sources, config.output, app.journal[0]])
    # Later, a missing output is a mistyped one, and predictions would go where nobody reads.
    for name in [*config.inputs, config.output] if app.journal[0] in found else config.sources:
        if name not in found:
            raise _no_topic(name)
    own = {name: (1, settings) for name, settings in app.topics.items()}
    partitions = max(found[name].partitions for name in config.inputs)
    create_missing(client, {config.output: (partitions, {}), **own})
    check_topics(client, app.topics)


def _no_topic(name: str) -> Stopped:
    return Stopped(f"there is no topic {name}: create it, or check its spelling")


def restore_or_start(
    client: Client,
    config: Config,
    store: Store,
    transactional_id: str,
    publish: Callable[[Engine], object],
) -> Fold:
    """`publish` is given a first state, so that the decoders can go by its settings."""
    fold = restore(client, config.app, STABLE_END, store=store)
    if fold.engine is None:
        with closing(client.member(config.app.name, [])) as onlooker:
            committed = onlooker.committed(partitions_of(client.topics(config.sources)))
        check_journal(client, config.app, fold, committed)
        publish(engine := config.blueprint.build(store))
        _check_can_be_labelled(config, engine)
        field_check(client, config, engine, None).sample()
        beginning = beginning_of(client, config, engine)
        start = Start(config.blueprint.origin(), b"", beginning)
        commit_snapshot(client, config.app, start, engine.capture(), transactional_id)
        fold = restore(client, config.app, END, store=store)
    return fold


def check_options(client: Client, config: Config, fold: Fold) -> None:
    """Stop if this worker was not meant for the app as it stands."""
    assert fold.engine
    check_origin(config, fold)
    if difference := config.blueprint.difference(fold.engine, fold.former):
        raise Stopped(
            f"{difference}: leave the option out, or first change the app, with `streamnb "
            "configure` for how records are read, or `streamnb rollback` for the model"
        )
    known = {*fold.beginning.inputs, *(topic for topic, _ in fold.progress)}
    if known and known.isdisjoint(config.inputs):
        raise Stopped(
            f"app {config.app.name} reads {', '.join(sorted(known))}, and not "
            f"{', '.join(config.inputs)}: for a model of its own, give another --app. To teach "
            "this one from both, give --input the old topic as well"
        )
    if unknown := [name for name in config.label_topics if name not in known]:
        for name in sorted(unknown - client.topics(unknown).keys()):
            raise _no_topic(name)
    if known <= set(config.inputs):  # or else its labels wait, and so do the defaults
        _check_can_be_labelled(config, fold.engine)


def check_origin(config: Config, fold: Fold) -> None:
    """A restart with the same --load goes on from the live state. Another file is refused."""
    origin = config.blueprint.origin()
    if origin and origin not in fold.origins:
        raise Stopped(
            f"app {config.app.name} has a live state that did not come from this --load file, and "
            "--load never overwrites one: leave it out, or replace the model with "
            "`streamnb rollback`"
        )


def _check_can_be_labelled(config: Config, engine: Engine) -> None:
    if omits_labels(config, engine.settings):
        raise Stopped(
            "every event would be learned as the default label "
            f"{show(engine.settings.default_label)}: give --labels the topic that reports the "
            "other outcomes (it may be the input), or give --no-learn"
        )


def field_check(client: Client, config: Config, engine: Engine, fold: Fold | None) -> FieldCheck:
    """`fold` is None for an engine that is not stored yet."""
    joins, stats = bool(config.labels), engine.stats()
    # An app from format 1 was never checked, and may long have gone by Kafka's timestamps.
    needed = ["--time"] if config.learn and (fold is None or fold.beginning.inputs) else []
    has_had_ids = stats["waiting"] or stats["labelled_kept"] or stats["counts"]["expired"]
    if joins and not (fold and has_had_ids):
        needed.append("--id")
    way_on = "correct the option"
    if fold:
        command = "`streamnb configure`" if fold.rule == RULE else "the old release's `rollback`"
        way_on += f", in the app too, with {command}"
    named = fields_named(engine.settings, joins, config.keep)
    return FieldCheck(
        client, config.inputs, config.decoders, engine.settings, named, needed, way_on
    )
