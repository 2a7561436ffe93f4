"""A worker's model and settings, as the command line gives them."""

import hashlib
from dataclasses import dataclass, replace

from streamnb import Engine

from .options import EngineOptions, build_engine, check_classes, named_classes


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

    def build(self) -> Engine:
        given, decisions = self.options.settings, self.options.decisions
        stored = {name: value for name, value in given.items() if name not in decisions}
        return build_engine(replace(self.options, settings=stored))

    def adopt(self, engine: Engine) -> str | None:
        check_classes(engine, named_classes(self.options) | {"--labels-mean": [self.labels_mean]})
        engine.configure(**self.options.decisions)
        return self.options.difference(engine)
