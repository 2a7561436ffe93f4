import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb.stats.hashing import key_of
from streamnb.stats.moments import Moments
from streamnb.stats.vocabulary import Vocabulary, spelled

samples = st.lists(st.tuples(st.integers(-999, 999), st.sampled_from([0.5, 1, 3])), min_size=1)


def moments_of(pairs):
    moments = Moments()
    moments.reserve(1, 1)
    for value, weight in pairs:
        moments.add(0, 0, weight, value, 0)
    return moments


def assert_describes(moments, pairs):
    values, weights = np.array(pairs).T
    mean = np.average(values, weights=weights)
    variance = np.average((values - mean) ** 2, weights=weights)
    assert moments.state()["means"][0, 0] == pytest.approx(mean, abs=1e-6)
    assert moments.variance(0, 0) == pytest.approx(variance, abs=1e-6)


@given(samples, samples)
def test_moments_update_merge_and_remove(first, second):
    moments = moments_of(first)
    assert_describes(moments, first)
    moments.merge(moments_of(second), [0], [0], 1.0)
    assert_describes(moments, first + second)
    for value, weight in second:
        moments.remove(0, 0, value, weight)
    assert_describes(moments, first)


def test_a_vocabulary_finds_every_token_while_it_grows():
    vocabulary = Vocabulary()
    names = [name for i in range(3000) for name in (i, f"w{i}")]
    for slot, name in enumerate(names):
        assert vocabulary.find(key_of(name, 0)) == -1
        assert vocabulary.open(key_of(name, 0), spelled(name)) == slot
        assert vocabulary.find(key_of(names[slot // 2], 0)) == slot // 2
    assert [vocabulary.name(vocabulary.find(key_of(name, 0))) for name in names] == names


def test_different_values_get_different_keys():
    values = [0, 1, -1, 2**62, 2**64, 1.5, "", "1", "1.5", b"1", (), (1,), ("1",), ((1,),), (1, 2)]
    values += [(2, 1), ("a", "b"), ("ab",), "ab", "\0", "\0\0", None, "None"]
    assert len({key_of(value, seed) for value in values for seed in (0, 2**40)}) == 2 * len(values)
