"""`streamnb rollback`: put a saved model in the place of an app's live one."""

from __future__ import annotations

import dataclasses

import click
import msgspec

from streamnb.engine.settings import DECISIONS

from ...kafka.app import App
from ...kafka.state.journal import Rollback
from ..options.choices import Choices
from ..options.cluster import Cluster, app_options
from ..options.engine import EngineOptions, engine_options
from .changes import changeable_engine, commit_change


@click.command("rollback")
@app_options
@click.argument("snapshot")
@engine_options
def command(cluster: Cluster, app: App, snapshot: str, options: EngineOptions) -> None:
    """Replace an app's model with the one in SNAPSHOT, keeping its place in the input.

    Running workers follow at once. Events that await a label go on waiting. How records are
    read and how long they wait stays as it is, unless an option changes it.
    """
    choices = Choices(dataclasses.replace(options, load=snapshot, settings={}))
    engine = choices.build()
    live = changeable_engine(cluster, app, engine.store)[0]
    kept = {k: v for k, v in msgspec.structs.asdict(live.settings).items() if k not in DECISIONS}
    engine.configure(**kept | options.settings)
    state = engine.capture().without_waiting()
    commit_change(cluster, app, "rollback", Rollback(choices.origin(), b""), state)
    before, after = live.stats()["examples"], engine.stats()["examples"]
    click.echo(f"Rolled back from a model of {before:,} examples to one of {after:,}", err=True)
