import pytest

from veracity.records.errors import InputError
from veracity.studies.audit import audit_leaks

ROWS = [
    {"text": "The bridge will close", "label": "fake", "Part": "learn"},
    {"text": "Tap water is safe", "label": "real", "Part": "learn"},
    {"text": "The bridge will close", "label": "fake", "Part": "hold"},
]


def test_any_column_can_be_named_as_the_split():
    assert [leak.kind for leak in audit_leaks(ROWS).leaks] == ["repeats"]
    report = audit_leaks(ROWS, split_column="part")
    assert report.splits == {"learn": 2, "hold": 1}
    assert report.leaks[0].kind == "repeats_across_splits"
    with pytest.raises(InputError, match=r"no column named 'half'.*--split-column"):
        audit_leaks(ROWS, split_column="half")


def test_the_report_says_what_could_not_be_checked():
    report = audit_leaks([{"text": row["text"], "desk": "a"} for row in ROWS] + [{"text": "", "desk": "b"}])
    assert ([leak.kind for leak in report.leaks], report.columns) == (["repeats"], [])
    assert "only repeats were looked for" in report.notes[-1]
    assert [row["id"] for row in report.affected_rows() if row["kind"] == "skipped"] == ["4"]


def test_a_column_of_row_numbers_is_noted_and_is_no_leak():
    report = audit_leaks([{"id": row, "text": f"word{row}", "label": "ab"[row < 50]} for row in range(100)])
    assert not report.leaks
    assert "'id' only numbers the rows" in report.notes[-1]


def test_no_posts_is_an_error():
    with pytest.raises(InputError):
        audit_leaks([])
