"""`streamnb export`: an app's live state as a snapshot file."""

from __future__ import annotations

import click

from streamnb import snapshot
from streamnb.engine import Store

from ...kafka.app import App
from ...kafka.input.beginning import as_extra
from ...kafka.state import restore
from ..options.cluster import Cluster, app_options
from ..options.engine import store_option


@click.command("export")
@app_options
@store_option
@click.argument("file")
@click.option("--last-snapshot", is_flag=True, help="Leave out the journal, for when it is lost.")
def command(cluster: Cluster, app: App, store: Store, file: str, last_snapshot: bool) -> None:
    """Save an app's live state to FILE. The workers need not be running, and are not disturbed."""
    read = restore.last_snapshot if last_snapshot else restore.live_fold
    fold = cluster.ask(lambda client: read(client, app, store))
    engine = fold.engine
    assert engine
    with snapshot.atomic_write(file) as output:
        snapshot.write(engine, output, as_extra(fold.progress.values()))
    click.echo(f"Saved {engine.stats()['examples']:,} examples, digest {engine.digest()}", err=True)
