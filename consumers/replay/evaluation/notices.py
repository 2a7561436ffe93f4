"""Signs that a score is better, or worse, than the model would earn live."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from streamnb.errors import show

from ..sources.cells import plain_number
from ..sources.dates import ISO, is_date, is_serial
from .recorder import Recorder

MOST_OF_A_KIND = 3
# A field gives the label away if it tells this share of the sample's labels by itself.
TELLS = 0.995
STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
NUMBER_AS_TEXT = re.compile(
    r"[-+]?\W?(0|[1-9][\d,]*)(\.\d+)?([eE][-+]?\d+)?( ?[%\xb0]\w?| \w{1,6})?"
)


def notices_on(recorder: Recorder, ignored: set[str]) -> Iterator[str]:
    """`ignored` names the fields that the model leaves out."""
    for first, second in alike([seen.name for seen in recorder.classes])[:MOST_OF_A_KIND]:
        yield (
            f"the labels {show(first)} and {show(second)} are two classes: "
            "if they mean the same, spell them alike"
        )
    sampled = [seen.sample for seen in recorder.classes if len(seen.sample) >= 10]
    columns: dict[Any, list[tuple[Any, int]]] = defaultdict(list)
    for label, sample in enumerate(sampled):
        for features, _ in sample:
            for name, value in features.items():
                if name not in ignored:
                    columns[name].append((tuple(value) if type(value) is list else value, label))
    sizes = [len(sample) for sample in sampled]
    leaks = [name for name, pairs in columns.items() if gives_away(pairs, sizes)]
    for name in leaks[:MOST_OF_A_KIND]:
        yield (
            f"the field {show(name)} gives the label away: if it is not known before the label "
            f"is, the score is too good. Leave it out with --ignore {show(name)}"
        )
    doubts = (doubt_about(name, [value for value, _ in pairs]) for name, pairs in columns.items())
    yield from [doubt for doubt in doubts if doubt][:MOST_OF_A_KIND]


def order_notices(recorder: Recorder, figures: dict[str, Any], is_by_time: bool) -> Iterator[str]:
    if recorder.censoring is not None:
        return  # The default label comes a whole wait after the others, whatever the order.
    counts = [seen.labels for seen in recorder.classes if seen.labels]
    if len(counts) == 1:
        name = next(seen.name for seen in recorder.classes if seen.labels)
        if figures["scored"] == 0:
            yield (
                f"every label is {show(name)}, and a prediction needs two classes: if only that "
                "outcome is ever reported, name the other with --default-label"
            )
        return
    if not counts:
        return
    shuffled = recorder.labels - sum(count * count for count in counts) / recorder.labels
    changes = max(recorder.changes, 1)
    how_often = f"the label changes {changes:,} time{'s' * (changes > 1)} in {recorder.labels:,}"
    if changes <= len(counts) and changes < 0.2 * shuffled and not is_by_time:
        yield (
            f"the records seem to be sorted by class ({how_often}): unless they happened in this "
            "order, the score says little about a live stream. Put them in order of time, or "
            "shuffle them"
        )
    elif changes < 0.02 * shuffled:
        if 2 * recorder.late < recorder.labels:
            yield (
                f"the labels come in long runs ({how_often}), so each prediction gains from the "
                "label just before it: if live labels come later than the next record, give --delay"
            )
    elif figures["scored"] >= 100 and 2 * recorder.late < recorder.labels:
        baselines = figures["baselines"]
        if baselines["last_label"] > max(figures["accuracy"], baselines["majority"] + 0.02):
            yield (
                "repeating the last label beats the model, because labels come in runs: try "
                "--half-life, and --delay if live labels come later than the next record"
            )


def gives_away(pairs: list[tuple[Any, int]], sizes: list[int]) -> bool:
    """Whether each sampled record's label is that of the others with its value, or one near it."""
    total = sum(sizes)
    allowed = min((1 - TELLS) * total, 0.05 * (total - max(sizes)))
    if len(sizes) < 2 or total < 40:
        return False
    present = Counter(label for _, label in pairs)
    lacking = [size - present[label] for label, size in enumerate(sizes)]
    allowed -= sum(lacking) - max(lacking)
    if allowed < 0:
        return False
    if len(pairs) - max(present.values()) <= allowed:
        return True  # Merely having the field tells.
    # The commonest label of each value comes last, and so stays.
    usual = {value: (label, n) for (value, label), n in reversed(Counter(pairs).most_common())}
    counts = [count for _, count in usual.values()]
    allowed -= len(pairs) - sum(counts)
    if allowed < 0 or counts.count(1) <= allowed:
        return allowed >= 0
    if not {str, tuple}.isdisjoint(map(type, usual)):
        return False
    labels = [usual[value][0] for value in sorted(usual)]
    steps = sum(map(operator.ne, labels, labels[1:]))
    return (steps - len(present) + 1) / 2 <= allowed


def doubt_about(name: Any, values: list[Any]) -> str | None:
    """Names a likely slip in how a field is written."""
    if holds_odd_dates(str(name), values[:: 1 + len(values) // 20]):
        return (
            f"the field {show(name)} seems to hold dates, such as {show(values[0])}, which the "
            "model takes as they are spelled: if they say when a record happened, give --time"
        )
    texts = [value for value in values if isinstance(value, str) and not is_plain(value)]
    if not texts:
        return None
    if 2 * len(texts) < sum(isinstance(value, (int, float)) for value in values):
        return f"the field {show(name)} holds numbers, but also the text {show(texts[0])}"
    distinct = list(dict.fromkeys(texts))
    if len(distinct) > 20 and all(map(NUMBER_AS_TEXT.fullmatch, distinct)):
        if len(set(map(len, distinct))) > 1:  # Codes are all of one length.
            return (
                f"the field {show(name)} holds numbers as text, such as {show(texts[0])}, and "
                "they count as categories: if they are amounts, write them as plain numbers"
            )
    elif 4 * len(distinct) < len(texts):
        for first, second in alike(distinct):
            return f"in the field {show(name)}, {show(first)} and {show(second)} are two values"
    return None


def holds_odd_dates(name: str, values: list[Any]) -> bool:
    """Dates in any spelling but ISO 8601, or a spreadsheet's counts of days under a date's name."""
    texts = list(map(str, values))
    if re.search(r"date|day", name, re.IGNORECASE) and all(map(is_serial, texts)):
        return True
    return not ISO.match(texts[0]) and all(map(is_date, texts))


def is_plain(text: str) -> bool:
    """Whether the default model reads it as a number, or as missing."""
    return not text or plain_number(text, ".", False) is not None


def alike(words: list[str]) -> list[tuple[str, str]]:
    """Pairs that differ only in case, width, spaces, quotes, dashes, or a last . or .00."""
    first: dict[str, str] = {}
    pairs = []
    for word in words:
        bare = unicodedata.normalize("NFKC", word).translate(STRAIGHT).casefold().strip()
        bare = re.sub(r"(?<=\d)\.0+$", "", bare).rstrip(".")
        # Single letters are often codes, where case counts.
        if (len(bare) > 1 or bare.isdigit()) and first.setdefault(bare, word) != word:
            pairs.append((first[bare], word))
    return pairs
