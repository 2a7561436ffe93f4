"""The default model on each kind of record, through each interface, in µs of CPU time a record.

Each run starts from a new model, so a short stream shows what a call costs however little it does.
The commands run in this process, which leaves out the time to import them.
"""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import pandas as pd

from streamnb import Engine, NaiveBayes
from streamnb.consumers.cli import main
from streamnb.sklearn import Classifier

from .models import shapes
from .models.timing import figure
from .replay import FORMATS, write
from .tables import heading, row

STREAMS = {
    "Numbers": lambda count: shapes.numbers(12, 3, count),
    "Categories": lambda count: shapes.categories(12, 3, count),
    "Text": lambda count: shapes.texts(20_000, 15, 3, count),
    "Payments": shapes.payments,
}
COUNTS = (300, 50_000)
ROUNDS = 3


def command(*words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            main([str(word) for word in words])
        except SystemExit as ended:
            if ended.code:
                raise RuntimeError(f"{words} failed") from None


def one_by_one(rows):
    model = NaiveBayes()
    for x, y in rows:
        model.predict_proba_one(x)
        model.learn_one(x, y)


def processed(records, **settings):
    process = Engine(NaiveBayes(), **settings).process
    for record in records:
        process(record)


def interfaces(rows, folder):
    X, y = [x for x, _ in rows], [f"class {y}" for _, y in rows]
    frame, records = pd.DataFrame(X), [x | {"label": c} for x, c in zip(X, y, strict=True)]
    files = {name: folder / f"log.{suffix}" for name, suffix in FORMATS.items()}
    for path in files.values():
        write(path, iter(records))
    write(with_ids := folder / "ids.csv", ({"id": n} | each for n, each in enumerate(records)))
    saved, log = folder / "model.snb", files["CSV"]
    command("replay", log, "--save", saved)
    return {
        "`predict_proba_one`, `learn_one`": lambda: one_by_one(rows),
        "`predict_learn_many`, dicts": lambda: NaiveBayes().predict_learn_many(X, y),
        "`predict_learn_many`, a frame": lambda: NaiveBayes().predict_learn_many(frame, y),
        "scikit-learn's `fit`, `predict_proba`": lambda: (
            Classifier().fit(frame, y).predict_proba(frame)
        ),
        "`Engine.process`": lambda: processed(records),
        "With 3 reasons": lambda: processed(records, reasons=3),
        **{
            f"`replay`, {name}": lambda path=path: command("replay", path, "--json")
            for name, path in files.items()
        },
        "`replay`, labels 100 late": lambda: command("replay", with_ids, "--delay", 100, "--json"),
        "`predict`, CSV": lambda: command("predict", saved, log, "--output", folder / "out.csv"),
    }


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def report(count):
    times = {}
    for make in STREAMS.values():
        with tempfile.TemporaryDirectory() as folder:
            for name, work in interfaces(make(count), Path(folder)).items():
                best = min(seconds(work) for _ in range(ROUNDS))
                times.setdefault(name, []).append(figure(1e6 * best / count))
    heading(f"NaiveBayes on {count:,} records, µs each", "Interface", *STREAMS)
    for name, cells in times.items():
        row(name, *cells)


if __name__ == "__main__":
    for count in COUNTS:
        report(count)
