"""An engine around a model that has learned already."""

import pandas as pd
import pytest

import streamnb
from streamnb import BadInput, Engine, GaussianNB


@pytest.fixture
def model():
    model = GaussianNB()
    model.learn_many([{"v": v} for v in (0, 2, 4, 6)], list("aabb"))
    return model


@pytest.mark.parametrize("setting", [{"default_label": "A"}, {"thresholds": {"A": 0.2}}])
def test_a_misspelt_class_is_refused(model, setting):
    with pytest.raises(BadInput, match="the model's class is 'a'"):
        Engine(model, **setting)
    with pytest.raises(BadInput, match="the model's class is 'a'"):
        Engine(model).configure(**setting)


def test_a_stored_engine_opens_whatever_classes_came_after_its_settings(tmp_path):
    engine = Engine(GaussianNB(), default_label="A", thresholds={"A": 0.2})
    engine.process({"v": 1, "label": "a"})
    streamnb.save(engine, tmp_path / "engine")
    loaded = streamnb.load(tmp_path / "engine")
    assert (loaded.settings, loaded.digest()) == (engine.settings, engine.digest())


def test_a_frames_row_is_processed_as_its_dict(model):
    frame = pd.DataFrame({"v": [1.0, 5.0], "label": ["a", "b"]})
    engine = Engine(model)
    assert engine.process(frame.iloc[0]).prediction == "a"
    assert engine.process(frame.iloc[1:]).prediction == "b"
    assert "a frame of 2 rows" in engine.process(frame).reason
    assert model.class_counts == {"a": 3, "b": 3}


def test_top_keeps_the_class_that_its_threshold_chose(model):
    outcome = Engine(model, thresholds={"b": 0.01}, top=1).process({"v": 2.5})
    assert (outcome.prediction, list(outcome.probabilities)) == ("b", ["a", "b"])
