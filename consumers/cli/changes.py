"""What the commands that change a live app share."""

from __future__ import annotations

from contextlib import closing

from streamnb.engine import RULE, Engine
from streamnb.errors import StreamnbError

from ..kafka.app import App
from ..kafka.port import Interrupted
from ..kafka.state.fold import Fold
from ..kafka.state.journal import Change
from ..kafka.state.restore import live_fold
from ..kafka.transactions import commit_state
from .cluster import Cluster


def changeable_engine(cluster: Cluster, app: App) -> tuple[Engine, Fold]:
    """Old workers would stop at this release's change, with no new one to take over."""
    fold = cluster.ask(lambda client: live_fold(client, app))
    assert fold.engine
    if fold.rule < RULE:
        raise StreamnbError(
            f"app {app.name} follows learning rule {fold.rule}, and this streamnb rule {RULE}: "
            "upgrade its workers first, or run this command from their release"
        )
    return fold.engine, fold


def commit_change(cluster: Cluster, app: App, command: str, change: Change) -> None:
    with closing(cluster.connect()) as client:
        try:
            commit_state(client, app, change, f"{app.name}::{command}")
        except Interrupted as failure:
            raise StreamnbError(f"`{command}` was cut off ({failure}): run it again") from None
