"""What the commands that change a live app share."""

from __future__ import annotations

from contextlib import closing

from streamnb.engine import RULE, Engine, EngineState, Store
from streamnb.errors import StreamnbError

from ...kafka.app import App
from ...kafka.port import Interrupted
from ...kafka.state.fold import Fold
from ...kafka.state.journal import Change, WithSnapshot
from ...kafka.state.restore import live_fold
from ...kafka.transactions import commit_snapshot, commit_state
from ..options.cluster import Cluster


def changeable_engine(cluster: Cluster, app: App, store: Store) -> tuple[Engine, Fold]:
    """Old workers would stop at this release's change, with no new one to take over."""
    fold = cluster.ask(lambda client: live_fold(client, app, store))
    assert fold.engine
    if fold.rule < RULE:
        raise StreamnbError(
            f"app {app.name} follows learning rule {fold.rule}, and this streamnb rule {RULE}: "
            "upgrade its workers first, or run this command from their release"
        )
    return fold.engine, fold


def commit_change(
    cluster: Cluster, app: App, command: str, change: Change, state: EngineState | None = None
) -> None:
    """`state` is for a change that holds a snapshot."""
    transactional_id = f"{app.name}::{command}"
    with closing(cluster.connect(patient=True)) as client:
        try:
            if state and isinstance(change, WithSnapshot):
                commit_snapshot(client, app, change, state, transactional_id)
            else:
                commit_state(client, app, change, transactional_id)
        except Interrupted as failure:
            raise StreamnbError(f"`{command}` was cut off ({failure}): run it again") from None
