"""The kinds of value that options take, beyond click's own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from streamnb.durations import seconds_in_duration
from streamnb.errors import BadInput, show

if TYPE_CHECKING:
    ParamType = click.ParamType[Any]
else:
    ParamType = click.ParamType


class Duration(ParamType):
    name = "duration"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        try:
            return seconds_in_duration(str(value))
        except BadInput as error:
            self.fail(str(error), param, ctx)


class Items(ParamType):
    """Names with commas between them, or a TOML list. For options with `multiple=True`."""

    name = "list"

    def split_envvar_value(self, rv: str) -> list[str]:
        return [rv]

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if isinstance(value, str):
            return [item.strip() for item in value.split(",") if item.strip()]
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            self.fail(f"{show(value)} is not a list of names", param, ctx)
        return value


class Pairs(Items):
    """`NAME=VALUE` items or a TOML table, as a list of pairs. `words` may stand alone."""

    def __init__(self, name: str, values: ParamType, words: tuple[str, ...] = ()) -> None:
        self.name = name
        self.values = values
        self.words = words

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if isinstance(value, str) and value.lower() in self.words:
            return [value.lower()]
        if isinstance(value, dict):
            pairs = list(dotted(value))
        else:
            pairs = []
            for item in super().convert(value, param, ctx):
                name, _, text = item.rpartition("=")
                if not name:
                    self.fail(f"{show(item)} is not of the form {self.name}", param, ctx)
                pairs.append((name.strip(), text.strip()))
        return [(name, self.values.convert(str(text), param, ctx)) for name, text in pairs]


def dotted(table: dict[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    """TOML reads `user.age = ...` as a table within a table."""
    pairs = []
    for name, value in table.items():
        nested = isinstance(value, dict)
        pairs += dotted(value, f"{prefix}{name}.") if nested else [(prefix + name, value)]
    return pairs
