import csv

import polars
import pytest

from veracity.formats.pairs import has_pairs, read_labelled_pairs, read_pairs
from veracity.records.errors import InputError
from veracity.records.rows import Failure
from veracity.records.summaries import Pair

SOURCE, GOOD, BAD = "The mill has two floors.", "It has two floors.", "It has nine floors."


@pytest.fixture
def table(tmp_path):
    def write(*rows, name="pairs.csv", **style):
        with (tmp_path / name).open("w", newline="") as stream:
            csv.writer(stream, **style).writerows(rows)
        return tmp_path / name

    return write


def test_a_table_as_a_spreadsheet_saves_it(table):
    path = table(["Our export"], [], ["ID", "Article", "Summary", "Label"], ["07", SOURCE, GOOD, "x"], delimiter=";")
    assert list(read_pairs(path)) == [Pair("07", SOURCE, GOOD)]


def test_rows_frames_and_tuples_are_read_alike_and_not_trimmed():
    expected = [Pair("1", SOURCE, f" {GOOD}")]
    rows = [{"document": SOURCE, "summary": f" {GOOD}"}]
    for given in (rows, polars.DataFrame(rows), [(SOURCE, f" {GOOD}")], iter(expected)):
        assert list(read_pairs(given)) == expected
    assert list(read_pairs([{"a": SOURCE, "b": f" {GOOD}"}], {"source": "a", "summary": "b"})) == expected
    assert list(read_pairs([])) == []


def test_a_bad_row_fails_alone_with_its_cause():
    rows = [(" ", GOOD), (SOURCE, None), ("https://a.example/mill", GOOD), ("mill.pdf", GOOD), 7, (SOURCE, GOOD)]
    *failures, pair = read_pairs(rows)
    causes = ["source is empty", "summary is empty", "link", "file's name", "found 7"]
    assert all(cause in failure.failure for cause, failure in zip(causes, failures, strict=True))
    assert pair == Pair("6", SOURCE, GOOD)


@pytest.mark.parametrize("site", ["The Merrowby Courier", "courier.example", "https://courier.example/a", ""])
def test_a_source_column_that_names_a_site_is_passed_over(table, site):
    assert list(read_pairs(table(["source", "text", "summary"], [site, SOURCE, GOOD]))) == [Pair("1", SOURCE, GOOD)]


def test_a_site_is_never_compared_as_the_source(table):
    with pytest.raises(InputError, match=r"only names.*--source-column"):
        read_pairs(table(["source", "summary"], ["Courier", GOOD]))


def test_a_short_source_given_in_python_is_text():
    assert list(read_pairs([("It rained", "It snowed")])) == [Pair("1", "It rained", "It snowed")]


def test_spellings_of_errors_and_rows_that_cannot_be_used(table):
    labels = [("False Attribution", ""), ("incorrect quantity", "Unfaithful"), ("", "faithful"), ("Correct", "")]
    labels += [("too-vague", ""), ("", ""), ("fabrication", "faithful"), ("", "unfaithful")]
    path = table(["source", "summary", "error", "label"], *[[SOURCE, BAD, *pair] for pair in labels])
    found = read_labelled_pairs([path])
    assert found.errors == ["false_attribution", "incorrect_quantities", "none", "none", "too-vague"]
    assert [pair.id for pair in found.pairs] == list("12345")
    assert [row.id for row in found.skipped] == list("678")
    assert found.files == [path]


@pytest.mark.parametrize(
    ("column", "expected"),
    [("IsCorrect", ["none", "unfaithful"]), ("hallucinated", ["unfaithful", "none"]), ("label", ["1", "0"])],
)
def test_yes_means_what_the_column_asks(table, column, expected):
    path = table(["source", "summary", column], [SOURCE, GOOD, 1], [SOURCE, BAD, 0])
    assert read_labelled_pairs(path).errors == expected


def test_promid_has_two_summaries_in_a_row(table):
    header = ["Id", "Article", "Incorrect_Summary", "Correct_Summary", "Incorrectness_Type"]
    path = table(header, ["a", SOURCE, BAD, GOOD, "incorrect_quantities"], ["b", SOURCE, "", GOOD, "NaN"])
    found = read_labelled_pairs([path])
    assert [(pair.id, pair.summary) for pair in found.pairs] == [
        ("a:correct", GOOD),
        ("a:incorrect", BAD),
        ("b:correct", GOOD),
    ]
    assert (found.errors, found.skipped) == (["none", "incorrect_quantities", "none"], [])
    assert read_labelled_pairs([path], {"summary": "Correct_Summary"}).errors == ["none", "none"]
    with pytest.raises(InputError, match="--summary-column"):
        read_pairs(path)
    chosen = read_pairs(path, {"summary": "incorrect summary"})
    assert list(chosen) == [Pair("a", SOURCE, BAD), Failure("b", "The summary is empty.")]


def test_labels_are_required_for_training(table):
    with pytest.raises(InputError, match="no error column"):
        read_labelled_pairs(table(["source", "summary"], [SOURCE, GOOD]))


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"source": SOURCE, "summary": GOOD, "label": "good"}, True),
        ({"text": SOURCE, "summary": GOOD, "label": "faithful"}, True),
        ({"article": SOURCE, "summary": GOOD, "error": "spin"}, True),
        ({"text": SOURCE, "source": "courier.example", "label": "fake"}, False),
        ({"text": SOURCE, "source": "courier.example", "summary": GOOD, "label": "fake"}, False),
        ({"text": SOURCE, "summary": GOOD, "label": "fake", "error": ""}, False),
    ],
)
def test_pairs_are_told_from_posts(table, row, expected):
    assert has_pairs([table(row.keys(), row.values())]) is expected


def test_folders_and_texts_are_not_pairs(tmp_path):
    assert not any(map(has_pairs, ([tmp_path], [tmp_path / "gone.csv"], [SOURCE * 99], [])))


def test_a_teams_own_labels_are_the_summaries_if_they_differ_for_one_text(table):
    names = ["article", "summary", "label"]
    assert has_pairs([table(names, [SOURCE, GOOD, "good"], [SOURCE, BAD, "bad"])])
    assert not has_pairs([table(names, [SOURCE, GOOD, "accurate"], ["The mill is haunted.", BAD, "fake"])])
