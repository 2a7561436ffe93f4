import enum
import os

from streamnb import GaussianNB, load, save


def test_a_save_clears_away_what_a_killed_one_left(tmp_path):
    old, recent, other = (tmp_path / n for n in (".m.0123abcd.tmp", ".m.0123abce.tmp", ".m.x.tmp"))
    for path in (old, recent, other):
        path.touch()
    for path in (old, other):
        os.utime(path, (0, 0))
    save(GaussianNB(), tmp_path / "m")
    assert [path.exists() for path in (old, recent, other)] == [False, True, True]


def test_a_label_from_a_string_enum_finds_its_class_again(tmp_path):
    spam = enum.StrEnum("Kind", ["SPAM"]).SPAM
    model = GaussianNB()
    model.learn_one({"v": 1}, spam)
    save(model, tmp_path / "m")
    assert load(tmp_path / "m").class_counts[spam] == 1
