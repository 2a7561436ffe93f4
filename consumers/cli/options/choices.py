"""A worker's model and settings, as the command line gives them."""

import hashlib
import logging
from dataclasses import dataclass, replace

from streamnb import Engine, snapshot
from streamnb.engine import Settings, Store
from streamnb.engine.handover import check_classes, classes_of
from streamnb.engine.settings import changed
from streamnb.errors import BadInput, show

from ...kafka.input.beginning import in_extra
from ...kafka.state.journal import Progress
from .engine import EngineOptions, build_engine, named_classes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choices:
    """A `config.Blueprint`."""

    options: EngineOptions
    labels_mean: str | None = None

    def origin(self) -> str:
        if self.options.load is None:
            return ""
        with open(self.options.load, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def build(self, store: Store | None = None) -> Engine:
        given, decisions = self.options.settings, self.options.decisions
        stored = {name: value for name, value in given.items() if name not in decisions}
        return build_engine(replace(self.options, settings=stored), store)

    def read_until(self) -> list[Progress]:
        if self.options.load is None:
            return []
        with open(self.options.load, "rb") as file:
            return in_extra(snapshot.read_head(file, self.options.load)["extra"])

    def adopt(self, engine: Engine) -> None:
        engine.configure(**self.options.decisions)

    def difference(self, engine: Engine, former: list[Settings]) -> str | None:
        """An option that `configure` has since overruled must not stop a restart."""
        named = named_classes(self.options) | {"--labels-mean": [self.labels_mean]}
        unknown, known = check_classes(engine.model, named), classes_of(engine.model)
        for name in unknown if len(known) > 1 else ():
            log.warning("the model has no class %s yet, only %s", show(name), show(known))
        given = self.options.settings
        outdated = {
            name: value
            for name, value in given.items()
            if any(_has(earlier, name, value) for earlier in former)
        }
        for difference in replace(self.options, settings=outdated).record_differences(engine):
            log.warning("%s. It was changed in the app, so the stored value holds", difference)
        current = {name: value for name, value in given.items() if name not in outdated}
        return replace(self.options, settings=current).difference(engine)


def _has(settings: Settings, name: str, value: object) -> bool:
    try:
        return bool(getattr(changed(settings, {name: value}), name) == getattr(settings, name))
    except BadInput:
        return False
