"""Spam from two Poisson counts: exclamation marks, and the word "free"."""

import numpy as np

from streamnb import GaussianNB


def accuracy(seed):
    is_spam = np.arange(200) % 2 == 0
    mails = np.random.default_rng(seed).poisson(np.where(is_spam[:, None], [4, 2.5], [1, 0.3]))
    model = GaussianNB()
    model.learn_many(mails, is_spam)
    return (model.predict_many(mails) == is_spam).mean()


print(f"accuracy {np.mean([accuracy(seed) for seed in range(200)]):.3f}")
