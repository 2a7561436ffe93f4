import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb.text import tokenize


@pytest.mark.parametrize(
    ("token", "spellings"),
    [
        ("free", ["free", "FREE", "ＦＲＥＥ", "fr\u200bee", "f\u00adree", "𝐅𝐑𝐄𝐄"]),
        ("café", ["café", "cafe\u0301", "CAFE\u200b\u0301"]),
        ("iyi", ["İyi", "iyi", "I\u0307yi"]),
        ("हिन्दी", ["हिन्दी"]),
        ("strasse", ["Straße", "STRASSE"]),
        ("영화", ["영화", "\u110b\u1167\u11bc\u1112\u116a"]),
    ],
)
def test_spellings_of_one_word(token, spellings):
    assert [tokenize(spelling) for spelling in spellings] == [[token]] * len(spellings)


def test_signs_are_tokens():
    assert tokenize("win £5!!! 🎉, ok?") == ["win", "£", "5", "!", "!", "!", "🎉", "ok", "?"]
    assert tokenize("❤️ 免费") == ["❤", "免", "费"]


def test_a_long_run_of_marks_is_cut():
    (token,) = tokenize("q" + "\u0301\u0316" * 50_000)
    assert len(token) == 31


@given(st.text(st.characters(exclude_categories=[])))
def test_any_text_gives_tokens_that_survive_tokenising(text):
    tokens = tokenize(text)
    assert tokenize(" ".join(tokens)) == tokens
