"""The options that say how files are read, for `replay` and `predict`."""

from __future__ import annotations

import codecs
import dataclasses
import functools
from collections.abc import Callable, Collection
from typing import Any

import click
from msgspec.structs import replace

from streamnb import Engine
from streamnb.errors import BadInput, show

from ...replay.sources import FORMATS, ReadContext
from ...replay.sources.dates import EPOCH, ORDERS, SPREADSHEET
from .kinds import Items

DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}
DATE_WORDS = (*ORDERS, SPREADSHEET, EPOCH)


def parsed_by(parse: Callable[[str], Any]) -> dict[str, Any]:
    def callback(ctx: click.Context, param: click.Parameter, value: str | None) -> Any:
        try:
            return None if value is None else parse(value)
        except (ValueError, LookupError) as error:
            raise click.BadParameter(str(error)) from None

    return {"callback": callback}


def delimiter(text: str) -> str:
    character = DELIMITERS.get(text.lower(), text)
    if len(character) != 1 or character in '"\r\n':
        raise BadInput(f"{show(text)} is not a single character, tab or space")
    return character


def decimal(text: str) -> str:
    if text.lower() not in MARKS:
        raise BadInput(f"{show(text)} is neither point nor comma")
    return MARKS[text.lower()]


def date_format(text: str) -> str:
    if "%" not in text and text not in DATE_WORDS:
        raise BadInput(f"{show(text)} is not {', '.join(DATE_WORDS)} or a pattern like %d.%m.%Y")
    return text


def encoding(text: str) -> str:
    "".encode(text)  # Also refuses a codec that is not for text.
    return codecs.lookup(text).name


def names(text: str) -> tuple[str, ...]:
    """Unlike other lists, this keeps its empty items."""
    return tuple(name.strip() for name in text.split(","))


option = click.option
keep_option = option(
    "--keep",
    type=Items(),
    multiple=True,
    callback=lambda _, __, lists: tuple(dict.fromkeys(name for items in lists for name in items)),
    metavar="A,B",
    help="Copy these fields of each event into its prediction.",
)
max_rejected_option = option(
    "--max-rejected",
    type=click.FloatRange(0, 1),
    default=0.5,
    metavar="SHARE",
    show_default=True,
    help="Stop if more of the records than this are rejected.",
)
OPTIONS = [
    option("--format", type=click.Choice(FORMATS, False), help="[default: told from the content]"),
    option(
        "--encoding",
        metavar="NAME",
        **parsed_by(encoding),
        help="Such as cp1252 or utf-16. [default: utf-8]",
    ),
    option(
        "--delimiter",
        metavar="CHAR",
        **parsed_by(delimiter),
        help="CSV: what separates the values.",
    ),
    option("--sheet", metavar="NAME", help="Which sheet of a workbook to read."),
    option(
        "--header-line",
        type=click.IntRange(1, 1000),
        metavar="N",
        help="CSV: the line that names the columns.",
    ),
    option(
        "--columns",
        metavar="A,B",
        **parsed_by(names),
        help="CSV: the columns, where there is no header.",
    ),
    option(
        "--text-columns",
        metavar="A,B",
        **parsed_by(names),
        help="CSV: codes that only look like numbers.",
    ),
    option(
        "--missing",
        metavar="A,B",
        **parsed_by(names),
        help="CSV: the only spellings of a missing value.",
    ),
    option("--decimal", metavar="point|comma", **parsed_by(decimal), help="CSV: the decimal mark."),
    option(
        "--date-format",
        metavar="FORMAT",
        **parsed_by(date_format),
        help=f"CSV: {', '.join(DATE_WORDS)} or a strptime pattern.",
    ),
]


@dataclasses.dataclass(frozen=True)
class FileOptions:
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_line: int | None = None
    columns: tuple[str, ...] | None = None
    text_columns: tuple[str, ...] | None = None
    missing: tuple[str, ...] | None = None
    decimal: str | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        if self.header_line and self.columns:
            raise click.UsageError("give --header-line, or --columns where there is no header")

    def context(self, engine: Engine, keep: Collection[str] = ()) -> ReadContext:
        """How to read files for this engine. A field to keep is read even if it is ignored."""
        model, settings = engine.model, engine.settings
        fields = [*(model.settings.get("fields") or ()), *model.field_names, *keep]
        return ReadContext(
            settings=replace(settings, ignore=tuple(n for n in settings.ignore if n not in keep)),
            numbers_only=model.kind == "gaussian",
            knows_category=model.knows_category,
            known_fields=[name for name in fields if isinstance(name, str)],
            **{name: value for name, value in vars(self).items() if value is not None},
        )


def file_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options to a command, which gets them as one argument, `layout`."""

    @functools.wraps(function)
    def gathered(**arguments: Any) -> Any:
        own = {field.name: arguments.pop(field.name) for field in dataclasses.fields(FileOptions)}
        return function(layout=FileOptions(**own), **arguments)

    for add in reversed(OPTIONS):
        add(gathered)
    return gathered
