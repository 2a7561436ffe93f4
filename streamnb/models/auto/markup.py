"""HTML, read as the text that a person would see, and the hosts that its links lead to."""

from __future__ import annotations

import re

MAX_CHARACTERS = 1_000_000
MAX_TAGS = 5000  # Parsing takes time that grows with the square of their depth.

INLINE = "a b big code em font i mark s small span strong sub sup u wbr".split()  # noqa: SIM905
BLOCKS = (
    "blockquote body br center div h[1-6] head hr html img li meta p script style table td tr ul"
)
# Only a tag of HTML's own makes a text HTML: `a < b` and `Ann <ann@example.org>` stay as they are.
TAG = re.compile(rf"</?(?:{'|'.join(INLINE + BLOCKS.split())})(?:\s[^<>]*)?/?>", re.IGNORECASE)
HOST = re.compile(r"\s*(?:https?:)?//(?:[^/?#@]*@)?([^/?#:\s]+)", re.IGNORECASE)
HIDDEN = ", ".join(
    [
        "style, script, template, [hidden]",
        *[f'[style*="{rule}" i]' for rule in ("display:none", "display: none")],
        *[f'[style*="{rule}" i]' for rule in ("visibility:hidden", "visibility: hidden")],
    ]
)


def visible_text(text: str) -> str:
    """
    >>> visible_text("<style>p {color: red}</style><p>Ch<b>ea</b>p<br>pills &amp; more</p>")
    'Cheap pills & more'
    """
    if not TAG.search(text, 0, MAX_CHARACTERS):
        return text
    from selectolax.lexbor import LexborHTMLParser  # Most streams hold no HTML.

    page = LexborHTMLParser("<".join(text[:MAX_CHARACTERS].split("<", MAX_TAGS)[:MAX_TAGS]))
    for node in reversed(page.css(HIDDEN)):
        if node.tag != "html":
            node.decompose()
    targets = [link.attributes.get("href") or "" for link in page.css("a[href]")]
    hosts = dict.fromkeys(found[1] for found in map(HOST.match, targets) if found)
    page.unwrap_tags(INLINE, delete_empty=True)
    page.merge_text_nodes()
    return " ".join([*(page.root.text(separator=" ").split() if page.root else []), *hosts])
