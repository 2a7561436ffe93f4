"""Steady probabilities, fields that matter together, drift, tails and padded text."""

import math
import random

import numpy as np
import pytest

from benchmarks.quality.changes import after_renaming, in_the_tail
from benchmarks.quality.chargebacks import forecasts
from benchmarks.quality.padding import costs
from benchmarks.quality.scoring import score
from benchmarks.quality.steadiness import applications, swing
from streamnb import BadInput, NaiveBayes
from streamnb.models import from_state
from streamnb.models.auto.markup import visible_text
from streamnb.models.auto.tuning import CONTEST_RECORDS, DEPTH, LEAF_CELLS, LEAVES, TREES
from tests.models.support import exactly, frozen, taught

seeded = pytest.mark.parametrize("seed", range(3))


def crossed(count, seed):
    """Neither `a` nor `b` says anything alone. `c` says a little."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        a, b = rng.gauss(0, 1), rng.choice("pq")
        y = (a > 0) ^ (b == "p")
        rows.append(({"a": a, "b": b, "c": rng.gauss(0.5 * y, 1), "d": rng.random()}, y))
    return rows


def messages(count, seed, classes=2):
    """Words of random letters, a fifth of which come from their class's own hundred."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(2000)]

    def text(y):
        own = words[100 * y : 100 * y + 100]
        return " ".join(rng.choice(own if rng.random() < 0.2 else words) for _ in range(12))

    return [({"text": text(y)}, y) for y in rng.choices(range(classes), k=count)]


def accuracy(model, rows):
    return np.mean(model.predict_many([x for x, _ in rows]) == np.array([y for _, y in rows]))


def forest_of(model):
    return model.to_state()["learned"]["generations"][0]["corrections"]["forest"]


@pytest.mark.parametrize(("how", "slack"), [("mixed", 0.1), ("weighted", 0.2), ("batched", 0.2)])
@seeded
def test_the_mean_probability_holds_still(how, slack, seed):
    lowest, highest = swing(applications(50_000, 0.15, seed), True, how, seed, moments=10)
    assert 1 - slack < lowest <= highest < 1 + slack


def test_a_change_is_followed_where_one_class_comes_in_long_runs_by_chance():
    gaps = []
    for seed in range(24):
        rng = np.random.default_rng(seed)
        y = (rng.random(4000) < 0.06).astype(int)
        X = rng.normal(0.2 * y[:, None], size=(4000, 6))
        rows = [(dict(enumerate(x)), c) for x, c in zip(X.tolist(), y.tolist(), strict=True)]
        old, new = after_renaming(rows, seed)
        gaps.append(new - old)
    assert max(gaps) < 0.1


@pytest.mark.parametrize("seed", [2, 3, 7])
def test_the_first_default_labels_bring_no_burst_of_false_alarms(seed):
    """For one whole wait, the only entities with any label are those with a fraud."""
    days = [[] for _ in range(33)]
    for day, claim, _ in forecasts(False, seed):
        if day == len(days):
            break
        days[day].append(claim)
    assert max(map(np.mean, days[15:])) < 0.03  # Frauds are 0.005.


def test_a_rare_class_is_claimed_as_often_as_it_comes():
    """With nothing to go by. Weights averaged by their own doubt claim it a tenth too often."""
    claimed = count = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(60_000, 4)), (rng.random(60_000) < 0.01).astype(int)
        model = NaiveBayes()
        model.learn_many(X[:10_000], y[:10_000])
        chances = model.predict_learn_many(X[10_000:], y[10_000:])
        claimed, count = claimed + chances[:, 1].sum(), count + y[10_000:].sum()
    assert claimed / count == pytest.approx(1, abs=0.05)


@seeded
@pytest.mark.parametrize("max_tokens", [3000, 100_000])
def test_what_is_cached_of_words_changes_no_result(seed, max_tokens):
    """Words give way, share a row of the cache, and outgrow it. A copy starts with none."""
    rows = [
        ({"text": f"{x['text']} {x['text'][:40].replace(' ', '')}"}, y)
        for x, y in messages(900, seed)
    ]
    model, copy = NaiveBayes(max_tokens=max_tokens), NaiveBayes(max_tokens=max_tokens)
    for start in range(0, len(rows), 30):
        taught(model, rows[start : start + 30])
        copy = taught(from_state(copy.to_state()), rows[start : start + 30])
    assert frozen(model) == frozen(copy)


@seeded
def test_trees_learn_fields_that_matter_only_together(seed):
    rows, held = crossed(3000, seed), crossed(1000, 99)
    assert accuracy(taught(NaiveBayes(), rows), held) > 0.95
    assert accuracy(taught(NaiveBayes(trees=0), rows), held) < 0.65


@pytest.mark.parametrize("trees", [-1, 101, 2.5, "many", None])
def test_a_bad_number_of_trees_is_refused(trees):
    with pytest.raises(BadInput, match="trees is"):
        NaiveBayes(trees=trees)


@seeded
def test_the_trees_are_explained_by_the_fields_that_they_need(seed):
    model = taught(NaiveBayes(), crossed(3000, seed))
    sizes = dict.fromkeys("abcd", 0.0)
    for x, _ in crossed(50, 99):
        why, chances = model.explain_one(x, True), model.predict_proba_one(x)
        assert why.log_odds == pytest.approx(math.log(chances[True] / chances[False]), abs=1e-9)
        for name, share in why.shares.items():
            sizes[name] += abs(share)
    assert min(sizes["a"], sizes["b"]) > 2 * max(sizes["c"], sizes["d"])


def test_token_weights_are_explained_by_word():
    rows = messages(1500, 0, classes=8)
    model, x = taught(NaiveBayes(), rows[1:]), rows[0][0]
    why, chances = model.explain_one(x), model.predict_proba_one(x)
    assert model.describe()["corrections"]["token weights"] > 0
    assert why.log_odds == exactly(math.log(chances[why.label] / chances[why.versus]))
    assert all(field == "text" and words in x["text"] for field, words in why.shares)


def test_full_trees_are_replaced_and_learn_a_new_corner():
    def noisy(count, seed, cornered):
        rng = random.Random(seed)
        points = [(rng.random(), rng.random()) for _ in range(count)]
        return [
            ({"a": a, "b": b}, (a + b > 1) ^ (rng.random() < 0.2) ^ (cornered and max(a, b) < 0.2))
            for a, b in points
        ]

    model = taught(NaiveBayes(), noisy(60_000, 0, False))
    leaves = forest_of(model)["trees"]["leaves"]
    assert leaves.min() < LEAVES == leaves.max()
    taught(model, noisy(30_000, 1, True))
    assert model.predict_one({"a": 0.1, "b": 0.1}) is True
    assert model.predict_one({"a": 0.4, "b": 0.3}) is False


def test_a_timestamp_grows_no_endless_branch():
    rng = random.Random(0)
    model = taught(NaiveBayes(trees=1), [({"at": i}, rng.random() < 0.5) for i in range(5000)])
    children = forest_of(model)["trees"]["nodes"][:, 0, 3].astype(int).tolist()
    depths = [0] * len(children)
    for node, child in enumerate(children):
        if child:
            depths[child] = depths[child + 1] = depths[node] + 1
    assert max(depths) == DEPTH


def test_trees_shrink_to_their_budget_as_classes_come():
    rng = random.Random(0)
    rows = [({"v": rng.random()}, i % 2 if i < 6000 else i % 600) for i in range(6600)]
    assert forest_of(taught(NaiveBayes(), rows[:6000]))["trees"]["leaves"].max() > 900
    model = taught(NaiveBayes(), rows)
    assert forest_of(model)["trees"]["leaves"].max() * TREES * 600 <= 2 * LEAF_CELLS
    assert frozen(from_state(model.to_state())) == frozen(model)


@pytest.mark.parametrize("stream", [crossed, messages, lambda n, seed: messages(n, seed, 12)])
@seeded
def test_it_recovers_when_every_class_is_renamed(stream, seed):
    recovered, new = after_renaming(stream(4000, seed), seed)
    assert recovered > new - 0.05


def test_a_lasting_change_replaces_the_old_model_but_not_its_counts():
    rows = messages(CONTEST_RECORDS + 3000, 0)
    before, after = rows[:2000], [(x, 1 - y) for x, y in rows[2000:-500]]
    model = taught(NaiveBayes(), before + after)
    assert len(model.to_state()["learned"]["generations"]) == 1
    assert model.describe()["fresh starts"] == 1
    assert model.class_counts.total() == len(before + after)
    model.unlearn_one(*before[0])
    x = after[0][0]
    chances = model.predict_proba_one(x)
    assert model.explain_one(x, True).log_odds == exactly(math.log(chances[True] / chances[False]))
    assert accuracy(model, rows[-500:]) < 0.15


@seeded
def test_a_spell_of_wrong_labels_does_not_cost_the_old_model(seed):
    rows = messages(9000, seed)
    wrong = [(x, 1 - y) for x, y in rows[3000:3200]]
    model = taught(NaiveBayes(), rows[:3000] + wrong + rows[3200:])
    assert model.describe()["fresh starts"] == 0


@seeded
def test_a_batch_of_one_wrong_label_starts_nothing_afresh(seed):
    model = taught(NaiveBayes(), crossed(3000, seed))
    taught(model, [(x, True) for x, _ in crossed(500, 99)])
    assert model.describe()["fresh starts"] == 0
    assert accuracy(model, crossed(1000, 98)) > 0.85


def test_it_learns_alike_after_a_save_in_a_batch_or_a_contest():
    texts = messages(2400, 0)
    rows = [
        (text | x, y ^ (i > 1500))
        for i, ((text, y), (x, _)) in enumerate(zip(texts, crossed(2400, 0), strict=True))
    ]
    rows[600:1000] = sorted(rows[600:1000], key=lambda row: row[1])
    model, waiting, contests = NaiveBayes(), 0, 0
    for start in range(0, len(rows), 100):
        model = from_state(taught(model, rows[start : start + 100]).to_state())
        generations = model.to_state()["learned"]["generations"]
        waiting += generations[0]["interleaver"]["waiting"].sum()
        contests += len(generations) - 1
    assert waiting > 0 < contests
    assert frozen(model) == frozen(taught(NaiveBayes(), rows))


def test_merged_parts_keep_the_trees_whatever_their_order_of_fields_and_classes():
    small = taught(NaiveBayes(), [({"d": 0.5, "c": 0.0}, "other"), ({"b": "p"}, True)])
    merged = small.merge(taught(NaiveBayes(), crossed(3000, 0)))
    assert all(merged.predict_one(x) is y for x, y in crossed(200, 1) if abs(x["a"]) > 0.2)
    assert frozen(from_state(merged.to_state())) == frozen(merged)


def test_an_unlearned_record_is_no_longer_kept():
    model = taught(NaiveBayes(), [*crossed(200, 0), ({"a": 123.456}, True)])
    assert 123.456 in forest_of(model)["latest"]["rows"]
    model.unlearn_one({"a": 123.456}, True)
    assert 123.456 not in forest_of(model)["latest"]["rows"]


@seeded
def test_labels_in_runs_leave_no_stale_favourite(seed):
    rng = random.Random(seed)
    rows = [({"v": rng.gauss(4 * y, 1)}, y) for y in (i // 40 % 2 for i in range(6000))]
    for half_life in (None, 500):
        assert score(NaiveBayes(half_life=half_life), rows, "frozen").accuracy > 0.95


@seeded
def test_a_rare_tail_may_decide_alone(seed):
    assert in_the_tail(seed, 30_000) > 0.9


@seeded
def test_padding_markup_and_repeats_cost_under_three_points(seed):
    assert max(costs(messages(3000, seed), seed, held_out=300)) < 3


@pytest.mark.parametrize(
    ("raw", "seen"),
    [
        ("<P>V<b>ia</b>gra</P><div>now</div>", "Viagra now"),
        ('<div style="DISPLAY: none">filler<p hidden>more</p></div>buy', "buy"),
        ("<script>let a = 1</script><!-- note --><br>caf&eacute;", "café"),
        ("<html hidden><body>unclosed <b>bold", "unclosed bold"),
        ("<style>p {}</style>", ""),
        ('<a href="HTTP://bank.example@evil.example:80/a">Log in</a>', "Log in evil.example"),
        ('<a href="#top">Up</a> <a href>and</a> <a href="//[">on</a>', "Up and on ["),
        ("<div>" * 100_000 + "deep", ""),
        ("if a < b and c > d", "if a < b and c > d"),
        ("Ann <a@example.org> <3", "Ann <a@example.org> <3"),
    ],
    ids=range(10),
)
def test_html_is_read_as_what_a_person_sees(raw, seen):
    assert visible_text(raw) == seen


def test_html_with_half_a_character_is_learned():
    model = taught(NaiveBayes(), [("<p>win \ud800 cash</p>", "spam"), ("some lunch", "ham")])
    assert model.predict_one("cash") == "spam"


def test_repeats_can_all_be_unlearned():
    rows = messages(300, 0)
    model = taught(NaiveBayes(), rows + [rows[0]] * 50)
    for _ in range(50):
        model.unlearn_one(*rows[0])
    totals = [
        m.core.term_counts.state()["counts"]["totals"] for m in (model, taught(NaiveBayes(), rows))
    ]
    assert totals[0] == pytest.approx(totals[1])


@seeded
def test_an_entity_that_is_found_in_a_sorted_file_favours_no_class(seed):
    rng = random.Random(seed)
    labels = [rng.random() < 0.3 for _ in range(3000)]
    rows = [({"card": f"c{rng.randrange(300)}", "v": rng.gauss(3 * y, 1)}, y) for y in labels]
    model = NaiveBayes()
    assert score(model, rows, "sorted", seed).accuracy > 0.85
    assert model.describe()["entities"] == ["card"]
