"""What a model says of itself."""

from streamnb import MultinomialNB, NaiveBayes


def test_a_model_names_what_it_learned_and_dropped():
    model = NaiveBayes(fields={"note": "ignored"})
    model.learn_one({"amount": 3, "note": "x"}, "a", w=5)
    model.learn_one({"amount": float("inf"), "land": "FR"}, "b")
    assert model.examples == 2
    assert sorted(model.field_names) == ["amount", "land"]
    assert model.dropped == {"unusable values": 1, "ends of long texts": 0}


def test_the_settings_are_a_copy():
    model = MultinomialNB(alpha=2, priors={"a": 0.5, "b": 0.5})
    model.settings["priors"].clear()
    assert MultinomialNB(**model.settings).priors == {"a": 0.5, "b": 0.5}
    assert model.field_names == []
