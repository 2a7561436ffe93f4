"""The options that say how --labels are read, for `replay` and `serve`. They are not stored."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from ...label_source import LabelSource


def label_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `label_source`."""

    @click.option("--label-id", metavar="FIELD", help="The event's id in --labels. [default: --id]")
    @click.option("--labels-mean", metavar="CLASS", help="Every record of --labels is this class.")
    @functools.wraps(function)
    def gathered(label_id: str | None, labels_mean: str | None, **rest: Any) -> Any:
        source = LabelSource(label_id or None, (labels_mean or "").strip() or None)
        return function(label_source=source, **rest)

    return gathered


def check_has_labels(source: LabelSource, has_labels: bool) -> None:
    if source != LabelSource() and not has_labels:
        raise click.UsageError("--label-id and --labels-mean need --labels, apart from the events")
