"""`before_reviews` holds an index that was saved before passages had reviews, and the files that it was made from."""

import shutil
from pathlib import Path

import pytest

from veracity.evidence import indexing
from veracity.evidence.index import Index
from veracity.formats import documents


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("before_reviews"), tmp_path / "old")


def update(folder):
    return indexing.build_index(folder / "docs", folder / "index", words_only=True)


def test_an_old_index_opens_and_only_its_fact_check_changes(old):
    [[bridge], [ferry]] = Index(old / "index").search(["bridge", "ferry"], 5)
    assert (bridge.text, ferry.review) == ("The Harwick bridge opened in 1932.", None)
    report = update(old)
    assert (report.added, report.updated, report.removed, report.unchanged) == (0, 1, 0, 1)
    [[same], [ferry]] = Index(old / "index").search(["bridge", "ferry"], 5)
    assert (same, ferry.review.rating, ferry.review.publisher) == (bridge, "False", "Example Checks")


def test_a_misread_file_is_read_again_though_it_has_not_changed(old, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(indexing, "REVIEW_ENDINGS", ())
        earlier.setattr(documents, "is_review_file", lambda path: False)
        assert update(old).unchanged == 2
    assert update(old).updated == 1
