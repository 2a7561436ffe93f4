"""Which partitions of labels are not being read. While there is one, no event expires.

Workers say so in the journal, so that all of them hold and resume at the same entry.
"""

from streamnb.engine import Settings

from ..config import Config
from ..port import Partition
from ..state.fold import Fold
from .intake import Intake

Marks = dict[Partition, bool]


def omits_labels(config: Config, settings: Settings) -> bool:
    """Whether every event would be learned as the default label."""
    return settings.default_label is not None and config.learn and not config.labels


def own_marks(intake: Intake, fold: Fold) -> Marks:
    """A partition is unread from when it is blocked until it has caught up again."""
    marks = dict.fromkeys(intake.blocked.keys() - fold.unread, True)
    for partition in (fold.unread & intake.progress.keys()) - intake.blocked.keys():
        if intake.progress[partition].offset >= intake.ends.get(partition, 0):
            marks[partition] = False
    return marks


def ownerless_marks(config: Config, intake: Intake, fold: Fold, omits: bool) -> Marks:
    """For the partitions that no worker may have been given."""
    if not config.learn:
        return {}
    unread = {(topic, 0) for topic in intake.absent}
    unread |= {p for p in fold.progress if p[0] in intake.absent}
    if omits:
        unread |= {p for p in fold.progress if p[0] not in config.inputs} or {("--labels", 0)}
    gone = fold.unread - unread - intake.ends.keys()
    return dict.fromkeys(unread - fold.unread, True) | dict.fromkeys(gone, False)
