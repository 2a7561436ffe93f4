"""`streamnb export`: an app's live state as a snapshot file."""

from __future__ import annotations

import click

from streamnb import Engine, save

from ..kafka import restore
from ..kafka.app import App, Stopped
from ..kafka.port import Client
from .cluster import Cluster, app_options


@click.command("export")
@app_options
@click.argument("file")
@click.option("--last-snapshot", is_flag=True, help="Leave out the journal, for when it is lost.")
def command(cluster: Cluster, app: App, file: str, last_snapshot: bool) -> None:
    """Save an app's live state to FILE. The workers need not be running, and are not disturbed."""
    engine = cluster.ask(
        lambda client: (restore.last_snapshot if last_snapshot else live_engine)(client, app)
    )
    save(engine, file)
    examples = engine.model.core.examples
    click.echo(f"Saved {examples:,} examples, digest {engine.digest()}", err=True)


def live_engine(client: Client, app: App) -> Engine:
    engine = restore.restore(client, app).engine
    if engine is None:
        raise Stopped(f"app {app.name} has no state yet: start `streamnb serve` first")
    return engine
