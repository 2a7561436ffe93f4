"""How an engine reads records, waits for labels and decides."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

import msgspec

from ..durations import seconds_in_duration
from ..errors import BadInput, show
from ..limits import MAX_LABEL_CHARACTERS
from ..stats.keys import plain
from .values import text_of

WEEK = 7 * 24 * 3600.0

# These change what is published, not what is learned, so they may differ from run to run.
DECISIONS = ("thresholds", "reasons", "top", "min_confidence")


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    label: str = "label"
    id: str | None = "id"
    time: str | None = None
    weight: str | None = None
    id_from_key: bool = False
    ignore: tuple[str, ...] = ()
    label_wait: float = WEEK
    default_label: str | None = None
    classes: tuple[str, ...] | None = None
    max_waiting: int | None = None
    thresholds: dict[str, float] = {}
    reasons: int = 0
    top: int = 0  # 0 publishes every class
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        roles = [self.label, self.id, self.time, self.weight, *self.ignore]
        for name in roles:
            if name is not None and roles.count(name) > 1:
                raise BadInput(
                    f"the field {show(name)} can be only one of label, id, time, weight and ignore"
                )
        if not self.label_wait > 0:
            raise BadInput(f"label_wait must be more than 0 seconds, got {self.label_wait}")
        for name, lowest in (("max_waiting", 1), ("reasons", 0), ("top", 0)):
            value = getattr(self, name)
            if value is not None and not lowest <= value < 2**31:
                raise BadInput(f"{name} must be from {lowest} to {2**31 - 1:,}, got {value}")
        if not 0 <= self.min_confidence <= 1:
            raise BadInput(f"min_confidence must be from 0 to 1, got {self.min_confidence}")
        for name, threshold in self.thresholds.items():
            if not 0 <= threshold <= 1:
                raise BadInput(
                    f"the threshold for {show(name)} must be from 0 to 1, got {threshold}"
                )
        if self.classes is not None:
            if len(self.classes) < 2:
                raise BadInput(f"classes must name two or more, got {show(list(self.classes))}")
            for name in (self.default_label, *self.thresholds):
                if name is not None and name not in self.classes:
                    raise BadInput(
                        f"{show(name)} has a threshold or is the default label, "
                        f"but is not among the classes {show(list(self.classes))}"
                    )


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """The settings with these changes, checked, and with every class as text."""
    values = msgspec.structs.asdict(settings) | {name: plain(changes[name]) for name in changes}
    if isinstance(values["label_wait"], timedelta):
        values["label_wait"] = values["label_wait"].total_seconds()
    elif isinstance(values["label_wait"], str):
        values["label_wait"] = seconds_in_duration(values["label_wait"])
    if values["default_label"] is not None:
        values["default_label"] = class_name(values["default_label"], "default_label")
    if values["classes"] is not None:
        names = {class_name(label, "classes") for label in several(values["classes"], "classes")}
        values["classes"] = sorted(names)
    values["ignore"] = sorted(set(several(values["ignore"], "ignore")), key=str)
    other_roles = [values["label"], values["time"], values["weight"], *values["ignore"]]
    if "id" not in changes and values["id"] in other_roles:
        values["id"] = None
    if isinstance(values["thresholds"], Mapping):
        values["thresholds"] = {
            class_name(label, "thresholds"): plain(threshold)
            for label, threshold in values["thresholds"].items()
        }
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise BadInput(f"bad engine setting: {error}") from None


def several(values: Any, setting: str) -> Iterable[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise BadInput(f"{setting} must be a list, got {show(values)}")
    return values


def class_name(label: Any, setting: str) -> str:
    name = text_of(label, setting, MAX_LABEL_CHARACTERS)
    if name is None:
        raise BadInput(f"{setting} cannot hold an empty class")
    return name
