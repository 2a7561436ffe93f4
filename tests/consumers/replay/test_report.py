"""The report, in a real browser."""

import os
import random
import shutil
from itertools import pairwise

import pytest

from streamnb import Engine
from streamnb.models import GaussianNB
from tests.consumers.replay.support import jsonl, replay, stream
from tests.models.test_history import payments


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report of these records, and fails if it needs anything but itself."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 900})
    page, complaints, path = context.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda r: r.url == path.as_uri() or complaints.append(r.url[:80]))

    def opened(records, *options, **details):
        summary = replay(jsonl(tmp_path / "log", records), "--report", path, *options, **details)
        page.goto(path.as_uri())
        return page, summary

    yield opened
    context.close()
    assert complaints == []


def test_it_shows_what_the_summary_says(report):
    page, summary = report([record | {"noise": n % 7} for n, record in enumerate(stream(2000))])
    assert page.locator(".tiles b").first.inner_text() == f"{summary['accuracy']:.1%}"
    cells = page.locator("#confusion td").all_inner_texts()
    assert cells == [f"{count:,}" for row in summary["confusion"]["counts"] for count in row]
    assert page.locator("#fields tr").last.inner_text().startswith("noise")
    assert page.get_by_text(summary["thresholds"][1]["option"]).is_visible()
    assert [chart.bounding_box()["height"] > 200 for chart in page.locator("svg").all()] == [
        True
    ] * 4


def test_a_field_that_was_only_memorised_is_not_important(report):
    records = [
        r | {"serial": f"s{n}", "note": f"it was {r['label'] * (n % 2)} today"}
        for n, r in enumerate(stream(600))
    ]
    page, _ = report(records, model="auto")
    evidence = dict(row.split() for row in page.locator("#fields tr").all_inner_texts())
    assert float(evidence.get("serial", 0)) == 0 < float(evidence["note"])
    assert "note" not in page.locator("#words .word").all_inner_texts()


@pytest.mark.parametrize("delay", [0, 20])
def test_a_mistake_is_explained_by_the_model_that_made_it(report, delay):
    records = stream(300)
    records[200] = {"x": 4.0, "y": 4.0, "label": "c0"}
    engine = Engine(GaussianNB())
    for record in records[: 200 - delay]:
        engine.process(record)
    share = engine.model.explain_one({"x": 4.0, "y": 4.0}, "c1", "c0").shares["x"]
    page, _ = report(records, *["--delay", delay] * bool(delay))
    assert f"x +{share:.3g}" in "".join(
        page.locator(".mistake", has_text="x: 4.0").all_inner_texts()
    )


def test_it_is_readable_with_77_classes(report):
    chance = random.Random(0)
    records = [
        {
            "text": f"about topic{chance.choice([c, c, c, c + 1])} now",
            "label": f"long_intent_name_{c}",
        }
        for c in chance.choices(range(77), k=2500)
    ]
    page, _ = report(records, model="multinomial")
    boxes = page.evaluate(
        """() => [...document.querySelectorAll('[aria-label="Confusion matrix"] [id^=ytick] text')]
        .map(label => label.getBoundingClientRect()).map(box => [box.top, box.height])"""
    )
    assert len(boxes) == 77
    assert min(height for _, height in boxes) >= 9
    assert all(below[0] - above[0] >= 0.85 * above[1] for above, below in pairwise(boxes))
    assert (
        page.locator("#words tr", has_text="name_40").locator(".word").first.inner_text()
        == "topic40"
    )
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("classes", [2, 12])
def test_record_text_stays_text(report, classes):
    markup = "</svg><u>$\\x{$ 한"
    records = [
        {"id": f"{markup}{n}", markup: r["x"], "y": r["y"], "label": markup + r["label"]}
        for n, r in enumerate(stream(400, classes))
    ]
    page, _ = report([*records, {markup: markup}])
    assert page.locator("u").count() == 0
    assert page.locator("svg text", has_text=markup).count() > 0
    assert markup in page.locator(".mistake").first.inner_text()


def test_a_replay_that_scored_nothing_says_so(report):
    page, _ = report([{"x": 1, "label": "a"}] * 3)
    assert page.get_by_text("nothing to chart").is_visible()


def test_it_leads_with_what_suits_the_stream(report):
    page, summary = report(stream(1500, classes=12), "--top", 1, "--min-confidence", 0.5)
    assert page.locator(".tiles div").first.inner_text().split("\n") == [
        f"{summary['top_3_accuracy']:.1%}",
        "top-3 accuracy",
    ]
    assert "--min-confidence 0.5" in page.locator("#answers td code").first.inner_text()
    rare = [r for n, r in enumerate(stream(4000)) if r["label"] == "c0" or n % 10 == 0]
    page, summary = report(rare, "--miss-cost", 50, "--false-alarm-cost", 1)
    assert "average precision of c1" in page.locator(".tiles div").first.inner_text()
    assert page.get_by_text(f"saves {summary['thresholds'][0]['saved']:,.2f}").is_visible()


def test_it_marks_a_change_and_shows_a_comparison(report):
    moved = [r | {"x": 1 - r["x"], "y": 1 - r["y"]} for r in stream(1500, spread=0.4, seed=1)]
    page, summary = report(stream(1500, spread=0.4) + moved, "--compare", "--half-life 50")
    assert f"After {summary['changes'][0]['at']:,}" in page.locator("#changes li").inner_text()
    assert page.locator("#comparison .better").count() == 3


def test_the_report_names_the_entities_and_what_their_history_said(report):
    records = [x | {"label": y} for x, y in payments(4000)]
    page, _ = report(records, model="auto")
    assert page.locator("#entities b").all_inner_texts() == ["card"]
    assert page.locator("#fields td").first.inner_text() == "amount, for this card"
