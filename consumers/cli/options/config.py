"""Lets every option come from a STREAMNB_* variable or a TOML file, in that order after flags."""

from __future__ import annotations

import difflib
from typing import Any, BinaryIO

import click

from streamnb.errors import BadInput, show

from .kinds import Items


def configurable(command: click.Command) -> click.Command:
    """Gives the command `--config`, and each of its options a variable named after the flag."""
    if "config" not in options_of(command):
        command.params.append(
            click.Option(
                ["--config"],
                type=click.File("rb"),
                is_eager=True,
                expose_value=False,
                callback=read_config,
                help="A TOML file of options. Each can also be a variable: STREAMNB_CONFIG.",
            )
        )
        for name, option in options_of(command).items():
            option.envvar = option.envvar or f"STREAMNB_{name.replace('-', '_').upper()}"
    return command


def options_of(command: click.Command) -> dict[str, click.Option]:
    return {
        flag[2:]: option
        for option in command.params
        for flag in option.opts
        if isinstance(option, click.Option) and flag.startswith("--")
    }


def read_config(ctx: click.Context, _: click.Parameter, file: BinaryIO | None) -> None:
    """Top-level keys serve every command that has them. A table such as [serve] serves one."""
    if file is None:
        return
    import tomllib

    try:
        shared = tomllib.loads(file.read().decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file.name} is not TOML: {error}") from None
    root = ctx.find_root().command
    assert isinstance(root, click.Group)
    tables = {
        name: shared.pop(name)
        for name in root.list_commands(ctx)
        if isinstance(shared.get(name), dict)
    }
    own = tables.get(ctx.info_name or "", {})
    options = options_of(ctx.command)
    ctx.default_map = {}
    for key, value in [*shared.items(), *own.items()]:
        flag = key.replace("_", "-")
        if flag in options:
            ctx.default_map[str(options[flag].name)] = as_typed(options[flag], value, file.name)
            continue
        known = list(options) if key in own else every_flag(root, ctx)
        if flag not in known:
            close = difflib.get_close_matches(flag, known, 1)
            fix = f"did you mean {close[0]}?" if close else f"see `{ctx.command_path} --help`"
            raise BadInput(f"{file.name} sets {show(key)}, which is not an option: {fix}")


def every_flag(root: click.Group, ctx: click.Context) -> list[str]:
    commands = [root.get_command(ctx, name) for name in root.list_commands(ctx)]
    return [flag for command in commands if command for flag in options_of(command)]


def as_typed(option: click.Option, value: Any, source: str) -> Any:
    """A TOML value as it would be typed, so that it meets the same checks."""
    if isinstance(option.type, Items):
        return [spelled(value)]
    if option.multiple and isinstance(value, dict):
        return [f"{key}={spelled(item)}" for key, item in value.items()]
    if option.multiple:
        return spelled(value if isinstance(value, list) else [value])
    if isinstance(value, (list, dict)):
        raise BadInput(f"{source} gives {option.opts[0]} {show(value)}: give a single value")
    return spelled(value)


def spelled(value: Any) -> Any:
    if isinstance(value, list):
        return [spelled(item) for item in value]
    if isinstance(value, dict):
        return {key: spelled(item) for key, item in value.items()}
    return str(value).lower() if isinstance(value, bool) else str(value)
