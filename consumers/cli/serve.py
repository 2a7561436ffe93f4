"""`streamnb serve`: the Kafka worker."""

from __future__ import annotations

from contextlib import closing
from typing import Any

import click

from streamnb.engine.settings import Settings

from ..kafka.clients.tuning import collect_less_often
from ..kafka.config import Config, topic_of_labels
from ..kafka.worker import Worker
from ..label_source import LabelSource
from .choices import Choices
from .cluster import Cluster, app_options
from .formats import Formats, format_options
from .kinds import Duration
from .label_options import check_has_labels, label_options
from .monitoring import Monitoring, monitoring_options
from .options import EngineOptions, engine_options
from .signals import stop_on_signal


@click.command("serve")
@app_options
@click.option("--input", required=True, metavar="TOPIC", help="The events, labelled or not.")
@click.option("--output", required=True, metavar="TOPIC", help="Gets one prediction per event.")
@click.option("--labels", metavar="TOPIC", help="Labels that come apart from their events.")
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
    label_topic = topic_of_labels(settings["input"], settings["labels"])
    check_has_labels(label_source, label_topic is not None)
    with monitoring.watching(settings["app"].name, settings["instance"]) as status:

        def engine_settings() -> Settings:
            assert status.engine
            return status.engine.settings

        config = Config(
            blueprint=Choices(options, label_source.meaning),
            learn=not no_learn,
            label_source=label_source,
            decoders=formats.decoders(cluster, engine_settings, (label_topic,)),
            **settings,
        )
        config.blueprint.origin()  # a missing file is named before anything is created
        collect_less_often()
        stop = stop_on_signal()
        with closing(cluster.connect()) as connection:
            Worker(connection, config, status).run(stop)
