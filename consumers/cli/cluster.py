"""What the commands that work on an app in Kafka share."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import click

from streamnb import Engine
from streamnb.errors import StreamnbError

from ..kafka.app import App
from ..kafka.clients import CLIENTS, connect
from ..kafka.port import Client, Interrupted, OutOfRange
from .options import EngineOptions, build_engine

T = TypeVar("T")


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


def app_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options that name an app. The command gets `cluster` and `app`."""

    @click.option(
        "--bootstrap-servers", required=True, metavar="HOST:PORT", help="Kafka's address."
    )
    @click.option("--app", required=True, metavar="NAME", help="Names the group and its topics.")
    @click.option(
        "--client",
        type=click.Choice(CLIENTS, case_sensitive=False),
        help="[default: confluent-kafka if it is installed]",
    )
    @functools.wraps(function)
    def gathered(bootstrap_servers: str, app: str, client: str | None, **rest: Any) -> Any:
        return function(cluster=Cluster(bootstrap_servers, client), app=App(app), **rest)

    return gathered


@dataclass(frozen=True)
class Choices:
    """The worker's blueprint, from the command line."""

    options: EngineOptions

    def origin(self) -> str:
        if self.options.load is None:
            return ""
        with open(self.options.load, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def build(self) -> Engine:
        given, decisions = self.options.settings, self.options.decisions
        stored = {name: value for name, value in given.items() if name not in decisions}
        return build_engine(replace(self.options, settings=stored))

    def adopt(self, engine: Engine) -> str | None:
        engine.configure(**self.options.decisions)
        return self.options.difference(engine)
