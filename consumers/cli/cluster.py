"""What the commands that talk to Kafka share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, TypeVar

import click

from streamnb.errors import StreamnbError

from ..kafka.app import App
from ..kafka.clients import CLIENTS, connect
from ..kafka.port import Client, Interrupted, OutOfRange

T = TypeVar("T")
Command = Callable[..., Any]


@dataclass(frozen=True)
class Cluster:
    servers: str
    client: str | None = None
    settings: dict[str, Any] = field(default_factory=dict, repr=False)

    def connect(self) -> Client:
        return connect(self.servers, self.client, self.settings)

    def ask(self, question: Callable[[Client], T]) -> T:
        """Run something that only reads, again if a worker pruned under it."""
        with closing(self.connect()) as client:
            try:
                while True:
                    try:
                        return question(client)
                    except OutOfRange:
                        continue
            except Interrupted as failure:
                raise StreamnbError(
                    f"Kafka at {self.servers} did not answer ({failure}): check "
                    "--bootstrap-servers and the security settings, and try again"
                ) from None


def cluster_options(required: bool) -> Callable[[Command], Command]:
    """Adds the options that reach a cluster. The command gets `cluster`, or None without one."""

    def add(function: Command) -> Command:
        @click.option(
            "--bootstrap-servers", required=required, metavar="HOST:PORT", help="Kafka's address."
        )
        @click.option(
            "--client",
            type=click.Choice(CLIENTS, case_sensitive=False),
            help="[default: confluent-kafka if it is installed]",
        )
        @functools.wraps(function)
        def gathered(bootstrap_servers: str | None, client: str | None, **rest: Any) -> Any:
            cluster = None if bootstrap_servers is None else Cluster(bootstrap_servers, client)
            return function(cluster=cluster, **rest)

        return gathered

    return add


def app_options(function: Command) -> Command:
    """Adds the options that name an app. The command gets `cluster` and `app`."""

    @cluster_options(required=True)
    @click.option("--app", required=True, metavar="NAME", help="Names the group and its topics.")
    @functools.wraps(function)
    def gathered(app: str, **rest: Any) -> Any:
        return function(app=App(app), **rest)

    return gathered
