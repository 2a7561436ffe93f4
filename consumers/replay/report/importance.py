"""Which fields and words the final model leans on, over a sample of each class's records."""

from __future__ import annotations

import copy
import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from streamnb import Engine
from streamnb.engine.learner import name_of
from streamnb.errors import BadInput

from ..evaluation.recorder import Seen

FIELDS = 15
WORDS = 8
BAGS_OF_WORDS = ("multinomial", "bernoulli", "complement")
# One wild record must not make a field look important.
MOST_EVIDENCE = 10.0


class Importance(NamedTuple):
    fields: list[tuple[str, float]]  # mean log odds for the true class against its closest rival
    words: dict[str, list[str]]  # by class
    entities: list[str]


def importance(engine: Engine, classes: list[Seen]) -> Importance:
    # The sample has neither the weights nor the ages that unlearning would then need.
    can_undo = engine.settings.weight is None and engine.model.half_life is None
    model = copy.deepcopy(engine.model)
    copied = Engine(model)
    labels = {name_of(label): label for label in model.classes_}
    sampled = [seen for seen in classes if seen.name in labels and seen.sample]
    fields: dict[str, float] = defaultdict(float)
    words = {}
    for seen in sorted(sampled, key=lambda seen: seen.name):
        strength: dict[str, float] = defaultdict(float)
        uses: Counter[str] = Counter()
        for features, context in seen.sample:
            shares = shares_of(copied, features, context, labels[seen.name], can_undo)
            for term, share in shares.items():
                field, word = split_term(term, features, model.kind)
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
    strongest = sorted(fields.items(), key=lambda entry: -entry[1])[:FIELDS]
    return Importance(strongest, words, engine.model.describe().get("entities", []))


def shares_of(
    engine: Engine, features: dict[Any, Any], context: bytes | None, label: Any, can_undo: bool
) -> dict[Any, float]:
    """Without the record itself, or a field that is unique to each would seem to tell the most."""
    try:
        if can_undo:
            engine.model.unlearn_one(features, label)
            try:
                shares = engine.explain_past(features, context, name_of(label)).shares
            finally:
                engine.model.learn_one(features, label)
        else:
            shares = engine.explain_past(features, context, name_of(label)).shares
    except BadInput:
        return shares_of(engine, features, context, label, False) if can_undo else {}
    return {term: max(-MOST_EVIDENCE, min(share, MOST_EVIDENCE)) for term, share in shares.items()}


def split_term(term: Any, features: dict[Any, Any], kind: str) -> tuple[str | None, str | None]:
    """The field and the word that a term of an explanation stands for. Either may be missing."""
    if isinstance(term, tuple):
        return str(term[0]), str(term[-1])
    is_word = kind in BAGS_OF_WORDS and not isinstance(features.get(term), (int, float))
    return (None, str(term)) if is_word else (str(term), None)
