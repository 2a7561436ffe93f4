import click
import pytest
from click.testing import CliRunner

from streamnb import GaussianNB, save
from streamnb.consumers.cli import Commands
from streamnb.consumers.cli.options.config import configurable
from streamnb.consumers.cli.options.engine import (
    OPTIONS,
    EngineOptions,
    build_engine,
    engine_options,
    takes,
)
from streamnb.engine import Settings
from streamnb.models import DEFAULT_MODEL, MODELS
from tests.engine.streams import trained


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command that only builds an engine, beside the real ones."""
    monkeypatch.chdir(tmp_path)
    built = []

    @click.command("build")
    @engine_options
    def build(options):
        built.append(build_engine(options))

    class WithBuild(Commands):
        def list_commands(self, ctx):
            return ["build", "inspect"]

        def get_command(self, ctx, name):
            return configurable(build) if name == "build" else super().get_command(ctx, name)

    def run(*arguments, toml=None, **variables):
        if toml is not None:
            (tmp_path / "c.toml").write_text(toml, "utf-8-sig")
            arguments = (*arguments, "--config", "c.toml")
        result = CliRunner().invoke(
            WithBuild(), ["build", *arguments], env=variables, catch_exceptions=False
        )
        result.engine = built.pop() if built else None
        return result

    return run


def test_the_defaults_are_the_library_s(run):
    engine = run().engine
    assert (engine.model.kind, engine.settings) == (DEFAULT_MODEL, Settings())


def test_every_setting_has_an_option():
    settings = {name for model in MODELS.values() for name in model().core.settings}
    assert settings | set(Settings.__struct_fields__) <= set(OPTIONS)


def test_flags_variables_and_toml_say_the_same(run):
    flags = {
        "model": "Gaussian",
        "label": "is fraud",
        "id": "user.key",
        "label-wait": "1h 30m",
        "classes": "0, 1",
        "default-label": "0",
        "threshold": "1=0.25",
        "ignore": "first name,b",
        "priors": "0=0.9,1=0.1",
        "half-life": "500",
    }
    toml = """
        model = "gaussian"
        label = "is fraud"
        id = "user.key"
        id_from_key = true
        label-wait = 5400
        classes = [0, 1]
        default-label = 0
        threshold = {1 = 0.25}
        ignore = ["first name", "b"]
        half_life = 500
        [priors]
        0 = 0.9
        1 = 0.1
    """
    variables = {f"STREAMNB_{name.upper().replace('-', '_')}": flags[name] for name in flags}
    for result in [
        run("--id-from-key", *[f"--{name}={value}" for name, value in flags.items()]),
        run(STREAMNB_ID_FROM_KEY="true", **variables),
        run(toml=toml),
    ]:
        assert result.engine.model.core.settings == {
            "priors": {"0": 0.9, "1": 0.1},
            "half_life": 500,
        }
        assert result.engine.settings == Settings(
            label="is fraud",
            id="user.key",
            id_from_key=True,
            label_wait=5400,
            classes=("0", "1"),
            default_label="0",
            thresholds={"1": 0.25},
            ignore=("b", "first name"),
        )


def test_a_flag_beats_a_variable_which_beats_the_command_s_table_which_beats_the_rest(run):
    toml = "label='top'\nid='top'\ntime='top'\nweight='top'\njson=true\n"
    toml += "[build]\nlabel='own'\nid='own'\ntime='own'\n[inspect]\njson=false"
    variables = {"STREAMNB_LABEL": "variable", "STREAMNB_ID": "variable"}
    settings = run("--label", "flag", toml=toml, **variables).engine.settings
    roles = [settings.label, settings.id, settings.time, settings.weight]
    assert roles == ["flag", "variable", "own", "top"]


def test_lists_add_up_and_an_empty_id_turns_ids_off(run):
    settings = run("--ignore", "a", "--ignore", "b,c", "--id", "").engine.settings
    assert (settings.ignore, settings.id) == (("a", "b", "c"), None)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(
    ("flag", "setting", "text", "value"),
    [
        ("--alpha", "alpha", "0.5", 0.5),
        ("--smoothing", "smoothing", "dirichlet", "dirichlet"),
        ("--true-threshold", "true_threshold", "2", 2),
        ("--max-tokens", "max_tokens", "50000", 50000),
        ("--trees", "trees", "0", 0),
        ("--field", "fields", "zip=category", {"zip": "category"}),
        ("--priors", "priors", "uniform", "uniform"),
    ],
)
def test_a_model_takes_its_own_settings_and_refuses_the_others(
    run, kind, flag, setting, text, value
):
    result = run("--model", kind, flag, text)
    if takes(kind, setting):
        assert result.engine.model.core.settings[setting] == value
    else:
        assert result.exit_code == 1
        assert f"the {kind} model has no {flag}" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "toml", "message"),
    [
        (["--label-wait", "7 fortnights"], None, "not a duration"),
        (["--label-wait", "-1"], None, "more than 0"),
        (["--threshold", "0.5"], None, "CLASS=P"),
        (["--threshold", "a=50"], None, "--threshold"),
        (["--threshold", "a=nan"], None, "from 0 to 1"),
        (["--priors", "a=0.5,b=0.2"], None, "add up to 0.7"),
        (["--priors", "uniform", "--priors", "a=1"], None, "one or the other"),
        (["--model", "forest"], None, "gaussian"),
        (["--load", "none.snb"], None, "none.snb: No such file"),
        (["--config", "none.toml"], None, "none.toml"),
        ([], "lable = 'y'", "c.toml sets 'lable', which is not an option: did you mean label?"),
        ([], "[build]\njson = true", "not an option"),
        ([], "label = y", "c.toml is not TOML"),
        ([], "label = ['a']", "single value"),
        ([], "classes = {a = 1}", "not a list"),
        ([], "max-waiting = 1.5", "--max-waiting"),
    ],
)
def test_a_bad_option_gets_one_line(run, arguments, toml, message):
    result = run(*arguments, toml=toml)
    assert result.exit_code in (1, 2)
    assert len(result.stderr.splitlines()) == 1
    assert message in result.stderr


def test_load_takes_a_model_or_an_engine_with_its_settings(run):
    engine = trained(label="y", label_wait=60)
    save(engine, "engine")
    save(engine.model, "model")
    result = run("--load", "engine", "--model", "gaussian", "--label", "y", "--threshold", "a=0.1")
    assert result.engine.settings == Settings(label="y", label_wait=60, thresholds={"a": 0.1})
    assert (result.engine.digest(), result.stderr) == (engine.digest(), "")
    result = run("--load", "model", "--label", "z")
    assert (result.engine.digest(), result.stderr) == (engine.digest(), "")


def test_load_names_a_setting_that_differs(run):
    save(trained(), "engine")
    refused = run("--load", "engine", "--half-life", "9")
    assert refused.exit_code == 1
    assert "--half-life is not set in the stored state, but 9.0 was given" in refused.stderr
    changed = run("--load", "engine", "--label", "y")
    assert changed.engine.settings.label == "y"
    assert "--label is 'label' in the stored state, but 'y' was given" in changed.stderr
    assert "no class 'z'" in run("--load", "engine", "--threshold", "z=0.1").stderr
    misspelled = run("--load", "engine", "--threshold", "A=0.1")
    assert misspelled.exit_code == 1
    assert "the model's class is 'a'" in misspelled.stderr


def test_only_given_options_can_differ_from_a_stored_state():
    engine = trained(label="y", classes=["b", "a"])
    same = {"classes": ["b", "a"], "thresholds": {"a": 0.1}}
    assert EngineOptions(model=GaussianNB.kind, settings=same).difference(engine) is None
    assert "--model" in EngineOptions(model="other").difference(engine)
    assert "--label-wait" in EngineOptions(settings={"label_wait": 5}).difference(engine)
