"""The options for a worker's logs, metrics and health."""

from __future__ import annotations

import errno
import functools
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import click

from streamnb.errors import StreamnbError, show

from ...kafka.monitoring.logs import logging_to_stderr
from ...kafka.monitoring.status import Status

log = logging.getLogger(__name__)

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 9464
ADDRESS = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]:|(?P<host>[a-z0-9_.-]*):)?(?P<port>[0-9]{1,5})")


@dataclass(frozen=True)
class Monitoring:
    address: str | None
    log_level: str
    log_format: str

    @contextmanager
    def watching(self, app: str, instance: str | None = None) -> Iterator[Status]:
        """Logs and serves metrics meanwhile. Yields the status for the worker to fill in."""
        status, as_json = Status(), self.log_format == "json"
        context = {"app": app} | ({"instance": instance} if instance else {})
        with logging_to_stderr(self.log_level, as_json, context):
            try:
                with self.serving(status):
                    yield status
            except Exception as error:
                if not as_json:
                    raise
                log.error("%s", error, exc_info=not isinstance(error, StreamnbError | OSError))
                raise click.exceptions.Exit(1) from None

    def serving(self, status: Status) -> AbstractContextManager[None]:
        if self.address == "off":
            return nullcontext()
        from ...kafka.monitoring.server import Server

        found = ADDRESS.fullmatch(self.address or str(DEFAULT_PORT))
        assert found
        host, port = found["v6"] or found["host"] or LOOPBACK, int(found["port"])
        try:
            return Server(host, port, status).running()
        except OSError as error:
            if self.address is None and error.errno == errno.EADDRINUSE:
                return Server(host, 0, status).running()  # a second worker on this machine
            raise StreamnbError(
                f"cannot listen on {host}:{port} ({error.strerror}): change --metrics-address"
            ) from None


def checked_address(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    address = None if given is None else given.strip().lower()
    if address not in (None, "off"):
        found = ADDRESS.fullmatch(address or "")
        if not found or int(found["port"]) > 65535:
            raise click.BadParameter(f"{show(given)} is not like 9464, 0.0.0.0:9464 or off")
    return address


def monitoring_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `monitoring`."""

    @click.option(
        "--metrics-address",
        metavar="[HOST:]PORT|off",
        callback=checked_address,
        help=f"Serves /metrics, /healthz and /readyz. [default: {LOOPBACK}:{DEFAULT_PORT}]",
    )
    @click.option(
        "--log-level",
        type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
        default="info",
        help="debug adds the Kafka client's own log. [default: info]",
    )
    @click.option(
        "--log-format",
        type=click.Choice(["text", "json"], case_sensitive=False),
        default="text",
        help="[default: text]",
    )
    @functools.wraps(function)
    def gathered(metrics_address: str | None, log_level: str, log_format: str, **rest: Any) -> Any:
        return function(monitoring=Monitoring(metrics_address, log_level, log_format), **rest)

    return gathered
