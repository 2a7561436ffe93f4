"""Which fields and words the final model leans on, over a sample of each class's records."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from streamnb.engine.learner import name_of
from streamnb.errors import BadInput
from streamnb.models import Model

from ..evaluation.recorder import Seen

FIELDS = 15
WORDS = 8
# One wild record must not make a field look telling.
MOST_EVIDENCE = 10.0


class Telling(NamedTuple):
    fields: list[tuple[str, float]]  # mean log odds for the true class against its closest rival
    words: dict[str, list[str]]  # by class


def telling(model: Model, classes: list[Seen]) -> Telling:
    labels = {name_of(label): label for label in model.classes_}
    sampled = [seen for seen in classes if seen.name in labels and seen.sample]
    fields: dict[str, float] = defaultdict(float)
    words = {}
    for seen in sorted(sampled, key=lambda seen: seen.name):
        strength: dict[str, float] = defaultdict(float)
        uses: Counter[str] = Counter()
        for features in seen.sample:
            for term, share in shares_of(model, features, labels[seen.name]).items():
                field, word = split_term(term, features)
                if field is not None:
                    fields[field] += share / len(seen.sample) / len(sampled)
                if word is not None:
                    strength[word] += share
                    uses[word] += 1
        # The root keeps a common word that says little from outranking a rarer one that says much.
        ranked = sorted(
            (-total / math.sqrt(uses[word]), word)
            for word, total in strength.items()
            if total > 0 and uses[word] > 1
        )
        if ranked:
            words[seen.name] = [word for _, word in ranked[:WORDS]]
    return Telling(sorted(fields.items(), key=lambda entry: -entry[1])[:FIELDS], words)


def shares_of(model: Model, features: dict[Any, Any], label: Any) -> dict[Any, float]:
    try:
        shares = model.explain_one(features, label).shares
    except BadInput:
        return {}
    return {term: max(-MOST_EVIDENCE, min(share, MOST_EVIDENCE)) for term, share in shares.items()}


def split_term(term: Any, features: dict[Any, Any]) -> tuple[str | None, str | None]:
    """The field and the word that a term of an explanation stands for. Either may be missing."""
    if isinstance(term, tuple):
        return str(term[0]), str(term[-1])
    is_field = term in features and not (len(features) == 1 and isinstance(features[term], str))
    return (str(term), None) if is_field else (None, str(term))
