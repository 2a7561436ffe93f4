"""`streamnb serve`: the Kafka worker."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import click

from streamnb.engine.settings import Settings
from streamnb.engine.values import seconds_of
from streamnb.errors import BadInput, show

from ...kafka.clients.tuning import collect_less_often
from ...kafka.config import Config, topics_of_labels
from ...kafka.port import STABLE_END, START
from ...kafka.worker import Worker
from ...label_source import LabelSource
from ..options.choices import Choices
from ..options.cluster import Cluster, Command, app_options
from ..options.engine import EngineOptions, engine_options
from ..options.formats import Formats, format_options
from ..options.kinds import Duration, Items
from ..options.labels import check_has_labels, label_options
from ..options.monitoring import Monitoring, monitoring_options
from ..signals import stop_on_signal


def names(*flags: str, **details: Any) -> Callable[[Command], Command]:
    """An option that may be repeated or hold commas. The command gets each name once."""

    def joined(_: click.Context, __: click.Parameter, lists: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for items in lists for name in items))

    return click.option(*flags, type=Items(), multiple=True, callback=joined, **details)


def start_at(_: click.Context, __: click.Parameter, text: str) -> int:
    if place := {"earliest": START, "latest": STABLE_END}.get(text.strip().lower()):
        return place
    with suppress(BadInput):  # a bare number could be meant as an offset
        seconds = None if text.strip().isdecimal() else seconds_of(text, "")
        if seconds is not None and seconds >= 0:
            return round(seconds * 1000)
    raise click.BadParameter(f"{show(text)} is not earliest, latest or a date such as 2026-03-01")


@click.command("serve")
@app_options
@names("--input", "inputs", required=True, metavar="TOPIC,...", help="The events, labelled or not.")
@click.option("--output", required=True, metavar="TOPIC", help="Gets one prediction per event.")
@names("--labels", metavar="TOPIC,...", help="Labels that come apart from their events.")
@click.option(
    "--start",
    default="earliest",
    show_default=True,
    callback=start_at,
    metavar="earliest|latest|DATE",
    help="Where a new app begins to read.",
)
@names("--keep", metavar="A,B", help="Copy these fields of each event into its prediction.")
@click.option(
    "--instance", metavar="NAME", help="A stable name, so that a restart takes over at once."
)
@click.option("--no-learn", is_flag=True, help="Only predict.")
@click.option(
    "--max-dead-letters",
    type=click.IntRange(0, 10**9),
    default=Config.max_dead_letters,
    show_default=True,
    metavar="N",
    help="Stop once recent dead letters outnumber good records by N; 0 never stops.",
)
@click.option(
    "--accept-lost-input", is_flag=True, help="Go on though input expired or was deleted unread."
)
@click.option(
    "--snapshot-every",
    "snapshot_seconds",
    type=Duration(),
    default=f"{Config.snapshot_seconds}s",
    show_default=True,
    help="How often the state is saved, and the journal pruned.",
)
@click.option(
    "--keep-journal", is_flag=True, help="Never prune it, so that `audit` reaches every prediction."
)
@click.option(
    "--connect-timeout",
    "connect_seconds",
    type=Duration(),
    default=f"{Config.connect_seconds}s",
    show_default=True,
    help="How long to wait for Kafka at the start. Later it is waited for without end.",
)
@label_options
@format_options
@monitoring_options
@engine_options
def command(
    cluster: Cluster,
    options: EngineOptions,
    formats: Formats,
    label_source: LabelSource,
    monitoring: Monitoring,
    no_learn: bool,
    **settings: Any,
) -> None:
    """Predict and learn from a Kafka topic, exactly once."""
    label_topics = topics_of_labels(settings["inputs"], settings["labels"])
    check_has_labels(label_source, bool(label_topics))
    with monitoring.watching(settings["app"].name, settings["instance"]) as status:

        def engine_settings() -> Settings:
            assert status.engine
            return status.engine.settings

        config = Config(
            blueprint=Choices(options, label_source.meaning),
            state_dir=options.state_dir,
            learn=not no_learn,
            label_source=label_source,
            decoders=formats.decoders(
                cluster, engine_settings, label_topics, label_source=label_source
            ),
            **settings,
        )
        config.blueprint.origin()  # a missing file is named before anything is created
        collect_less_often()
        stop = stop_on_signal()
        with closing(cluster.connect()) as connection:
            Worker(connection, config, status).run(stop)
