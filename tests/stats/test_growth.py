"""A large table grows where it is, and loses nothing."""

import mmap

import numpy as np
import pytest

from streamnb.stats import arrays
from streamnb.stats.arrays import floats, grown, integers
from streamnb.stats.vocabulary import Vocabulary

ROWS = arrays.LARGE // 8
reserves = pytest.mark.skipif(not hasattr(mmap, "MAP_PRIVATE"), reason="it is copied there")


def filled(table):
    np.asarray(table).ravel()[:] = np.arange(np.asarray(table).size)
    return table


def assert_holds(table, size):
    cells = np.asarray(table).ravel()
    assert (cells[:size] == np.arange(size)).all()
    assert not cells[size:].any()


@reserves
def test_a_large_table_is_not_copied():
    old = filled(grown(integers(4, 3), ROWS))
    new = grown(old, 3 * ROWS)
    assert new.shape == (3 * ROWS, 3)
    assert np.shares_memory(np.asarray(old), np.asarray(new))
    assert_holds(new, 3 * ROWS)


@reserves
def test_a_table_outgrows_its_range_and_gives_it_back(monkeypatch):
    monkeypatch.setattr(arrays, "RESERVED", 0)
    table = filled(grown(floats(1), ROWS))
    first = np.asarray(table).ctypes.data
    table = grown(table, 5 * ROWS)
    assert_holds(table, ROWS)
    assert first not in arrays.reservations


def test_a_table_grows_where_no_range_can_be_had(monkeypatch):
    monkeypatch.setattr(arrays, "RESERVED", 2**62)
    assert_holds(grown(filled(floats(ROWS)), 2 * ROWS), ROWS)


def test_a_large_table_keeps_its_rows_when_it_widens():
    old = filled(grown(floats(1, 2), ROWS))
    new = np.asarray(grown(old, ROWS, 3))
    assert (new[:, :2] == np.asarray(old)).all()
    assert not new[:, 2:].any()


def test_a_vocabulary_finds_every_key_while_its_table_is_replaced():
    vocabulary, keys = Vocabulary(), range(1, 150_000)
    for key in keys:
        vocabulary.open(key, b"")
        assert vocabulary.find(key // 2 + 1) == key // 2
    assert [vocabulary.find(key) + 1 for key in keys] == list(keys)
