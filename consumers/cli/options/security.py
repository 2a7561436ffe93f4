"""The options that give client properties: TLS, SASL and tuning."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from ...kafka.security import Properties
from ...kafka.security.java import read_properties
from .kinds import Items, dotted


class Property(Items):
    """NAME=VALUE or a TOML table, as a list of pairs. A variable has one on each line."""

    def split_envvar_value(self, rv: str) -> list[str]:
        return [line for line in rv.splitlines() if line.strip()]

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if isinstance(value, dict):
            return [(name, str(text)) for name, text in dotted(value)]
        if isinstance(value, list):
            return [pair for item in value for pair in self.convert(item, param, ctx)]
        name, equals, text = value.partition("=")
        if not equals:
            self.fail("expected NAME=VALUE", param, ctx)  # not quoted: it may be a password
        return [(name, text)]


def security_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `properties`."""

    @click.option(
        "--client-config", metavar="FILE", help="A Kafka properties file, as for TLS and SASL."
    )
    @click.option(
        "-X",
        "--client-property",
        type=Property(),
        multiple=True,
        metavar="NAME=VALUE",
        help="A Kafka property, which wins over the file's.",
    )
    @functools.wraps(function)
    def gathered(client_config: str | None, client_property: Any, **rest: Any) -> Any:
        in_file = read_properties(client_config) if client_config else []
        properties = Properties([*in_file, *(pair for pairs in client_property for pair in pairs)])
        return function(properties=properties, **rest)

    return gathered
