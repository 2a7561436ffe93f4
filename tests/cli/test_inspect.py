import json

import pytest
from click.testing import CliRunner

from streamnb import Engine, save
from streamnb.consumers.cli import main
from streamnb.models import MODELS
from tests.engine.streams import examples


def inspect(subject, folder, *flags):
    save(subject, folder / "saved")
    result = CliRunner().invoke(main, ["inspect", str(folder / "saved"), *flags])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("kind", MODELS)
def test_json_and_text_tell_what_was_saved(kind, tmp_path):
    engine = Engine(MODELS[kind]())
    for x, label in examples(kind, 100):
        engine.process(x | {"label": label})
    facts = json.loads(inspect(engine.model, tmp_path, "--json"))
    assert (facts["model"], facts["examples"], facts["digest"]) == (kind, 100, engine.digest())
    assert facts.keys() >= engine.model.describe().keys()
    assert "engine" not in facts

    engine.process({"id": 1})
    assert json.loads(inspect(engine, tmp_path, "--json"))["engine"]["waiting"] == 1
    lines = [line.split() for line in inspect(engine, tmp_path).splitlines()]
    assert ["digest", engine.digest()] in lines
    assert ["waiting", "1"] in lines
    assert ["a", f"{engine.model.class_counts['a']:.0f}"] in [line[:2] for line in lines]


@pytest.mark.parametrize("kind", MODELS)
def test_an_empty_model_can_be_inspected(kind, tmp_path):
    assert ["examples", "0"] in map(str.split, inspect(MODELS[kind](), tmp_path).splitlines())


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_users_text_is_inert(kind, flags, tmp_path):
    model, hostile = MODELS[kind](), "\x1b[2J\x9b\u202e\ud800\rx\nfake line"
    for n in range(6):
        model.learn_one({hostile: n + 1}, hostile if n % 2 else "b")
    lines = inspect(model, tmp_path, *flags).split("\n")
    assert all(line.isprintable() and not line.startswith("fake") for line in lines)
    assert "[2J" in "".join(lines)


@pytest.mark.parametrize("kind", MODELS)
def test_a_wide_model_still_gives_a_short_text(kind, tmp_path):
    model = MODELS[kind]()
    for n in range(120):
        model.learn_one({f"f{j}": (n + j) % 7 for j in range(100)}, n % 60)
    lines = inspect(model, tmp_path).splitlines()
    assert len(lines) < 400
    assert any("more (--json shows all)" in line for line in lines)
