"""Models and explanations as HTML, for notebooks. Styles are inline, and suit dark themes too."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import Any

MOST_ROWS = 15
MOST_WORDS = 6
LONGEST_TEXT = 60
BAR_PIXELS = 160
FOR, AGAINST = "#3b7ddd", "#d97a0b"


def model_html(title: str, examples: int, description: dict[str, Any]) -> str:
    """From `Model.describe`."""
    classes = sorted(description["classes"].items(), key=lambda entry: -entry[1]["weight"])
    words = description.get("telling", {})
    rows = [
        [
            text(name),
            f"{figures['weight']:,.0f}",
            f"{figures['prior']:.1%}",
            terms_html(list(words.get(name, ()))[:MOST_WORDS]),
        ]
        for name, figures in classes
    ]
    heading = ["class", "weight", "prior", "most informative" * any(words.values())]
    fields = [
        [text(name), field_html(held)] for name, held in description.get("fields", {}).items()
    ]
    return (
        f"<div><p><b>{text(title)}</b> has learned {examples:,} records</p>"
        f"{table(heading, rows)}{table(['field', 'holds'], fields)}</div>"
    )


def terms_html(terms: list[str]) -> str:
    """A field is named once, before all its words."""
    by_field: dict[str, list[str]] = {}
    for term in terms:
        field, _, word = term.rpartition(": ")
        by_field.setdefault(field, []).append(text(word))
    return "; ".join(
        f"<i>{text(field)}:</i> " * bool(field) + ", ".join(words)
        for field, words in by_field.items()
    )


def field_html(held: dict[str, Any]) -> str:
    if isinstance(held.get("kinds"), list):
        return ", ".join(map(text, held["kinds"]))
    curves = [(name, each) for name, each in held.items() if isinstance(each, dict)]
    return ", ".join(
        f"{text(name)}: {curve['mean']:.4g} &plusmn; {curve['deviation']:.3g}"
        for name, curve in curves[:MOST_WORDS]
        if "mean" in curve
    )


def explanation_html(label: Any, versus: Any, prior: float, shares: dict[str, float]) -> str:
    if versus is None:
        return "<p>There is nothing to explain until the model knows two classes.</p>"
    terms = list(shares.items())
    if rest := terms[MOST_ROWS - 2 :]:
        terms[MOST_ROWS - 2 :] = [(f"({len(rest):,} more)", sum(share for _, share in rest))]
    terms.append(("(prior)", prior))
    longest = max((abs(share) for _, share in terms if share - share == 0), default=0) or 1
    rows = [
        [
            text(term),
            f"{share:+.2f}",
            f'<div style="text-align:right">{bar(-share / longest, AGAINST)}</div>',
            bar(share / longest, FOR),
        ]
        for term, share in terms
    ]
    heading = ["term", "log odds", f"for {text(versus)}", f"for {text(label)}"]
    return (
        f"<div><p><b>{text(label)}</b> against <b>{text(versus)}</b>: log odds of "
        f"{prior + sum(shares.values()):+.2f}</p>{table(heading, rows)}</div>"
    )


def table(heading: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    body = "".join(row("td", cells) for cells in rows[:MOST_ROWS])
    more = f"<p>and {len(rows) - MOST_ROWS:,} more</p>" * (len(rows) > MOST_ROWS)
    return f"<table><thead>{row('th', heading)}</thead><tbody>{body}</tbody></table>{more}"


def row(tag: str, cells: Iterable[str]) -> str:
    inner = "".join(
        f'<{tag} style="text-align:left;padding-right:1em">{cell}</{tag}>' for cell in cells
    )
    return f"<tr>{inner}</tr>"


def bar(length: float, colour: str) -> str:
    pixels = BAR_PIXELS * min(length, 1) if length > 0 else 0
    style = f"display:inline-block;height:0.8em;width:{pixels:.0f}px;background:{colour}"
    return f'<span style="{style}"></span>'


def text(value: Any) -> str:
    spelled = str(value).encode("utf-8", "backslashreplace").decode()
    shown = spelled if len(spelled) <= LONGEST_TEXT else f"{spelled[: LONGEST_TEXT - 1]}\u2026"
    # A notebook would typeset what stands between two dollar signs in one element.
    return escape(shown).replace("$", "<span>$</span>")
