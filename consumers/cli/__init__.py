"""The `streamnb` command. Each subcommand is the `command` of its module in `commands`."""

from __future__ import annotations

import difflib
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NoReturn

import click

import streamnb

from .help import COMMAND_GROUPS, with_groups, write_commands
from .options.config import configurable
from .terminal import inert, warn

COMMANDS = [name for names in COMMAND_GROUPS.values() for name in names]


class Commands(click.Group):
    """Imports a command only when it is asked for, and turns each failure into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            close = difflib.get_close_matches(cmd_name, COMMANDS, 1)
            if close and not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?")
            return None
        return with_groups(configurable(imported(cmd_name).command))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_commands(self, ctx, formatter)

    def main(self, args: Sequence[str] | None = None, **extra: Any) -> NoReturn:  # type: ignore[override]
        extra["standalone_mode"] = False
        try:
            status: object = super().main(args, **extra)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            status = error.exit_code
        except click.UsageError as error:
            path = error.ctx.command_path if error.ctx else "streamnb"
            fail(f"{error.format_message().rstrip('.')} (see `{path} --help`)", error.exit_code)
        except click.ClickException as error:
            fail(error.format_message(), error.exit_code)
        except click.Abort:
            fail("interrupted", 130)
        except streamnb.StreamnbError as error:
            fail(str(error))
        except OSError as error:
            place = "" if error.filename is None else f"{error.filename}: "
            fail(f"{place}{error.strerror or error}")
        except ModuleNotFoundError as error:  # the Docker image leaves the largest packages out
            fail(f"this needs the package {error.name}, which is not installed")
        except MemoryError:
            fail("out of memory: give the process more, or set --max-waiting")
        sys.exit(status if isinstance(status, int) else 0)


def imported(command: str) -> ModuleType:
    """Its module. Most of a short run is this import, so the first one is made cheap."""
    name = f"{__name__}.commands.{command}"
    if "numpy" in sys.modules:
        return importlib.import_module(name)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No command uses them, and they spin.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own clears huge pages.
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()  # What was imported is no garbage.
        gc.enable()


def fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"Error: {inert(' '.join(map(str.strip, message.splitlines())))}", err=True)
    sys.exit(status)


def show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        build = "compiled" if streamnb.COMPILED else "interpreted"
        click.echo(f"streamnb {version('streamnb')} ({build})")
        ctx.exit()


@click.group(
    "streamnb",
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=show_version,
    help="Show the version, and whether it is compiled.",
)
def main() -> None:
    """A Naive Bayes classifier that learns while it serves."""
    if not streamnb.COMPILED:
        warn("running interpreted, which is far slower: install a C compiler, then reinstall")
