"""Any record that the docs allow passes through every model, command and output."""

import json
import random

import pytest

from streamnb import Engine, load
from streamnb.models import MODELS
from tests.consumers.kafka.rig import Rig, choices
from tests.consumers.replay.support import jsonl, lines_of, run

RECORDS = 150
TEXTS = ["a", "B", " ", "1", "1.0", "NaN", "=1+1", "<b>$x^{$", "\0\x1b[2J", "é\u202e", "สวัสดี", "😀"]
NUMBERS = [0, 1, 2, 7.0, 0.5, 1e-300, 1e30, 2**53 + 1, 2**64, 10**30]
DATES = ["2024-01-31", "2024-01-31 08:30:00", "31-Jan-24", "01/02/2024", "9999-12-31T23:59:59Z"]
KINDS = {
    "number": lambda r: r.choice([r.random(), *NUMBERS]),
    "signed": lambda r: r.choice([r.gauss(0, 1), -0.0, -1e300, 1e308]),
    "boolean": lambda r: r.random() < 0.5,
    "missing": lambda r: r.choice([None, "", float("nan"), [], {}, [None]]),
    "word": lambda r: r.choice(TEXTS),
    "text": lambda r: " ".join(r.choices(TEXTS, k=r.choice([2, 9, 300]))),
    "date": lambda r: r.choice(DATES),
    "tags": lambda r: [*r.choices([*TEXTS, "", None], k=r.randrange(4)), "tag"],
    "vector": lambda r: [r.random() for _ in range(r.randrange(1, 4))],
    "list": lambda r: [any_value(r) for _ in range(2)],
    "object": lambda r: {r.choice(TEXTS): any_value(r)},
}
COUNTS = ["number", "boolean", "missing", "word", "text", "date", "tags", "vector"]
TAKES = {
    "auto": list(KINDS),
    "gaussian": ["number", "boolean", "missing", "vector"],
    "categorical": ["number", "signed", "boolean", "missing", "word", "text", "date", "vector"],
    "multinomial": COUNTS,
    "complement": COUNTS,
    "bernoulli": COUNTS,
}


def any_value(chance):
    return chance.choice(list(KINDS.values()))(chance)


def records_for(model, seed):
    """A field of each kind that the model takes, and one of all of them. A few hold any kind."""
    chance = random.Random(f"{model} {seed}")
    classes = [chance.choice([1, 1.0, True]), *chance.sample(TEXTS[5:], 1 + seed % 3)]
    records = []
    for number in range(RECORDS):
        record = {kind: KINDS[kind](chance) for kind in TAKES[model] if chance.random() < 0.9}
        record[TEXTS[seed % len(TEXTS)]] = KINDS[chance.choice(TAKES[model])](chance)
        if chance.random() < 0.1:
            record["any"] = any_value(chance)
        record["id"] = chance.choice([number, float(number), f"é{number}", number // 2, None])
        record["label"] = chance.choice([*classes, *classes, None])
        record["at"] = chance.choice([1_700_000_000 + number, "2023-11-14 22:13:20"])
        records.append(record)
        if chance.random() < 0.1:
            records.append({"id": number - 3, "label": chance.choice(classes), "at": record["at"]})
    return records


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", MODELS)
def test_the_engine_replay_inspect_and_the_worker_agree(tmp_path, model, seed):
    records = records_for(model, seed)
    engine = Engine(MODELS[model](), time="at", reasons=2)
    outcomes = [engine.process(record) for record in records]
    rejected = [r for r, o in zip(records, outcomes, strict=True) if o.status == "rejected"]
    assert all("any" in record for record in rejected)
    predictions = [o.prediction for o in outcomes if o.status == "predicted"]

    outputs = {name: tmp_path / name for name in ("save", "predictions", "rejects", "report")}
    if seed % 2:
        outputs["predictions"] = tmp_path / "predictions.csv"
    options = [f"--{name}={path}" for name, path in outputs.items()]
    options += ["--model", model, "--time", "at", "--reasons", 2]
    result = run("replay", jsonl(tmp_path / "log", records), *options)
    assert result.exit_code == 0, result.stderr
    assert "could not be worked out" not in result.stderr
    assert load(outputs["save"]).digest() == engine.digest()
    assert len(lines_of(outputs["rejects"])) == len(rejected)
    assert "Score over time" in outputs["report"].read_text("utf-8")

    assert engine.digest() in run("inspect", outputs["save"]).stdout
    assert json.loads(run("inspect", outputs["save"], "--json").stdout)["model"] == model

    rig = Rig(blueprint=choices(model, time="at", reasons=2))
    for record in records:
        rig.send(record)
    worker = rig.serve()
    assert [published["prediction"] for published in rig.predictions()] == predictions
    assert len(rig.dead_letters()) == len(rejected)
    assert worker.fold.engine.digest() == engine.digest()
