"""How often each thing has happened to an event or a label."""

from __future__ import annotations

COUNTS = (
    "labelled",
    "expired",
    "defaulted",
    "withheld",
    "corrected",
    "uncorrected",
    "repeated_labels",
    "repeated_events",
    "unmatched_labels",
    "unsampled",
    "forgotten",
    "refused",
)


class Counts:
    labelled: int  # events learned under a label that was sent
    expired: int  # events whose label did not come in time
    defaulted: int  # those of them that were learned as the default label
    withheld: int  # those that were not, since the labels had been broken
    corrected: int  # labels that replaced another
    uncorrected: int  # those of them where the model could not unlearn the first
    repeated_labels: int
    repeated_events: int
    unmatched_labels: int  # labels whose event did not come in time
    unsampled: int  # events and early labels that a full table did not keep
    forgotten: int  # labelled events that a full table dropped before their wait ended
    refused: int  # labels that were taken in, and that the model then would not learn

    def __init__(self, values: dict[str, int]) -> None:
        for name in COUNTS:
            setattr(self, name, values.get(name, 0))

    def to_dict(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in COUNTS}
