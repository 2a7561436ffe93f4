"""`streamnb rollback`: put a saved model in the place of an app's live one."""

from __future__ import annotations

import dataclasses
from contextlib import closing

import click
import msgspec

from streamnb.engine.settings import DECISIONS
from streamnb.errors import StreamnbError
from streamnb.snapshot import to_bytes

from ..kafka.app import App
from ..kafka.journal import Rollback
from ..kafka.port import Interrupted
from ..kafka.transactions import commit_state
from .choices import Choices
from .cluster import Cluster, app_options
from .export import live_engine
from .options import EngineOptions, engine_options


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
    live = cluster.ask(lambda client: live_engine(client, app))
    kept = {k: v for k, v in msgspec.structs.asdict(live.settings).items() if k not in DECISIONS}
    engine.configure(**kept | options.settings)
    change = Rollback(choices.origin(), to_bytes(engine))
    with closing(cluster.connect()) as client:
        try:
            commit_state(client, app, change, f"{app.name}::rollback")
        except Interrupted as failure:
            raise StreamnbError(f"the rollback was cut off ({failure}): run it again") from None
    before, after = live.model.core.examples, engine.model.core.examples
    click.echo(f"Rolled back from a model of {before:,} examples to one of {after:,}", err=True)
