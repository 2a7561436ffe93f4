import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb import BernoulliNB, ComplementNB, MultinomialNB
from streamnb.text import Tokens, tokenize


@pytest.mark.parametrize(
    ("token", "spellings"),
    [
        ("free", ["free", "FREE", "ＦＲＥＥ", "fr\u200bee", "f\u00adree", "𝐅𝐑𝐄𝐄"]),
        ("café", ["café", "cafe\u0301", "CAFE\u200b\u0301"]),
        ("iyi", ["İyi", "iyi", "I\u0307yi"]),
        ("café", ["caf&#233;", "caf&#xE9;", "CAF&Eacute;", "cafe&#769;", "ca&shy;f&eacute;"]),
        ("kirmizi", ["kırmızı", "KIRMIZI", "Kırmızı"]),
        ("işik", ["ışık", "IŞIK", "I&#350;IK"]),
        ("ガス", ["ガス", "ｶﾞｽ"]),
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


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("สวัสดี", "สวัส วัสดี"),
        ("ดี ๑๒๓๔", "ดี ๑๒๓๔"),
        ("iPhoneราคา99", "iphone ราค าคา 99"),
        ("東京タワーです!", "東 京 タワー ワーで ーです !"),
        ("ສະບາຍ", "ສະບ ະບາ ບາຍ"),
        ("재미있는 영화였다ㅋㅋㅋㅋ", "재미있는 영화였다\u110f\u110f\u110f\u110f"),
    ],
)
def test_only_scripts_without_spaces_are_cut_into_triples(text, tokens):
    assert tokenize(text) == tokens.split()


def test_runs_can_be_left_whole():
    tokens = Tokens(whole_runs=True)
    tokens.split("iPhoneราคา ありがとう")
    assert [tokens.word(i) for i in range(tokens.count)] == ["iphoneราคา", "ありがとう"]


@pytest.mark.parametrize("make", [MultinomialNB, BernoulliNB, ComplementNB])
@pytest.mark.parametrize(
    "texts",
    [
        ("อาหารอร่อยมาก", "บริการแย่ที่สุด", "ขนมอร่อยดี", "ห้องแย่ที่สุดเลย"),
        ("とてもおいしいです", "まったくひどいよ", "おいしいパン", "ひどいサービス"),
    ],
)
def test_a_word_is_known_again_in_another_sentence(make, texts):
    model = make()
    model.learn_many(texts[:2], ["good", "bad"])
    assert model.predict_many(texts[2:]).tolist() == ["good", "bad"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("&pound;5 &#x1F389;", "£ 5 🎉"),
        ("a &lt;b&gt; &amp; it&#39;s&nbsp;", "a lt b gt amp it 39 s nbsp"),
        ("R&D x?a=1&copy=2 &notit; &#1;", "r d x ? a 1 copy 2 notit 1"),
        ("&#" + "9" * 5000 + ";", "9" * 5000),
    ],
    ids=["signs", "punctuation", "no references", "huge"],
)
def test_only_references_to_what_tokens_hold_are_read(text, tokens):
    assert tokenize(text) == tokens.split()


def test_a_long_run_of_marks_is_cut():
    (token,) = tokenize("q" + "\u0301\u0316" * 50_000)
    assert len(token) == 31


@given(st.text(st.characters(exclude_categories=[])))
def test_any_text_gives_tokens_that_survive_tokenising(text):
    tokens = tokenize(text)
    assert tokenize(" ".join(tokens)) == tokens
