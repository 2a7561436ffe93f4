"""Tables that could be taken for something else."""

import pytest

from streamnb.consumers.replay.sources import Unreadable
from tests.consumers.replay.support import read, refusal, replay, run

MESSAGES = "kind,body,,,\nham,hello,,,\nham,hi,,,\nspam,win,box 12,dept 4,\nham,bye,,,\n"
RECORDS = [{"a": 0.5, "city": "New York", "label": "x"}, {"a": 2, "city": "Oslo", "label": "y"}]
WRITTEN = {
    "R, with commas": '"a","city","label"\n"1",0.5,"New York","x"\n"2",2,"Oslo","y"\n',
    "R, with named rows": '"a","city","label"\n"Ann",0.5,"New York","x"\n"Bo",2,"Oslo","y"\n',
    "R, as by default": '"a" "city" "label"\n"1" 0.5 "New York" "x"\n"2" 2 "Oslo" "y"\n',
    "R, with tabs": "a\tcity\tlabel\nAnn\t0.5\tNew York\tx\nBo\t2\tOslo\ty\n",
    "spaces": 'a city label\n0.5 "New York" x\n2 Oslo y\n',
    "aligned": '  a  city        label\n0.5  "New York"  x    \n  2  Oslo        y\n',
    "NumPy": '# a city label\n0.5 "New York" x\n2 Oslo y\n',
    "single quotes": "'a','city','label'\n0.5,'New York','x'\n2,'Oslo','y'\n",
    "single quotes where needed": "a,city,label\n0.5,'New York',x\n2,Oslo,y\n",
    "single quotes and spaces": "a city label\n0.5 'New York' x\n2 Oslo y\n",
    "Markdown": "| a | city | label |\n|--:|---|:--|\n| 0.5 | New York | x |\n| 2 | Oslo | y |\n",
    "details": "From:,a,b\nTo:,c,d\na,city,label\n0.5,New York,x\n2,Oslo,y\n",
    "names of groups": "Facts,,Truth\na,city,label\n0.5,New York,x\n2,Oslo,y\n",
    "a header of two lines": '"a\n",city,label\n0.5,New York,x\n2,Oslo,y\n',
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.txt"


def values(path, cells, name="v", **reading):
    text = f"{name},{'label' if name == 'v' else 'v'}\n" + "".join(f'"{c}",a\n' for c in cells)
    return [record.get(name) for record in read(path, text, **reading)]


@pytest.mark.parametrize("way", WRITTEN)
def test_it_reads_like_the_plain_table(path, way):
    assert read(path, WRITTEN[way]) == RECORDS


def test_a_fuller_row_further_down_is_not_the_header(path):
    records = read(path, MESSAGES, {"label": "kind"})
    assert [record["body"] for record in records] == ["hello", "hi", "win", "bye"]
    assert records[2]["column 4"] == "dept 4"


@pytest.mark.parametrize(
    "text", [MESSAGES, "kind,body\nham,a\nspam,b\nham,c\n", "kind,body,\nspam,a,b\nspam,c,d\n"]
)
def test_a_class_given_as_the_label_makes_no_row_the_header(path, text):
    path.write_text(text)
    assert "no field 'spam', only 'kind', 'body'" in refusal(path, "--label", "spam")


def test_details_as_wide_as_the_table_need_a_gap_or_an_option(path):
    table, records = "text,label\nhi,a\nho,b\n", [{"text": "hi", "label": "a"}]
    assert read(path, "Exported,today\n\n" + table)[:1] == records
    with pytest.raises(Unreadable, match="give --header-line 2"):
        read(path, "Exported,today\n" + table)
    assert read(path, header_line=2)[:1] == records


def test_an_unquoted_comma_in_every_row_is_not_taken_for_row_names(path):
    path.write_text("name,label\nSmith, Jo,a\nDoe, Al,b\n")
    assert "put quotes around" in refusal(path, model="auto")


def test_spaces_do_not_split_a_column_of_sentences(path):
    assert read(path, "label\nno way\nyes please\n") == [
        {"label": "no way"},
        {"label": "yes please"},
    ]
    path.write_text("text\nno way\nyes please\n")
    assert "only 'text'" in refusal(path)


def test_single_quotes_may_hold_separators_and_apostrophes(path):
    rows = ["'a, b'", "'it''s'", r"'it\'s, so'", "'say \"hi\"'", "plain"]
    records = read(path, "v,label\n" + "".join(f"{row},a\n" for row in rows))
    assert [r["v"] for r in records] == ["a, b", "it's", "it's, so", 'say "hi"', "plain"]
    rows = ["'tis the season", "the dogs'", "'twas", "'so'"]
    records = read(path, "v,label\n" + "".join(f"{row},a\n" for row in rows))
    assert [record["v"] for record in records] == rows


def test_single_quotes_within_double_ones_are_text(path):
    assert values(path, ["said,'no','never',ok", "plain"]) == ["said,'no','never',ok", "plain"]


@pytest.mark.parametrize("name", ["label", "v"])
def test_na_is_a_region_among_regions(path, name):
    regions = ["NA", "EMEA", "APAC", "LATAM"]
    assert values(path, regions, name) == regions
    assert values(path, ["NA", "SPAM", "HAM"], name) == [None, "SPAM", "HAM"]


def test_lists_of_codes_are_not_read_as_thousands(path):
    codes = ["787,939", "212", "305,786,954"]
    with pytest.raises(Unreadable, match=r"line 2: '787,939' .* give --text-columns 'v'"):
        values(path, codes)
    assert values(path, codes, text_columns=("v",)) == codes
    assert values(path, codes, decimal=".") == [787939, 212, 305786954]
    assert values(path, ["787,939", "12,500"]) == [787939, 12500]
    assert values(path, ["787,939", "250,000"]) == [787939, 250000]
    assert values(path, ["1,2", "3", "4", "1,2,5"]) == ["1,2", "3", "4", "1,2,5"]


def test_a_column_of_dates_has_one_order(path):
    assert values(path, ["31-Jan-24", "1-Feb-24"]) == ["2024-01-31", "2024-02-01"]
    with pytest.raises(Unreadable, match="give --date-format"):
        values(path, ["31/01/2024", "01/31/2024", "01/02/2024"], settings={"time": "v"})


def test_a_row_of_totals_is_no_record(path):
    assert len(read(path, "id,x,label\n1,2,1\n2,3,1\nTotal,5,2\n")) == 2
    assert len(read(path, "shop,x,label\nEsso,2,a\nTotal,3,1\nTotal,5,\n")) == 2


def test_all_that_is_passed_over_or_read_as_missing_is_counted(path):
    rows = ["Sales", "", "x,y,label", "kg,m,", "1,?,a", "", ",,", "# note", "x,y,label", "2,3,N/A"]
    path.write_text("\n".join([*rows, "4,5,", "-,6,b", "7,?,b"]))
    summary = replay(path)
    assert summary["passed_over"] == {
        "above the header": 2,
        "of units": 1,
        "empty": 2,
        "of comment": 1,
        "repeating the header": 1,
    }
    assert (summary["records"], summary["labelled"], summary["unlabelled"]) == (5, 3, 2)
    assert summary["read_as_missing"] == {"?": 2, "-": 1}
    assert summary["labels_read_as_missing"] == {"N/A": 1}
    said = run("replay", path).output
    for words in ("2 unlabelled", "2 above the header", "2 '?'", "line 3", "--missing ''"):
        assert words in said
