"""Three KRaft nodes, each a broker and a controller, with Kafka's own timeouts."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from .local import LocalBroker

REPLICATED = {
    "offsets.topic.replication.factor": "3",
    "offsets.topic.num.partitions": "6",
    "transaction.state.log.replication.factor": "3",
    "transaction.state.log.min.isr": "2",
    "transaction.state.log.num.partitions": "6",
    # A broker that comes back soon leads again, so that the next fault finds it at work.
    "leader.imbalance.check.interval.seconds": "5",
}


class ThreeBrokers:
    """A context manager. `nodes` has each broker under its id."""

    def __init__(self, properties: Mapping[str, str] | None = None) -> None:
        shared = {**REPLICATED, **(properties or {})}
        self.nodes = {id: LocalBroker({**shared, "node.id": str(id)}) for id in (1, 2, 3)}
        self.address = ",".join(node.address for node in self.nodes.values())
        voters = ",".join(f"{id}@{node.addresses['CONTROLLER']}" for id, node in self.nodes.items())
        for node in self.nodes.values():
            node.properties["controller.quorum.voters"] = voters

    def __enter__(self) -> "ThreeBrokers":
        with ExitStack() as running:
            with ThreadPoolExecutor() as pool:  # none is up before it has a quorum
                list(pool.map(running.enter_context, self.nodes.values()))
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
