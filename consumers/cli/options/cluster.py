"""What the commands that talk to Kafka share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from streamnb.errors import StreamnbError

from ...kafka.app import App
from ...kafka.clients import CLIENTS, connect, default_client
from ...kafka.clients.tuning import PATIENT
from ...kafka.port import Client, Interrupted, OutOfRange
from ...kafka.security import Properties
from .security import security_options

T = TypeVar("T")
Command = Callable[..., Any]


@dataclass(frozen=True)
class Cluster:
    servers: str
    client: str
    properties: Properties

    def connect(self, patient: bool = False) -> Client:
        """Patience suits a slow link. A worker turns to another broker once one falls silent."""
        settings = self.properties.for_client(self.client, self.servers)
        return connect(self.servers, self.client, PATIENT | settings if patient else settings)

    def ask(self, question: Callable[[Client], T]) -> T:
        """Run something that only reads, again if a worker pruned under it."""
        with closing(self.connect(patient=True)) as client:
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
        @click.option("--bootstrap-servers", metavar="HOST:PORT", help="Kafka's address.")
        @click.option(
            "--client",
            type=click.Choice(CLIENTS, case_sensitive=False),
            help="[default: confluent-kafka if it is installed]",
        )
        @security_options
        @functools.wraps(function)
        def gathered(
            bootstrap_servers: str | None, client: str | None, properties: Properties, **rest: Any
        ) -> Any:
            servers = bootstrap_servers or properties.servers
            if required and not servers:
                raise click.UsageError("Missing option '--bootstrap-servers'")
            cluster = Cluster(servers, client or default_client(), properties) if servers else None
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
