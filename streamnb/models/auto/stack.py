"""naive(c) = log share(c) + trust * Σ weight[view] * evidence[view, c]
score(c) = weight * naive(c) + Σ weight[correction] * correction(c)

The first line is Naive Bayes with learned weights. The second starts as the first, and comes to
believe the trees, and the weights of tokens and of pairs, as far as they have been right.
"""

from __future__ import annotations

import cython

from ...stats.arrays import State, floats
from .evidence import NO_FIELD, Evidence
from .example import Example
from .forest.forest import Forest
from .hashed_weights import HashedWeights
from .mixer import Mixer
from .tuning import (
    CLASS_SIZE_WEIGHT,
    CORRECTION_WEIGHT,
    FIRST_MIX,
    JOINT_SHARE,
    NAIVE_WEIGHT,
    PAIR_ROWS,
    PAIR_STEP,
    SECOND_MIX,
    TOKEN_ROWS,
    TOKEN_STEP,
    TRUST_COST,
    TRUST_RECORDS,
    Weighting,
)

if not cython.compiled:
    from math import exp, inf, log, sqrt

    NAIVE, CLASS_SIZE, TOKENS, PAIRS, FOREST = range(5)

CHANNELS = {
    "naive sum": NAIVE_WEIGHT,
    "class size": CLASS_SIZE_WEIGHT,
    "token weights": CORRECTION_WEIGHT,
    "pair weights": CORRECTION_WEIGHT,
    **dict.fromkeys(("leaf shares", "leaf errors", "leaf visits", "nearest"), CORRECTION_WEIGHT),
}
LEAST_PROBABILITY = 1e-4  # Of a class whose loss is measured.


class Stack:
    """After `score`, `corrections` holds the second line's terms, of which the trees' start at
    `tree_term`. `sums` is the score less the log share, so that given priors can take its place.
    """

    def __init__(self, channels: dict[str, Weighting], trees: int) -> None:
        self.views_mixer = Mixer(channels, FIRST_MIX)
        self.mixer = Mixer(CHANNELS, SECOND_MIX)
        self.corrections = Evidence()
        self.token_weights = HashedWeights(TOKEN_ROWS, TOKEN_STEP)
        self.pair_weights = HashedWeights(PAIR_ROWS, PAIR_STEP)
        self.forest = Forest(trees, FOREST)
        self.sums = self.probabilities = self.errors = self.naive_errors = floats(1)
        self.records, self.trust = 0.0, 1.0
        self.token_term = self.pair_term = self.tree_term = -1
        self.has_probabilities = False

    def reserve(self, fields: int, classes: int) -> None:
        self.views_mixer.reserve(fields, classes)
        self.mixer.reserve(0, classes)
        self.corrections.reserve(classes)
        self.token_weights.reserve(classes)
        self.pair_weights.reserve(classes)
        self.forest.reserve(fields, classes)
        if classes >= len(self.sums):
            self.sums, self.probabilities = floats(2 * classes), floats(2 * classes)
            self.errors, self.naive_errors = floats(2 * classes), floats(2 * classes)

    def score(self, example: Example, records: float) -> None:
        """A record of which no view says anything gets the prior, uncorrected."""
        evidence, corrections = example.evidence, self.corrections
        self.records, self.has_probabilities = records, False
        corrections.classes, corrections.count = evidence.classes, 0
        self.trust = self.naive_sum(evidence, True)
        corrections.open(NO_FIELD, NAIVE, 1.0)
        corrections.open(NO_FIELD, CLASS_SIZE, 1.0)
        for c in range(evidence.classes):
            corrections.table[c, NAIVE] = self.views_mixer.sums[c]
            corrections.table[c, CLASS_SIZE] = evidence.log_shares[c]
        self.token_term = self.token_weights.add_evidence(example.tokens, corrections, TOKENS)
        self.pair_term = self.pair_weights.add_evidence(example.pairs, corrections, PAIRS)
        self.tree_term = corrections.count
        self.forest.add_evidence(example, corrections)
        if evidence.count == 0:
            corrections.count, self.token_term, self.pair_term = 0, -1, -1
        self.mixer.mix(corrections, True)
        for c in range(evidence.classes):
            self.sums[c] = self.mixer.sums[c] - evidence.log_shares[c] if evidence.count else 0.0

    def naive_sum(self, evidence: Evidence, averaged: bool) -> float:
        """Leave the first line in the views' mixer. Returns the trust.

        Few records cannot support long odds. In a model that has seen many, trust is close to 1.
        """
        mixer = self.views_mixer
        mixer.mix(evidence, averaged)
        best = second = -inf
        for c in range(evidence.classes):
            second = max(second, min(best, mixer.sums[c]))
            best = max(best, mixer.sums[c])
        lead = best - second if evidence.classes > 1 else 0.0
        trust = 1 / sqrt(1 + TRUST_COST * lead * lead / (self.records + TRUST_RECORDS))
        for c in range(evidence.classes):
            mixer.sums[c] = evidence.log_shares[c] + trust * mixer.sums[c]
        return trust

    def find_probabilities(self) -> None:
        """By the classes' true shares, or training would learn to cancel given priors."""
        if not self.has_probabilities:
            for c in range(self.corrections.classes):
                self.probabilities[c] = self.sums[c] + self.corrections.table[c, CLASS_SIZE]
            softmax(self.probabilities, self.probabilities, self.corrections.classes)
            self.has_probabilities = True

    def loss(self, c: int) -> float:
        self.find_probabilities()
        return -log(max(self.probabilities[c], LEAST_PROBABILITY))

    def train(self, example: Example, c: int, is_fair: bool) -> None:
        """After `score`. The weights learn only from a fair test, and the trees from any record."""
        self.find_probabilities()
        self.forest.learn(example, c, self.probabilities)
        if is_fair:
            self.step(example, c, example.weight)

    def open_class(self, example: Example, fields: int) -> None:
        """After `score`, for the first record of a class, which only the trees can learn from."""
        c = example.evidence.classes
        self.find_probabilities()
        self.probabilities[c] = 0.0
        self.forest.reserve(fields, c + 1)
        self.forest.trees.walk(example.inputs)
        self.forest.learn(example, c, self.probabilities)

    def untrain(self, example: Example, c: int, was_fair: bool) -> None:
        self.forest.unlearn(example, c)
        if was_fair:
            self.score(example, self.records)  # Or the record would be its own nearest.
            self.step(example, c, -example.weight)

    def step(self, example: Example, truth: int, weight: float) -> None:
        """Each mix steps from its own weights as they stand, not from their averages."""
        evidence, errors, naive_errors = example.evidence, self.errors, self.naive_errors
        if evidence.count == 0:
            return
        self.naive_sum(evidence, False)
        self.mixer.mix(self.corrections, False)
        softmax(self.views_mixer.sums, naive_errors, evidence.classes)
        softmax(self.mixer.sums, errors, evidence.classes)
        # The weights wander. Averaged by their own doubt, they would claim a rare class too often,
        # and by that of their averages too seldom, in the same proportion.
        self.find_probabilities()
        doubt = sqrt(doubt_of(errors, evidence.classes))
        doubt *= sqrt(doubt_of(self.probabilities, evidence.classes))
        for c in range(evidence.classes):
            errors[c] = weight * (errors[c] - (c == truth))
            naive_errors[c] = weight * (naive_errors[c] - (c == truth))
            naive_errors[c] += JOINT_SHARE * (errors[c] - naive_errors[c])
        self.views_mixer.train(evidence, naive_errors, weight * doubt)
        self.mixer.train(self.corrections, errors, weight * doubt)
        self.token_weights.train(example.tokens, errors, evidence.classes, -errors[truth])
        if example.pairs.count > 0:
            self.step_pairs(example, truth, weight)

    def step_pairs(self, example: Example, truth: int, weight: float) -> None:
        """On the error of the naive sum with the pairs in full, whatever their weight in the mix.

        Where that is near 0, nothing else would stop the common pairs from drifting without end.
        """
        corrections, errors, term = self.corrections, self.errors, self.pair_term
        for c in range(corrections.classes):
            errors[c] = corrections.table[c, NAIVE]
            if term >= 0:
                errors[c] += corrections.scales[term] * corrections.table[c, term]
        softmax(errors, errors, corrections.classes)
        for c in range(corrections.classes):
            errors[c] = weight * (errors[c] - (c == truth))
        self.pair_weights.train(example.pairs, errors, corrections.classes, -errors[truth])

    def scale(self) -> float:
        """What the views' sum counts for in the score."""
        return self.trust * self.mixer.weights[NAIVE] if self.corrections.count > 0 else 0.0

    def prior_share(self, chosen: int, rival: int) -> float:
        if self.corrections.count == 0:
            return 0.0
        gap = self.corrections.table[chosen, CLASS_SIZE] - self.corrections.table[rival, CLASS_SIZE]
        return (self.mixer.weights[NAIVE] + self.mixer.weights[CLASS_SIZE] - 1) * gap

    def token_share(self, token: int, chosen: int, rival: int) -> float:
        return self.mixer.weights[self.token_term] * self.token_weights.gap(token, chosen, rival)

    def pair_share(self, pair: int, chosen: int, rival: int) -> float:
        return self.mixer.weights[self.pair_term] * self.pair_weights.gap(pair, chosen, rival)

    def tree_gap(self, example: Example, chosen: int, rival: int) -> float:
        corrections = self.corrections
        corrections.count = self.tree_term
        self.forest.add_evidence(example, corrections)
        gap = 0.0
        for term in range(self.tree_term, corrections.count):
            difference = corrections.table[chosen, term] - corrections.table[rival, term]
            gap += self.mixer.weights[term] * difference
        return gap

    def tree_shares(self, example: Example, chosen: int, rival: int) -> dict[int, float]:
        """Each field gets what the trees' verdict loses without it.

        Fields that act together overlap, so the rest is shared out in proportion to those.
        """
        if self.corrections.count <= self.tree_term:
            return {}
        without = {}
        for i in range(example.size):
            f = example.given[i]
            value, example.inputs[f] = example.inputs[f], float("nan")
            without[f] = self.tree_gap(example, chosen, rival)
            example.inputs[f] = value
        whole = self.tree_gap(example, chosen, rival)
        losses = {f: whole - gap for f, gap in without.items()}
        rest, size = whole - sum(losses.values()), sum(map(abs, losses.values()))
        if size == 0:
            return dict.fromkeys(losses, whole / len(losses)) if whole != 0 else {}
        return {f: loss + rest * abs(loss) / size for f, loss in losses.items() if loss != 0}

    def forget_field(self, f: int) -> None:
        self.views_mixer.reset(f)
        self.forest.forget_field(f)

    def drop_class(self, c: int) -> None:
        self.token_weights.drop_class(c)
        self.pair_weights.drop_class(c)
        self.forest.drop_class(c)

    def merge(self, other: Stack, fields: list[int], classes: list[int], share: float) -> None:
        """Trees cannot be added up, so those of the model that saw more records are kept."""
        self.views_mixer.merge(other.views_mixer, -1, -1, share)
        self.mixer.merge(other.mixer, -1, -1, share)
        self.token_weights.merge(other.token_weights, classes, share)
        self.pair_weights.merge(other.pair_weights, classes, share)
        if other.forest.records > self.forest.records:
            self.forest.adopt(other.forest, fields, classes)

    def state(self) -> State:
        return {
            "weights": self.mixer.state(),
            "tokens": self.token_weights.state(),
            "pairs": self.pair_weights.state(),
            "forest": self.forest.state(),
        }

    def restore(self, state: State) -> None:
        self.mixer.restore(state["weights"])
        if "tokens" in state:
            self.token_weights.restore(state["tokens"])
        if "pairs" in state:
            self.pair_weights.restore(state["pairs"])
        if "forest" in state:
            self.forest.restore(state["forest"])


def doubt_of(probabilities: memoryview[float], classes: int) -> float:
    """The chance of a mistake. Never 0, so that times a weight it has the weight's sign."""
    doubt = 1 + 1e-9
    for c in range(classes):
        doubt -= probabilities[c] * probabilities[c]
    return doubt


@cython.boundscheck(False)
def softmax(scores: memoryview[float], probabilities: memoryview[float], classes: int) -> None:
    best, total = -inf, 0.0
    for c in range(classes):
        best = max(best, scores[c])
    for c in range(classes):
        gap = scores[c] - best
        probabilities[c] = 1.0 if gap == 0 else exp(gap) if gap > -20 else 0.0
        total += probabilities[c]
    for c in range(classes):
        probabilities[c] /= total
